package cat

import (
	"math"
	"slices"

	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// curves gives every item's information at any θ, by interpolating in a table
// that has a row for each node. A row is computed when it is first needed.
type curves struct {
	bank  irt.Bank
	exact bool
	width int // the number of items, padded

	parameters, previous []float64 // to tell a new bank from the last

	thresholds [2]float64 // the lowest and the highest
	weakest    float64    // the smallest slope, in size
	sharpness  float64    // of the sharpest item

	first, step float64 // row q is at θ = (first + q)·step
	rows        []float64
	filled      []bool
}

const (
	taps     = 6       // the nodes that the interpolating polynomial goes through
	maxTable = 1 << 23 // values
)

// setItems reports whether anything has changed.
func (c *curves) setItems(bank irt.Bank, exact bool) bool {
	c.bank, c.parameters, c.previous = bank, c.previous[:0], c.parameters
	for j := range bank {
		it := &bank[j]
		model := slices.Index([]irt.Model{irt.GPCM, irt.PCM, irt.RSM}, it.Model)
		c.parameters = append(c.parameters, float64(model), it.Slope, it.Guessing, float64(len(it.Thresholds)))
		c.parameters = append(c.parameters, it.Thresholds...)
	}
	if exact == c.exact && slices.Equal(c.parameters, c.previous) {
		return false
	}
	c.exact, c.width = exact, vec.Padded(len(bank))
	c.thresholds, c.weakest, c.sharpness = [2]float64{math.Inf(1), math.Inf(-1)}, math.Inf(1), 0
	for j := range bank {
		it := &bank[j]
		c.thresholds = [2]float64{min(c.thresholds[0], slices.Min(it.Thresholds)), max(c.thresholds[1], slices.Max(it.Thresholds))}
		c.weakest, c.sharpness = min(c.weakest, math.Abs(it.Slope)), max(c.sharpness, it.Sharpness())
	}
	// The relative error is about (sharpness·step)⁶/50.
	if c.step = 0.35 / c.sharpness; exact {
		c.step /= 10
	}
	reach := 3/c.sharpness + 3
	c.first = math.Floor((c.thresholds[0] - reach) / c.step)
	n := (c.thresholds[1]+reach)/c.step - c.first
	if n*float64(c.width) > maxTable {
		n = 0
	}
	c.rows, c.filled = buffer.Resize(c.rows, int(n)*c.width), buffer.Resize(c.filled, int(n))
	clear(c.filled)
	return true
}

// information sets dst to each item's information at θ.
func (c *curves) information(dst []float64, theta float64) {
	below := math.Floor(theta / c.step)
	from := below - c.first - (taps/2 - 1)
	if !(from >= 0 && from+taps <= float64(len(c.filled))) {
		c.compute(dst, theta)
		return
	}
	q := int(from)
	for i, filled := range c.filled[q : q+taps] {
		if !filled {
			c.compute(c.rows[(q+i)*c.width:][:c.width], (c.first+float64(q+i))*c.step)
			c.filled[q+i] = true
		}
	}
	// Lagrange's weights for the nodes −2 to 3.
	t := theta/c.step - below
	outer, middle, inner := (t+2)*(t-3), (t+1)*(t-2), t*(t-1)
	a, b, d := middle*inner*(1.0/120), outer*inner*(1.0/24), outer*middle*(1.0/12)
	weights := [taps]float64{a * (3 - t), b * (t - 2), d * (1 - t), d * t, -b * (t + 1), a * (t + 2)}
	vec.WeighRows(dst, c.rows[q*c.width:], weights[:])
}

func (c *curves) compute(dst []float64, theta float64) {
	clear(dst)
	for j := range c.bank {
		dst[j] = c.bank[j].Information(theta)
	}
}
