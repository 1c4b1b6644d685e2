package results

import "math"

// Size-adjusted power is power at the smallest critical value whose Type I
// error, in the matching null condition, is at most the method's alpha.

func adjustedPower(c *Cell) Statistic { return c.Null.adjust(c, c, false) }

// adjustedSize has at least the error of a size at a fixed critical value: the
// value is held at alpha in this sample, but not in the population.
func adjustedSize(c *Cell) Statistic {
	if c.Null == nil {
		return Statistic{}
	}
	s := c.Null.adjust(c, c.Null.Subgroup, true)
	if s.Defined() {
		s.setMCSE(max(s.MCSE, c.Null.Subgroup.exceeding(c.Null.critical[1], true).MCSE))
	}
	return s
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
		if h := n.Whole.nullStatistics(); h.total > 0 {
			critical := h.critical(n.Alpha)
			n.size = n.Whole.exceeding(critical, true)
			n.margin = 2 * n.size.MCSE
			if n.Whole.Single { // also where no statistic exceeds it
				n.margin = 2 * math.Sqrt(n.Alpha*(1-n.Alpha)/n.size.Units)
			}
			n.critical = [3]code{critical, critical, critical}
			if n.margin > 0 {
				n.critical[0], n.critical[2] = h.critical(n.Alpha+n.margin), h.critical(n.Alpha-n.margin)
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
	var between float64 // the units that only the liberal value flags
	for r := range of.all {
		for b := range r.bins(null) {
			if b.code > n.critical[2] {
				break
			} else if b.code > n.critical[0] {
				between += float64(b.count)
			}
		}
	}
	return c.plus(s, n.Whole, n.size, n.slope(between/rate.Units, 0))
}

// exceeding returns the share of null units, or of the others, above a code.
// Reading a long list of statistics is slow, so the cell remembers their counts.
func (c *Cell) exceeding(critical code, null bool) Statistic {
	return c.Share(func(r *Row) (above, units float64) {
		key, long := exceedance{int32(r.Replication), critical, null}, len(r.Statistics) > 32
		if counts, ok := c.exceedances[key]; long && ok {
			return counts[0], counts[1]
		}
		for b := range r.bins(null) {
			if units += float64(b.count); b.code > critical {
				above += float64(b.count)
			}
		}
		if long && c.exceedances == nil {
			c.exceedances = map[exceedance][2]float64{}
		}
		if long && len(c.exceedances) < cacheRows/16 {
			c.exceedances[key] = [2]float64{above, units}
		}
		return above, units
	})
}

type exceedance struct {
	replication int32
	critical    code
	null        bool
}

// A histogram counts a cell's null statistics by their leading bits.
type histogram struct {
	cell   *Cell
	counts []float64
	total  float64
	fine   bool // some have more bits
}

func (c *Cell) nullStatistics() *histogram {
	h := &histogram{cell: c}
	for r := range c.all {
		for b := range r.bins(true) {
			place := int(b.code-lowestCode) >> coarseBits
			if place >= len(h.counts) {
				h.counts = append(h.counts, make([]float64, place+1-len(h.counts))...)
			}
			h.counts[place] += float64(b.count)
			h.total, h.fine = h.total+float64(b.count), h.fine || b.code%(1<<coarseBits) != 0
		}
	}
	return h
}

// critical returns the smallest code that at most a share of the null units
// exceed. A further pass finds its last bits, so memory is flat.
func (h *histogram) critical(size float64) code {
	// descend returns the highest place at which more than allowed are at or above.
	descend := func(counts []float64, allowed float64) (place int, left float64) {
		for place = len(counts) - 1; place > 0 && counts[place] <= allowed; place-- {
			allowed -= counts[place]
		}
		return place, allowed
	}
	place, left := descend(h.counts, min(max(size, 0)*h.total*(1+1e-12), h.total-1))
	within := 0
	if h.fine {
		fine := make([]float64, 1<<coarseBits)
		for r := range h.cell.all {
			for b := range r.bins(true) {
				if int(b.code-lowestCode)>>coarseBits == place {
					fine[b.code%(1<<coarseBits)] += float64(b.count)
				}
			}
		}
		within, _ = descend(fine, left)
	}
	return lowestCode + code(place<<coarseBits+within)
}
