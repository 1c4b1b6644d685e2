package mml

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// An envelope is a symmetric matrix that stores each row from its first nonzero
// to the diagonal. Its Cholesky factor fits in the same place, so a block for
// each item and a few full rows cost time in proportion to the items.
type envelope struct {
	first  []int // by row: its first stored column
	offset []int // by row: where its column 0 would be in cells
	cells  []float64
}

// allocate makes a zero matrix of the shape in first.
func (e *envelope) allocate() {
	e.offset = zeros(e.offset, len(e.first))
	size := 0
	for i, first := range e.first {
		e.offset[i] = size - first
		size += i + 1 - first
	}
	e.cells = zeros(e.cells, size)
}

// at returns the cell in row i and column j ≤ i.
func (e *envelope) at(i, j int) *float64 { return &e.cells[e.offset[i]+j] }

// row returns the columns from ≤ j < to of row i.
func (e *envelope) row(i, from, to int) []float64 {
	return e.cells[e.offset[i]+from : e.offset[i]+to]
}

// factor replaces the matrix by L, where L Lᵀ is the matrix with any pivot that
// was nearly 0 raised.
func (e *envelope) factor() {
	for i, first := range e.first {
		for j := first; j < i; j++ {
			from := max(first, e.first[j])
			*e.at(i, j) = (*e.at(i, j) - floats.Dot(e.row(i, from, j), e.row(j, from, j))) / *e.at(j, j)
		}
		diagonal, left := e.at(i, i), e.row(i, first, i)
		*diagonal = math.Sqrt(max(*diagonal-floats.Dot(left, left), 1e-9*(1+*diagonal)))
	}
}

// solve multiplies v by the inverse of the factored matrix.
func (e *envelope) solve(v []float64) {
	for i, first := range e.first {
		v[i] = (v[i] - floats.Dot(e.row(i, first, i), v[first:i])) / *e.at(i, i)
	}
	for i := len(v) - 1; i >= 0; i-- {
		v[i] /= *e.at(i, i)
		floats.AddScaled(v[e.first[i]:i], -v[i], e.row(i, e.first[i], i))
	}
}
