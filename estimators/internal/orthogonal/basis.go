package glm

import (
	"math"

	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// A basis is Q = X T for an upper triangular T with a unit diagonal, such that
// Q's columns are orthogonal under the weights.
//
// It comes from modified Gram–Schmidt, repeated where a column shrinks much.
// Columns are not normalised, so taking out an intercept is an exact
// subtraction, and a predictor's offset or scale costs no digits.
type basis struct {
	q, wq   [][]float64 // Q's columns, and those times the weights
	t       [][]float64 // t[j][k] is the coefficient of x[k] in q[j]
	squares []float64   // Σ w q[j]², or 0 where x[j] is redundant
	size    []float64   // √(Σ w x[j]²)
	inverse []float64   // the diagonal of (X'WX)⁻¹, for the columns so far
	tangled []bool      // whether x[j] takes part in a linear dependence
}

// factorise reports whether x has full rank. It ignores redundant columns, so
// that it finds them all.
func (b *basis) factorise(x [][]float64, w []float64) (full bool) {
	p, n := len(x), len(w)
	b.q, b.wq, b.t = buffer.Reshape(b.q, p, n), buffer.Reshape(b.wq, p, n), buffer.Reshape(b.t, p, p)
	b.squares, b.size, b.inverse, b.tangled = buffer.Resize(b.squares, p), buffer.Resize(b.size, p), buffer.Resize(b.inverse, p), buffer.Resize(b.tangled, p)
	clear(b.inverse)
	clear(b.tangled)
	full = true
	for j, q := range b.q {
		t := b.t[j]
		copy(q, x[j])
		clear(t)
		t[j] = 1
		var left, first, later float64 // sums of squares: in q; taken out by q[0]; by the rest
		for pass := range 2 {
			var taken float64
			for k := range j {
				if b.squares[k] == 0 {
					continue
				}
				r := b.project(k, q)
				vec.AddScaled(t[:k+1], -r, b.t[k][:k+1])
				taken += r * r * b.squares[k]
				if k == 0 && pass == 0 {
					first = taken
				} else if k > 0 {
					later += r * r * b.squares[k]
				}
			}
			vec.Multiply64(b.wq[j], w, q)
			if left = vec.Dot(b.wq[j], q); left >= 1e-4*taken {
				break
			}
		}
		b.size[j] = math.Sqrt(left + first + later)

		// A column is redundant if, by R's tolerance, little is left of it, but
		// not counting its offset; or if what is left may be rounding error.
		noise := max(1e-7*math.Sqrt(left+later), b.rounding(t[:j+1]))
		if math.Sqrt(left) <= noise {
			full, b.squares[j], b.tangled[j] = false, 0, true
			for k, c := range t[:j] { // without x[k], what is left would grow by |c| / √inverse[k]
				b.tangled[k] = b.tangled[k] || math.Abs(c) > 10*noise*math.Sqrt(b.inverse[k])
			}
			continue
		}
		b.squares[j] = left
		for k, c := range t[:j+1] {
			b.inverse[k] += c * (c / left)
		}
	}
	return full
}

// rounding bounds the weighted norm of the rounding error in Σ c[k] x[k].
func (b *basis) rounding(c []float64) (bound float64) {
	for k := range c {
		bound += 1e-14 * math.Abs(c[k]) * b.size[k]
	}
	return bound
}

// project takes q[k] out of y, and returns its coefficient.
func (b *basis) project(k int, y []float64) float64 {
	r := vec.Dot(b.wq[k], y) / b.squares[k]
	vec.AddScaled(y, -r, b.q[k])
	return r
}

// solve sets c to y's least squares coefficients on Q, and y to its residuals.
func (b *basis) solve(c, y []float64) {
	offset := b.project(0, y) // twice, so that none of a large one is left
	for k := range b.q {
		c[k] = b.project(k, y)
	}
	c[0] += offset
}

// combine sets dst to Σ c[j] columns[j]. With basis.t for the columns, it turns
// coefficients on Q into those on X.
func combine(dst, c []float64, columns [][]float64) {
	clear(dst)
	for j, x := range columns {
		vec.AddScaled(dst, c[j], x)
	}
}
