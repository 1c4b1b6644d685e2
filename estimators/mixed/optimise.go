package mixed

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/deltasim/deltasim/estimators/internal/cholesky"
	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// An optimiser minimises the deviance by Newton's method. Each step writes G
// and R as F Fᵀ with F = U (diag(√λ) + Δ), and solves for the upper triangular
// Δ. Any Δ gives valid covariances, and a variance of zero is an ordinary
// minimum in it, so fits on the boundary converge as fast as others.
type optimiser struct {
	l      *likelihood
	method Method
	unit   float64 // roughly the smaller residual variance: the scale of "small"
	derivatives
	iterations int

	scale, slope, step []float64 // by parameter; slope and step are in units of scale
	curve              mat.Dense
	factor             cholesky.Envelope
	spectrum           eigen
	origin, best       [2]eigen // G and R where the step starts, and at the lowest minimum
	local, delta, temp mat.Dense
}

const (
	maxIterations = 200

	// A step that promises a smaller gain in deviance is the last. Convergence
	// is quadratic, so it leaves about the square of this.
	converged = 1e-7

	// Rounding may hide a gain this small from the line search.
	hidden = 1e-4
)

// descend takes Newton steps to the nearest minimum.
func (o *optimiser) descend() error {
	for range maxIterations {
		o.iterations++
		gain := o.newtonStep()
		improved := o.search(gain)
		if gain <= converged || !improved && gain <= hidden {
			return nil
		}
		if !improved {
			break
		}
	}
	if r := o.l.r.values; r[0] < 1e-9*max(o.unit, r[len(r)-1]) {
		return errExactFit // the likelihood grows without bound as R collapses
	}
	return fmt.Errorf("%w in %d iterations", ErrNotConverged, o.iterations)
}

// newtonStep sets the step in Δ, and returns twice the gain that it promises.
func (o *optimiser) newtonStep() (gain float64) {
	o.compute(o.l, o.method, observed)
	o.reparameterise()
	if o.solve() {
		return -vec.Dot(o.slope, o.step)
	}
	// Not convex here: go downhill along each eigenvector, and by a fair
	// distance where the curvature is negative, so as to leave a saddle.
	if !o.spectrum.factorise(&o.curve) {
		return math.NaN()
	}
	clear(o.step)
	vectors := &o.spectrum.vectors
	for e, curvature := range o.spectrum.values {
		slope := 0.0
		for a, s := range o.slope {
			slope += s * vectors.At(a, e)
		}
		distance := math.Abs(slope) / max(math.Abs(curvature), 1e-12)
		if curvature < -converged {
			distance = max(distance, 0.1)
			gain -= curvature * distance * distance
		}
		gain += math.Abs(slope) * distance
		for a := range o.step {
			o.step[a] -= math.Copysign(distance, slope) * vectors.At(a, e)
		}
	}
	return gain
}

// reparameterise turns the derivatives into the slope and curvature in Δ.
func (o *optimiser) reparameterise() {
	// Δᵢⱼ moves parameter (i, j) by √λⱼ, and with Δₖⱼ it moves (i, k).
	o.prepare(func(p parameter) float64 { return o.size(p) * math.Sqrt(o.variance(p.of, p.j)) })
	for a, p := range o.l.parameters {
		first, column := a-index(p.i, p.j), a-p.i
		for k := range p.j + 1 {
			o.curve.RawRowView(a)[column+k] += o.size(p) * o.size(o.l.parameters[column+k]) * o.gradient[first+index(p.i, k)]
		}
	}
}

// size is the natural size of Δᵢⱼ: about the SD along axis i.
func (o *optimiser) size(p parameter) float64 { return math.Sqrt(o.variance(p.of, p.i) + o.unit/10) }

// variance returns λᵢ of G or R at the origin.
func (o *optimiser) variance(of, i int) float64 { return o.origin[of].values[i] }

// prepare rescales the derivatives, and notes the point that they belong to.
func (o *optimiser) prepare(scale func(parameter) float64) {
	o.note(&o.origin)
	n := len(o.gradient)
	o.scale, o.slope = buffer.Zeros(o.scale, n), buffer.Zeros(o.slope, n)
	for a, p := range o.l.parameters {
		o.scale[a] = scale(p)
	}
	floats.MulTo(o.slope, o.scale, o.gradient)
	curve := square(&o.curve, n)
	for a, s := range o.scale {
		for b, h := range o.hessian.RawRowView(a) {
			curve[a*n+b] = s * o.scale[b] * h
		}
	}
}

// note copies the current G and R.
func (o *optimiser) note(point *[2]eigen) {
	for c, cov := range o.l.covariances() {
		point[c].values = append(point[c].values[:0], cov.values...)
		copy(square(&point[c].vectors, cov.dim), cov.vectors.RawMatrix().Data)
	}
}

// solve sets step = −curve⁻¹ slope, and reports whether curve is positive definite.
func (o *optimiser) solve() bool {
	n := len(o.slope)
	o.step = buffer.Zeros(o.step, n)
	o.factor.Reset(n, nil)
	for a := range n {
		copy(o.factor.Row(a), o.curve.RawRowView(a))
	}
	if !o.factor.Factor(0) {
		return false
	}
	floats.ScaleTo(o.step, -1, o.slope)
	o.factor.Solve(o.step)
	return true
}

// search halves the step until the deviance falls. If it never does, search
// goes back to the origin and returns false.
func (o *optimiser) search(gain float64) bool {
	before := o.l.deviance
	if gain <= converged {
		before += converged // too close for the deviance to confirm the step
	}
	t := 1.0
	for a, p := range o.l.parameters { // no column of F may change by more than its length
		t = min(t, o.size(parameter{p.of, p.j, p.j})/math.Abs(o.step[a]*o.size(p)))
	}
	for range 30 {
		if o.move(t) && o.l.deviance < before-1e-4*t*gain {
			return true
		}
		t /= 2
	}
	o.move(0)
	return false
}

// move evaluates the likelihood at t times the step from the origin.
func (o *optimiser) move(t float64) bool {
	// R stops just short of singular, where A may be too ill-conditioned to factorise.
	step, floors := o.step, [2]float64{0, 1e-10 * o.unit}
	for c, cov := range o.l.covariances() {
		from, n := &o.origin[c], cov.dim
		delta := square(&o.delta, n)
		for j := range n {
			delta[j*n+j] = math.Sqrt(from.values[j])
			for i := range j + 1 {
				delta[i*n+j] += t * step[index(i, j)] * o.size(parameter{c, i, j})
			}
		}
		local := square(&o.local, n)
		for i := range n {
			for j := range n {
				local[i*n+j] = vec.Dot(delta[i*n:][:n], delta[j*n:])
			}
		}
		sandwich(&cov.matrix, &o.temp, &from.vectors, &o.local)
		if !cov.update(floors[c]) {
			return false
		}
		step = step[index(0, n):]
	}
	return o.l.evaluate(o.method)
}

// singular reports whether some combination of effects or errors has an SD
// under 10⁻⁴ of the residual SD, which is lme4's rule in standard units.
func (o *optimiser) singular() bool {
	g := o.l.g.values
	return g[0] < 1e-8*o.unit+1e-15*g[len(g)-1] || o.l.r.values[0] < 1e-8*o.unit
}
