package vec

import "slices"

// A Vector holds one number per person.
type Vector [Width]float64

// Broadcast returns the vector with x in every lane.
func Broadcast(x float64) Vector { return Vector{x, x, x, x, x, x, x, x} }

// Sum adds up the lanes.
func (v *Vector) Sum() float64 {
	return v[0] + v[1] + v[2] + v[3] + v[4] + v[5] + v[6] + v[7]
}

// A Matrix is a view of Width matrices of one shape. On three or four rows, loops
// cost more than the arithmetic; here eight people share every loop. Copies of
// a Matrix share their entries.
type Matrix struct {
	data []Vector
	layout
}

// A layout is kept to one word, so that the compiler holds views in registers.
type layout struct{ rows, cols, rowStep, colStep uint16 }

// Over views data as a matrix, row by row. Neither side may exceed 65,535.
func Over(data []Vector, rows, cols int) Matrix {
	return Matrix{data[:rows*cols], layout{uint16(rows), uint16(cols), uint16(cols), 1}}
}

// Reset makes m a matrix of zeros, reusing its memory.
func (m *Matrix) Reset(rows, cols int) {
	*m = Over(slices.Grow(m.data[:0], rows*cols), rows, cols)
	clear(m.data)
}

// Dims returns the numbers of rows and columns.
func (m Matrix) Dims() (rows, cols int) { return int(m.rows), int(m.cols) }

// At returns entry (i, j).
func (m Matrix) At(i, j int) *Vector { return &m.data[i*int(m.rowStep)+j*int(m.colStep)] }

// T returns the transpose.
func (m Matrix) T() Matrix { return Matrix{m.data, layout{m.cols, m.rows, m.colStep, m.rowStep}} }

// Rows returns n rows, from row i on.
func (m Matrix) Rows(i, n int) Matrix {
	m.data, m.rows = m.data[i*int(m.rowStep):], uint16(n)
	return m
}

// Cols returns n columns, from column j on.
func (m Matrix) Cols(j, n int) Matrix {
	m.data, m.cols = m.data[j*int(m.colStep):], uint16(n)
	return m
}

// Every returns rows i, i + step, i + 2 step, …, for a step that divides their number.
func (m Matrix) Every(i, step int) Matrix {
	m = m.Rows(i, int(m.rows)/step)
	m.rowStep *= uint16(step)
	return m
}

// The next three methods need matrices that are stored row by row.

// Reshape views the entries in another shape.
func (m Matrix) Reshape(rows, cols int) Matrix { return Over(m.data, rows, cols) }

// Copy sets m to the leading rows of a.
func (m Matrix) Copy(a Matrix) { copy(m.data[:int(m.rows)*int(m.cols)], a.data) }

// SetDiagonal sets m to alpha v times the identity.
func (m Matrix) SetDiagonal(alpha float64, v *Vector) {
	n := int(m.rows)
	clear(m.data[:n*n])
	for lane, x := range v {
		m.data[0][lane] = alpha * x
	}
	for i := 1; i < n; i++ {
		*m.At(i, i) = m.data[0]
	}
}

// Mul sets m = a b. None of them may be empty.
func (m Matrix) Mul(a, b Matrix) { checkedProduct(&m, &a, &b, 1, false) }

// AddMul sets m = m + alpha a b. None of them may be empty.
func (m Matrix) AddMul(alpha float64, a, b Matrix) { checkedProduct(&m, &a, &b, alpha, true) }

// checkedProduct first reaches for the last entries that the assembly will.
func checkedProduct(c, a, b *Matrix, alpha float64, add bool) {
	i, j, k := int(c.rows)-1, int(c.cols)-1, int(a.cols)-1
	if i|j|k < 0 {
		panic("vec: empty matrix")
	}
	_, _, _ = c.At(i, j), a.At(i, k), b.At(k, j)
	product(c, a, b, alpha, add)
}

// productGo sets c = alpha a b, plus c if add is set.
func productGo(c, a, b *Matrix, alpha float64, add bool) {
	for i := range int(c.rows) {
		for j := range int(c.cols) {
			var s0, s1, s2, s3, s4, s5, s6, s7 float64
			for k := range int(a.cols) {
				x, y := a.At(i, k), b.At(k, j)
				s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
				s4, s5, s6, s7 = s4+x[4]*y[4], s5+x[5]*y[5], s6+x[6]*y[6], s7+x[7]*y[7]
			}
			z := c.At(i, j)
			if !add {
				*z = Vector{}
			}
			z[0], z[1], z[2], z[3] = z[0]+alpha*s0, z[1]+alpha*s1, z[2]+alpha*s2, z[3]+alpha*s3
			z[4], z[5], z[6], z[7] = z[4]+alpha*s4, z[5]+alpha*s5, z[6]+alpha*s6, z[7]+alpha*s7
		}
	}
}
