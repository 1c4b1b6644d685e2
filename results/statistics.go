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

func encode(x float64) code {
	if x < -2 {
		return lowestCode
	}
	shifted := float32(x + 4)
	c := math.Float32bits(shifted)
	if float64(shifted) < x+4 {
		c++
	}
	return min(c, highestCode)
}

func decode(c code) float64 { return float64(math.Float32frombits(c)) - 4 }

// evidence returns unit i's statistic, signed so that more of it is more
// evidence against the null: the |z| that has its p-value, or by how many standard
// errors the estimate lies beyond the null, or else the method's own statistic.
func evidence(e *data.Estimates, i int) float64 {
	if len(e.P) > 0 {
		return math.Sqrt2 * math.Erfcinv(e.P[i])
	}
	if len(e.SE) == 0 || len(e.Estimate) == 0 {
		return math.Abs(e.Statistic[i])
	}
	beyond := math.Abs(e.Estimate[i])
	if e.Null != (data.Null{}) {
		beyond = max(e.Null.Low-e.Estimate[i], e.Estimate[i]-e.Null.High)
	}
	if e.Null.Outside {
		beyond = -beyond
	}
	if beyond == 0 {
		return 0
	}
	return beyond / e.SE[i]
}

// A bin is the number of units that have a code.
type bin struct {
	code  code
	count uint64
}

// Statistics returns the Statistics of a row, which are empty if the method
// has no test. Weights are as for Row.
func (t *Tally) Statistics(e *data.Estimates, truth, weights []float64) string {
	if len(e.Decision) == 0 || len(truth) == 0 || len(e.P)+len(e.Statistic) == 0 && (len(e.SE) == 0 || len(e.Estimate) == 0) {
		return ""
	}
	shift := coarseBits
	if e.Units <= fewUnits {
		shift = 0
	}
	t.text = append(t.text[:0], byte(shift))
	for _, null := range []bool{true, false} {
		t.bins = t.bins[:0]
		for i, d := range e.Decision {
			if len(truth) == 1 && i == 0 && e.Null.Holds(truth[0]) != null {
				break
			}
			value := truth[min(i, len(truth)-1)]
			if e.Null.Holds(value) != null || d == data.NoVerdict || !finite(value) {
				continue
			}
			if x := evidence(e, i); !math.IsNaN(x) {
				b := bin{(encode(x) - lowestCode + 1<<shift - 1) >> shift, 1}
				if weights != nil {
					b.count = uint64(math.Round(weights[i] * ExactUnits))
				}
				t.bins = append(t.bins, b)
			}
		}
		t.appendBins(shift)
	}
	return string(t.text)
}

// appendBins writes the bins in order, each as 2 · count and, unless its code
// follows the last, 1 more and the gap. A zero ends the list.
func (t *Tally) appendBins(shift int) {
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
		slices.SortFunc(t.bins, func(a, b bin) int { return int(a.code) - int(b.code) })
		for i, b := range t.bins {
			if i+1 < len(t.bins) && t.bins[i+1].code == b.code {
				t.bins[i+1].count += b.count
			} else {
				write(b)
			}
		}
	} else if len(t.bins) > 0 {
		if t.counts == nil {
			t.counts = make([]uint64, (highestCode-lowestCode)>>coarseBits+1)
		}
		low, high := t.bins[0].code, code(0)
		for _, b := range t.bins {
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
