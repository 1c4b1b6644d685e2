package mixed

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// This file calls LAPACK directly because mat's factorisations allocate, and
// estimate condition numbers that cost more than these small problems do.
var routines gonum.Implementation

// square makes a the n × n matrix of zeros and returns its entries, row by row.
func square(a *mat.Dense, n int) []float64 {
	a.Reset()
	a.ReuseAs(n, n)
	return a.RawMatrix().Data
}

// sandwich sets dst = t a tᵀ, for symmetric a.
func sandwich(dst, temp, t, a *mat.Dense) {
	temp.Reset()
	temp.Mul(t, a)
	n, _ := t.Dims()
	out := square(dst, n)
	for i := range n {
		for j := range i + 1 {
			sum := vec.Dot(temp.RawRowView(i), t.RawRowView(j))
			out[i*n+j], out[j*n+i] = sum, sum
		}
	}
}

// identity makes a the n × n identity times x.
func identity(a *mat.Dense, n int, x float64) {
	entries := square(a, n)
	for i := range n {
		entries[i*n+i] = x
	}
}

// An eigen is the decomposition of a symmetric matrix.
type eigen struct {
	values  []float64 // ascending
	vectors mat.Dense // in columns
	work    []float64
}

func (e *eigen) factorise(a *mat.Dense) bool {
	n, _ := a.Dims()
	vectors := square(&e.vectors, n)
	copy(vectors, a.RawMatrix().Data)
	e.values, e.work = buffer.Zeros(e.values, n), buffer.Zeros(e.work, 3*n)
	return routines.Dsyev(lapack.EVCompute, blas.Lower, n, vectors, n, e.values, e.work, len(e.work))
}
