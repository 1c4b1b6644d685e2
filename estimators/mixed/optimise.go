package mixed

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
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
	curve, factor      mat.Dense
	spectrum           eigen
	origin, best       [2]eigen // G and R where the step starts, and at the lowest minimum
	local, delta, temp mat.Dense
}

const (
	maxIterations = 200

	// With fewer people than this for each variance and covariance, the
	// likelihood may have several maxima, so more than one start is tried.
	peoplePerParameter = 3

	// A step that promises a smaller gain in deviance is the last. Convergence
	// is quadratic, so it leaves about the square of this.
	converged = 1e-7

	// Rounding may hide a gain this small from the line search.
	hidden = 1e-4

	// A residual variance below this, in standard units, is rounding error.
	noVariance = 1e-18
)

var errVariances = fmt.Errorf("%w: the data cannot tell its variances and covariances apart; it needs more people, more visits or fewer random effects", ErrUnidentified)

// maximise leaves l evaluated at its maximum. residual has a first estimate of
// each residual variance, or NaN.
func (o *optimiser) maximise(l *likelihood, method Method, residual []float64, people int) error {
	o.l, o.method, o.iterations = l, method, 0
	if err := o.start(residual, people); err != nil {
		return err
	}
	if err := o.descend(); err != nil || people >= peoplePerParameter*len(l.parameters) {
		return err
	}
	o.restart()
	return nil
}

// restart descends again from other shares of the variance between G and R,
// and keeps the lowest minimum.
func (o *optimiser) restart() {
	l, lowest := o.l, math.Inf(1)
	keep := func() {
		if l.deviance < lowest-converged {
			lowest = l.deviance
			o.note(&o.best)
		}
	}
	keep()
	for _, variances := range [...][2]float64{{0.01, 1}, {3, o.unit / 30}} {
		for c, cov := range l.covariances() {
			diagonal := square(&cov.matrix, cov.dim)
			for i := range cov.dim {
				diagonal[i*cov.dim+i] = variances[c]
			}
		}
		if l.g.update(0) && l.r.update(0) && l.evaluate(o.method) && o.descend() == nil {
			keep()
		}
	}
	o.origin, o.best = o.best, o.origin
	clear(o.step)
	o.move(0)
}

// start takes one step of REML Fisher scoring from a neutral guess, which on
// balanced data lands on the answer. The same information matrix shows whether
// the variances are identified, since its rank is the same everywhere.
func (o *optimiser) start(residual []float64, people int) error {
	l := o.l
	square(&l.g.matrix, l.g.dim)
	square(&l.r.matrix, l.r.dim)
	o.unit = 1
	for i, variance := range residual {
		if math.IsNaN(variance) {
			variance = 0.5
		} else if variance < noVariance {
			return errExactFit
		}
		o.unit = min(o.unit, variance)
		l.r.matrix.Set(i, i, variance)
	}
	for i := range l.g.dim {
		l.g.matrix.Set(i, i, 1/float64(l.q))
	}
	if !l.g.update(0) || !l.r.update(0) || !l.evaluate(REML) {
		return errExactFit
	}
	l.recentre()
	o.compute(l, REML, expected)
	o.prepare(func(p parameter) float64 { return math.Sqrt(o.variance(p.of, p.i) * o.variance(p.of, p.j)) })
	if !o.solve() {
		return errVariances
	}
	for a := range l.parameters {
		if pivot := o.factor.At(a, a); pivot*pivot < 1e-12*float64(people) {
			return errVariances
		}
	}
	step := o.step
	for c, cov := range l.covariances() {
		from := &o.origin[c]
		local := square(&o.local, cov.dim)
		for j := range cov.dim {
			local[j*cov.dim+j] = from.values[j]
			for i := range j + 1 {
				change := step[index(i, j)] * math.Sqrt(from.values[i]*from.values[j])
				local[i*cov.dim+j] += change
				local[j*cov.dim+i] += change
			}
		}
		sandwich(&cov.matrix, &o.temp, &from.vectors, &o.local)
		step = step[index(0, cov.dim):]
	}
	if !l.g.update(o.unit/100) || !l.r.update(o.unit/10) || !l.evaluate(o.method) {
		return errExactFit
	}
	return nil
}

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
	// Δᵢⱼ moves parameter (i, j) by √λⱼ, and with Δₖⱼ it moves (i, k).
	o.prepare(func(p parameter) float64 { return o.size(p) * math.Sqrt(o.variance(p.of, p.j)) })
	for a, p := range o.l.parameters {
		first, column := a-index(p.i, p.j), a-p.i
		for k := range p.j + 1 {
			o.curve.RawRowView(a)[column+k] += o.size(p) * o.size(o.l.parameters[column+k]) * o.gradient[first+index(p.i, k)]
		}
	}
	if o.solve() {
		return -dot(o.slope, o.step)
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

// size is the natural size of Δᵢⱼ: about the SD along axis i.
func (o *optimiser) size(p parameter) float64 { return math.Sqrt(o.variance(p.of, p.i) + o.unit/10) }

// variance returns λᵢ of G or R at the origin.
func (o *optimiser) variance(of, i int) float64 { return o.origin[of].values[i] }

// prepare rescales the derivatives, and notes the point that they belong to.
func (o *optimiser) prepare(scale func(parameter) float64) {
	o.note(&o.origin)
	n := len(o.gradient)
	o.scale, o.slope = zeros(o.scale, n), zeros(o.slope, n)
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
	o.step = zeros(o.step, n)
	factor := square(&o.factor, n)
	copy(factor, o.curve.RawMatrix().Data)
	if !cholesky(factor, n) {
		return false
	}
	floats.ScaleTo(o.step, -1, o.slope)
	routines.Dpotrs(blas.Lower, n, 1, factor, n, o.step, 1)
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
				local[i*n+j] = dot(delta[i*n:][:n], delta[j*n:])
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
