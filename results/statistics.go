package results

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/deltasim/deltasim/data"
)

// A row's Statistics is the distribution of the test statistic over its judged
// units: one list for those of which the null hypothesis holds, and one for
// the rest. Each statistic is rounded up to a grid, so the number that exceed
// any value on the grid is exact.

// A code is a statistic x on the grid: the bits of the float32 x + 4, which
// spaces the grid evenly up to 4 and by ratios beyond.
type code = uint32

const (
	lowestCode, highestCode code = 0x40000000, 0x4f800000 // −2, and about 4 · 10⁹

	// Up to fewUnits keep every bit, which is steps of 2⁻²¹ up to 4. More drop
	// coarseBits, which is steps of 1/128, so a row's size has a bound.
	fewUnits   = 128
	coarseBits = 14
)

// encode rounds a statistic up to the grid that has the given bits dropped, and
// returns its place there. A float64 has 29 bits more than a float32.
func encode(x float64, shift int) code {
	const lowest, highest = 0x4000000000000000, 0x41f0000000000000
	bits := min(max(int64(math.Float64bits(x+4)), lowest), highest) - lowest
	return code((bits + 1<<(29+shift) - 1) >> (29 + shift))
}

func decode(c code) float64 { return float64(math.Float32frombits(c)) - 4 }

// evidence returns each unit's statistic, signed so that more of it is more
// evidence against the null: the |z| that has its p-value, or by how many standard
// errors the estimate lies beyond the null, or else the method's own statistic.
// It is empty if the method has none of these.
func evidence(x []float64, e *data.Estimates) []float64 {
	switch x = data.Resize(x, e.Units); {
	case len(e.P) > 0:
		for i, p := range e.P {
			x[i] = math.Sqrt2 * math.Erfcinv(p)
		}
	case len(e.SE) == 0 || len(e.Estimate) == 0:
		for i, statistic := range e.Statistic {
			x[i] = math.Abs(statistic)
		}
		return x[:len(e.Statistic)]
	default:
		null, usual := e.Null, e.Null == data.Null{}
		for i, estimate := range e.Estimate {
			beyond := math.Abs(estimate)
			if !usual {
				if beyond = max(null.Low-estimate, estimate-null.High); null.Outside {
					beyond = -beyond
				}
			}
			x[i] = beyond / (e.SE[i] + 1e-300) // so that 0 / 0 is 0
		}
	}
	return x
}

// A bin is the number of units that have a code.
type bin struct {
	code  code
	count uint64
}

// Statistics returns the Statistics of a row, which are empty if the method
// has no test. Weights are as for Row.
func (t *Tally) Statistics(e *data.Estimates, truth, weights []float64) string {
	if len(e.Decision) == 0 || len(truth) == 0 {
		return ""
	}
	if t.evidence = evidence(t.evidence, e); len(t.evidence) == 0 {
		return ""
	}
	shift := coarseBits
	if e.Units <= fewUnits {
		shift = 0
	}
	t.text, t.bins = append(t.text[:0], byte(shift)), data.Resize(t.bins, e.Units)
	for _, null := range []bool{true, false} {
		wanted := func(value float64) bool { return e.Null.Holds(value) == null && finite(value) }
		statistics, decisions, bins, n := t.evidence, e.Decision, t.bins, 0
		if len(truth) == 1 && !wanted(truth[0]) {
			statistics = nil
		}
		for i, x := range statistics {
			if decisions[i] == data.NoVerdict || math.IsNaN(x) || len(truth) > 1 && !wanted(truth[i]) {
				continue
			}
			if bins[n] = (bin{encode(x, shift), 1}); weights != nil {
				bins[n].count = uint64(math.Round(weights[i] * ExactUnits))
			}
			n++
		}
		t.appendBins(bins[:n], shift)
	}
	return string(t.text)
}

// appendBins writes the bins in order, each as 2 · count and, unless its code
// follows the last, 1 more and the gap. A zero ends the list.
func (t *Tally) appendBins(bins []bin, shift int) {
	next := code(0)
	write := func(b bin) {
		switch {
		case b.count == 0:
			return
		case b.code == next:
			t.text = binary.AppendUvarint(t.text, 2*b.count)
		default:
			t.text = binary.AppendUvarint(binary.AppendUvarint(t.text, 2*b.count+1), uint64(b.code-next))
		}
		next = b.code + 1
	}
	if shift == 0 {
		slices.SortFunc(bins, func(a, b bin) int { return int(a.code) - int(b.code) })
		for i, b := range bins {
			if i+1 < len(bins) && bins[i+1].code == b.code {
				bins[i+1].count += b.count
			} else {
				write(b)
			}
		}
	} else if len(bins) > 0 {
		if t.counts == nil {
			t.counts = make([]uint64, (highestCode-lowestCode)>>coarseBits+1)
		}
		low, high := bins[0].code, code(0)
		for _, b := range bins {
			t.counts[b.code] += b.count
			low, high = min(low, b.code), max(high, b.code)
		}
		for c := low; c <= high; c++ {
			write(bin{c, t.counts[c]})
			t.counts[c] = 0
		}
	}
	t.text = append(t.text, 0)
}

// bins yields the statistics of a row's null units, or of its others.
func (r *Row) bins(null bool) iter.Seq[bin] {
	return func(yield func(bin) bool) {
		if r.Statistics == "" {
			return
		}
		shift, rest := r.Statistics[0], r.Statistics[1:]
		number := func() (n uint64) {
			for bits := 0; rest != ""; bits += 7 {
				b := rest[0]
				if n, rest = n|uint64(b&0x7f)<<bits, rest[1:]; b < 0x80 {
					break
				}
			}
			return n
		}
		for _, wanted := range [...]bool{null, !null} {
			for next, n := code(0), number(); n != 0; next, n = next+1, number() {
				if n&1 != 0 {
					next += code(number())
				}
				if wanted && !yield(bin{lowestCode + min(next<<shift, highestCode-lowestCode), n / 2}) {
					return
				}
			}
			if wanted {
				return
			}
		}
	}
}
