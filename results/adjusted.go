package results

import "math"

// Size-adjusted power is power at the smallest critical value whose Type I
// error, in the matching null condition, is at most the method's alpha.

func adjustedPower(c *Cell) Statistic {
	return c.Null.adjust(c, c, false)
}

func adjustedSize(c *Cell) Statistic {
	if c.Null == nil {
		return Statistic{}
	}
	return c.Null.adjust(c, c.Null.Subgroup, true)
}

func criticalValue(c *Cell) Statistic {
	n := c.Null
	if !n.calibrate() {
		return Statistic{}
	}
	s := n.size
	s.Value, s.Influence = decode(n.critical[1]), func(*Row) float64 { return 0 }
	return c.plus(s, n.Whole, n.size, n.slope(decode(n.critical[0]), decode(n.critical[2])))
}

// A NullCondition is a method's results where there is no effect.
type NullCondition struct {
	Alpha    float64
	Whole    *Cell // all units, which set the critical value
	Subgroup *Cell // the subgroup that is being measured, or Whole

	*calibration
}

// A calibration is the critical value that a null condition gives.
type calibration struct {
	done     bool
	size     Statistic // at the critical value
	margin   float64   // two of its standard errors
	critical [3]code   // for alpha + margin, alpha, and alpha − margin
}

// calibrate reports whether there is a critical value.
func (n *NullCondition) calibrate() bool {
	if n == nil || n.Whole == nil {
		return false
	}
	if !n.done {
		n.done = true
		if critical := n.Whole.criticals(n.Alpha); critical != nil {
			n.size = n.Whole.exceeding(critical[0], true)
			n.margin = 2 * n.size.MCSE
			if n.Whole.Single { // also where no statistic exceeds it
				n.margin = 2 * math.Sqrt(n.Alpha*(1-n.Alpha)/n.size.Units)
			}
			n.critical = [3]code{critical[0], critical[0], critical[0]}
			if n.margin > 0 {
				n.critical = [3]code(n.Whole.criticals(n.Alpha+n.margin, n.Alpha, n.Alpha-n.margin))
			}
		}
	}
	return n.size.Defined()
}

// slope returns how a quantity moves with the null sample's error in size,
// given its values at the liberal and the strict end of the margin (Woodruff,
// 1952). A sample with too many large statistics moves it to the strict end.
func (n *NullCondition) slope(liberal, strict float64) float64 {
	if !(n.margin > 0) {
		return 0
	}
	return (strict - liberal) / (2 * n.margin)
}

// adjust returns the share of a cell's null units, or of its others, that
// exceed the critical value, as a statistic of c. Its error includes the
// critical value's.
func (n *NullCondition) adjust(c, of *Cell, null bool) Statistic {
	if of == nil || !n.calibrate() {
		return Statistic{}
	}
	rate := of.exceeding(n.critical[1], null)
	if !rate.Defined() {
		return rate
	}
	s := rate
	if of != c {
		s.Influence = func(*Row) float64 { return 0 }
		s.others = []influence{{of, rate.Influence}}
	}
	return c.plus(s, n.Whole, n.size, n.slope(of.exceeding(n.critical[0], null).Value, of.exceeding(n.critical[2], null).Value))
}

// exceeding returns the share of null units, or of the others, above a code.
func (c *Cell) exceeding(critical code, null bool) Statistic {
	return c.Share(func(r *Row) (above, units float64) {
		for b := range r.bins(null) {
			if units += float64(b.count); b.code > critical {
				above += float64(b.count)
			}
		}
		return above, units
	})
}

// criticals returns, for each size, the smallest code that at most that share
// of the null units exceed; nil if there are none. One pass finds its leading
// bits and another the rest, so memory is flat.
func (c *Cell) criticals(sizes ...float64) []code {
	counts, total := make([]float64, (highestCode-lowestCode)>>coarseBits+1), 0.0
	for r := range c.all {
		for b := range r.bins(true) {
			counts[(b.code-lowestCode)>>coarseBits] += float64(b.count)
			total += float64(b.count)
		}
	}
	if total == 0 {
		return nil
	}
	// descend returns the highest place at which more than allowed are at or above.
	descend := func(counts []float64, allowed float64) (place int, left float64) {
		for place = len(counts) - 1; place > 0 && counts[place] <= allowed; place-- {
			allowed -= counts[place]
		}
		return place, allowed
	}
	var criticals []code
	fine := make([]float64, 1<<coarseBits)
	for _, size := range sizes {
		place, left := descend(counts, min(max(size, 0)*total*(1+1e-12), total-1))
		clear(fine)
		for r := range c.all {
			for b := range r.bins(true) {
				if int(b.code-lowestCode)>>coarseBits == place {
					fine[b.code%(1<<coarseBits)] += float64(b.count)
				}
			}
		}
		within, _ := descend(fine, left)
		criticals = append(criticals, lowestCode+code(place<<coarseBits+within))
	}
	return criticals
}
