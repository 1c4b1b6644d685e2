package mixed

import (
	"gonum.org/v1/gonum/mat"

	"github.com/deltasim/deltasim/estimators/mixed/internal/lanes"
)

// derivatives holds the gradient and Hessian of the deviance with respect to
// the parameters, in which V is linear. With everything whitened by V, and X
// also by A, write Vₐ for the derivative of V, r for the residuals, n for the
// count, C = X Xᵀ, Dₐ = Σ XᵀVₐX and dₐ = Σ XᵀVₐr. Then
//
//	gradient   Σ tr(Vₐ (nI − rrᵀ − C))
//	observed   Σ tr(Vₐ Vᵦ (2rrᵀ + 2C − nI)) − tr(Dₐ Dᵦ) − 2 dₐᵀdᵦ
//	expected   Σ tr(Vₐ Vᵦ (nI − 2C)) + tr(Dₐ Dᵦ)
//
// for REML, and the same without C and D for ML.
type derivatives struct {
	gradient []float64
	hessian  mat.Dense

	solution, xr, dv, dvWeighted, dvxr lanes.Matrix
	slope, curve                       lanes.Matrix // the weights of the gradient and Hessian
	gradientSum, hessianSum, crossSum  lanes.Matrix
	cross                              []float64
}

type curvature int

const (
	observed curvature = iota
	expected
)

// compute differentiates l where it was last evaluated.
func (d *derivatives) compute(l *likelihood, method Method, kind curvature) {
	n, k, p := len(l.parameters), l.k, l.fixed()
	used := p + 1 // the last rows of [X r]ᵀ that enter the weights
	if method == ML {
		used = 1
	}
	broadcast(&d.solution, &l.solution)
	d.xr.Reset(p+1, k)
	d.dv.Reset(n*k, k)
	d.dvWeighted.Reset(n*k, k)
	d.dvxr.Reset(used, n*k)
	d.gradientSum.Reset(n, 1)
	d.hessianSum.Reset(n, n)
	d.crossSum.Reset(used*n, p)
	xr := d.xr.Rows(p+1-used, used)
	dv, dvWeighted := d.dv.Reshape(n, k*k), d.dvWeighted.Reshape(n, k*k)

	for b := range l.counts {
		white, _, _ := l.whiten(l.batch(b), true)
		lanes.Mul(d.xr, d.solution, white.Rows(0, p+1))
		for a, par := range l.parameters {
			loading, copies := l.loading(white, par.of), par.of.copies
			ui, uj, va := loading.Rows(par.i*copies, copies), loading.Rows(par.j*copies, copies), d.dv.Rows(a*k, k)
			lanes.Mul(va, ui.T(), uj)
			lanes.AddMul(va, 1, uj.T(), ui)
		}
		d.weigh(xr, used, k, &l.counts[b], kind)
		lanes.AddMul(d.gradientSum, 1, dv, d.slope.Reshape(k*k, 1))
		lanes.Mul(d.dvWeighted, d.dv, d.curve)
		for a := range n {
			lanes.AddMul(d.hessianSum.Rows(a, 1).Cols(0, a+1), 1, dv.Rows(a, 1), dvWeighted.Rows(0, a+1).T())
		}
		lanes.Mul(d.dvxr, xr, d.dv.T())
		lanes.AddMul(d.crossSum, 1, d.dvxr.Reshape(used*n, k), d.xr.Rows(0, p).T())
	}
	d.sumLanes(n, p, used, kind)
}

// weigh sets the matrices that multiply Vₐ in the gradient and Vₐ Vᵦ in the Hessian.
func (d *derivatives) weigh(xr lanes.Matrix, used, k int, count *lanes.Vector, kind curvature) {
	d.slope.Reset(k, k)
	d.curve.Reset(k, k)
	for i := range k {
		*d.slope.At(i, i) = *count
		*d.curve.At(i, i) = *count
	}
	lanes.AddMul(d.slope, -1, xr.T(), xr)
	if kind == observed {
		for i := range k {
			for lane, n := range count {
				d.curve.At(i, i)[lane] = -n
			}
		}
		lanes.AddMul(d.curve, 2, xr.T(), xr)
	} else if x := xr.Rows(0, used-1); used > 1 {
		lanes.AddMul(d.curve, -2, x.T(), x)
	}
}

// sumLanes adds up the lanes, and the terms in Dₐ and dₐ.
func (d *derivatives) sumLanes(n, p, used int, kind curvature) {
	size := used * p // a parameter's Dₐ, then its dₐ
	d.gradient, d.cross = zeros(d.gradient, n), zeros(d.cross, n*size)
	hessian := square(&d.hessian, n)
	for a := range n {
		d.gradient[a] = d.gradientSum.At(a, 0).Sum()
		ca := d.cross[a*size:][:size]
		for i := range used {
			for j := range p {
				ca[i*p+j] = d.crossSum.At(i*n+a, j).Sum()
			}
		}
		for b := range a + 1 {
			cb := d.cross[b*size:][:size]
			h, trace := d.hessianSum.At(a, b).Sum(), dot(ca[:size-p], cb)
			if kind == observed {
				h -= trace + 2*dot(ca[size-p:], cb[size-p:])
			} else {
				h += trace
			}
			hessian[a*n+b], hessian[b*n+a] = h, h
		}
	}
}
