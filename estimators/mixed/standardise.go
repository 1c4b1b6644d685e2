package mixed

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// A table holds the rows that are used, person by person, in standard units:
// the columns of X are orthogonal with a mean square of 1, so are those of Z,
// and each outcome is its least-squares residual, scaled likewise. The model is
// the same, but no later stage depends on the data's units or origins.
type table struct {
	shape
	rows    []int     // the data's row numbers
	ends    []int     // where each person's rows end
	seen    []uint8   // by row: bit o is set if outcome o has a score
	columns []float64 // Z, X, then the outcomes with 0 for missing
	people  int       // with a score
	scores  [2]int    // by outcome

	// The way back: β = leastSquares + fixedUnits β*, u = randomUnits u*, and
	// e = scoreUnits e*. The matrices are upper triangular.
	leastSquares                        []float64
	fixedUnits, randomUnits, scoreUnits mat.Dense

	regression, factor []float64
}

// A column is taken for a combination of others if they leave less than this
// share of its length. Scores get more room, as they may lie far from zero.
const (
	collinear = 1e-8
	exact     = 1e-13
)

func (t *table) standardise(d Data, people *People) error {
	t.shape = shape{len(d.Y), len(d.X), len(d.Z)}
	t.selectRows(d, people)
	if t.people < 2 {
		return fmt.Errorf("%w: it needs at least 2 people with a score, and has %d", ErrUnidentified, t.people)
	}
	n := len(t.rows)
	t.columns = buffer.Resize(t.columns, (t.q+t.p+t.m)*n)
	z, x, y := t.columns[:t.q*n], t.columns[t.q*n:][:t.p*n], t.columns[(t.q+t.p)*n:]
	t.gather(z, d.Z)
	t.gather(x, d.X)
	t.gather(y, d.Y)

	t.leastSquares = t.leastSquares[:0]
	square(&t.scoreUnits, t.m)
	for o := range t.m {
		if err := t.regress(o, x, y[o*n:][:n]); err != nil {
			return err
		}
	}
	if j := t.changeBasis(&t.fixedUnits, x, t.p); j < t.p {
		return &CollinearError{Column: j}
	}
	if j := t.changeBasis(&t.randomUnits, z, t.q); j < t.q {
		return &CollinearError{Random: true, Column: j}
	}
	return nil
}

// selectRows lists the usable rows. Each person's are sorted by Z, so that
// people with the same visits are recognised whatever the order of their rows.
func (t *table) selectRows(d Data, people *People) {
	t.rows, t.ends, t.people = t.rows[:0], t.ends[:0], 0
	byVisit := func(a, b int) int {
		for _, z := range d.Z {
			if z[a] != z[b] {
				return cmp.Compare(z[a], z[b])
			}
		}
		return a - b
	}
	for i := range people.ID {
		start := len(t.rows)
		for _, row := range people.Rows(i) {
			if present(d.Y, row) != 0 && complete(d.X, row) && complete(d.Z, row) {
				t.rows = append(t.rows, row)
			}
		}
		slices.SortFunc(t.rows[start:], byVisit)
		t.ends = append(t.ends, len(t.rows))
		if len(t.rows) > start {
			t.people++
		}
	}
	t.seen, t.scores = buffer.Zeros(t.seen, len(t.rows)), [2]int{}
	for i, row := range t.rows {
		t.seen[i] = present(d.Y, row)
		t.scores[0] += int(t.seen[i] & 1)
		t.scores[1] += int(t.seen[i] >> 1)
	}
}

func present(outcomes [][]float64, row int) (seen uint8) {
	for o, y := range outcomes {
		if !math.IsNaN(y[row]) {
			seen |= 1 << o
		}
	}
	return seen
}

func complete(columns [][]float64, row int) bool {
	for _, column := range columns {
		if math.IsNaN(column[row]) {
			return false
		}
	}
	return true
}

func (t *table) gather(dst []float64, columns [][]float64) {
	for j, column := range columns {
		out := dst[j*len(t.rows):][:len(t.rows)]
		for i, row := range t.rows {
			out[i] = column[row]
		}
	}
}

// regress replaces outcome o by its scaled residual from least squares on x.
func (t *table) regress(o int, x, y []float64) error {
	n, p := len(y), t.p
	if t.scores[o] <= p {
		return fmt.Errorf("%w: outcome %d has %d scores; it needs more than its %d fixed effects", ErrUnidentified, o+1, t.scores[o], p)
	}
	t.regression = append(append(t.regression[:0], x...), y...)
	for i, seen := range t.seen {
		if seen>>o&1 == 0 {
			for j := range p + 1 {
				t.regression[j*n+i] = 0
			}
		}
	}
	if j := t.orthogonalise(t.regression, p+1, t.scores[o], exact); j < p {
		return &CollinearError{Column: j}
	} else if j == p {
		return errExactFit
	}
	copy(y, t.regression[p*n:])
	// The last column of the inverse factor is (−β, 1) / sd.
	sd := t.factor[p*(p+1)+p]
	t.scoreUnits.Set(o, o, sd)
	invertTriangle(blas.Upper, t.factor, p+1)
	for j := range p {
		t.leastSquares = append(t.leastSquares, -sd*t.factor[j*(p+1)+p])
	}
	return nil
}

// changeBasis orthogonalises k columns and sets units to the matrix that takes
// their coefficients back, for all outcomes. It returns as orthogonalise does.
func (t *table) changeBasis(units *mat.Dense, columns []float64, k int) int {
	if j := t.orthogonalise(columns, k, len(t.rows), collinear); j < k {
		return j
	}
	invertTriangle(blas.Upper, t.factor, k)
	square(units, t.m*k)
	for o := range t.m {
		for i := range k {
			floats.ScaleTo(units.RawRowView(o*k + i)[o*k:][:k], t.scoreUnits.At(o, o), t.factor[i*k:][:k])
		}
	}
	return k
}

// orthogonalise factorises k columns as Q t.factor, leaving in their place Q,
// whose sums of squares equal count. It returns k, or the first column that
// depends on those before it; the last is judged by lastTolerance. Modified
// Gram–Schmidt, unlike Householder's method, keeps equal rows equal to the bit.
func (t *table) orthogonalise(columns []float64, k, count int, lastTolerance float64) int {
	n, root := len(t.rows), math.Sqrt(float64(count))
	t.factor = buffer.Zeros(t.factor, k*k)
	for j := range k {
		column := columns[j*n:][:n]
		whole := length(column)
		left := whole
		for range 2 {
			for i := range j {
				earlier := columns[i*n:][:n]
				c := vec.Dot(earlier, column) / float64(count)
				vec.AddScaled(column, -c, earlier)
				t.factor[i*k+j] += c
			}
			if left = length(column); left > whole/100 {
				break // little cancelled, so one sweep is accurate
			}
		}
		tolerance := collinear
		if j == k-1 {
			tolerance = lastTolerance
		}
		if !(left > tolerance*whole) {
			return j
		}
		t.factor[j*k+j] = left / root
		floats.Scale(root/left, column)
	}
	return k
}

func length(x []float64) float64 { return math.Sqrt(vec.Dot(x, x)) }
