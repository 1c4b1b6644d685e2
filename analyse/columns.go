package analyse

import (
	"slices"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/design/expr"
	"github.com/deltasim/deltasim/internal/suggest"
)

// anyColumn returns the place of the column that a setting names.
func anyColumn(setting, name string, columns data.Table) (int, error) {
	i := slices.Index(columns.Names(), name)
	if i < 0 {
		return i, design.Invalid(setting, "the data have no column %q; %s", name, suggest.Instead(name, columns.Names()))
	}
	return i, nil
}

// numericColumn is anyColumn for a column of numbers.
func numericColumn(setting, name string, columns data.Table) (int, error) {
	i, err := anyColumn(setting, name, columns)
	if err != nil {
		return i, err
	}
	if columns[i].Named() {
		return i, design.Invalid(setting, "%s must hold numbers, but it holds text such as %q", name, append(slices.Clip(columns[i].Levels), "")[0])
	}
	return i, nil
}

// A rowTest is a condition on a data set's columns.
type rowTest struct {
	program *expr.Program
	inputs  [][]float64
	values  []float64 // 1, 0 or NaN
}

func newRowTest(setting string, e *expr.Expr, columns data.Table) (*rowTest, error) {
	program, err := compileOver(e, columns)
	if err != nil {
		return nil, design.Invalid(setting, "%w", err)
	}
	if !program.Logical() || e.Random() {
		return nil, design.Invalid(setting, "expected a comparison of columns, such as age >= 85, not %s", e)
	}
	return &rowTest{program: program}, nil
}

func (r *rowTest) evaluate(t data.Table) error {
	r.inputs, r.values = valuesOf(r.inputs, t), data.Resize(r.values, t.Rows())
	return r.program.Eval(r.values, r.inputs, nil)
}

// valuesOf returns a table as an expression's inputs, in dst's memory.
func valuesOf(dst [][]float64, t data.Table) [][]float64 {
	dst = dst[:0]
	for i := range t {
		dst = append(dst, t[i].Values)
	}
	return dst
}
