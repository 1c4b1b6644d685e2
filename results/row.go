// Package results turns methods' estimates into performance measures with
// their Monte Carlo errors.
//
// Each replication is reduced at once to a Row for each estimand, whatever
// measures the design asks for. Rows are the record: every Measure is computed
// from a Cell's rows, in replication order, so it can't depend on how the work
// was split.
package results

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/deltasim/deltasim/data"
)

// A Row sums up one method's results for one estimand in one replication.
// Means and variances are over the units that counted; variances divide by
// their number. NaN marks what the method or the generator doesn't give.
//
// Each number's tag names its column in the table of
// replications. The fields and their order are part of the folder format.
type Row struct {
	Replication float64 `count:"replication"` // from 1

	Truth    float64 `column:"truth"`
	Estimate float64 `column:"estimate"`
	SE       float64 `column:"se"`
	Lower    float64 `column:"ci_lower"`
	Upper    float64 `column:"ci_upper"`

	Units     float64 `count:"units"`           // that counted
	Undefined float64 `count:"undefined_units"` // left out, having no finite estimate

	TruthVariance    float64 `column:"truth_variance"`
	EstimateVariance float64 `column:"estimate_variance"`
	ErrorVariance    float64 `column:"error_variance"` // of estimate − truth
	AbsoluteError    float64 `column:"absolute_error"`
	RelativeError    float64 `column:"relative_error"` // (estimate − truth) / truth

	WithSE     float64 `count:"with_se"`
	SEVariance float64 `column:"se_variance"`

	WithInterval float64 `count:"with_interval"`
	Covered      float64 `count:"covered"`

	Judged         float64 `count:"judged"` // units with a decision
	Flagged        float64 `count:"flagged"`
	Decreases      float64 `count:"flagged_decrease"`
	Null           float64 `count:"null_units"` // judged units for which the null hypothesis holds
	NullFlagged    float64 `count:"null_flagged"`
	WrongDirection float64 `count:"wrong_direction"`

	// Statistics is kept only for size-adjusted power; see Tally.Statistics.
	Statistics string
}

// RowFields is the number of numeric fields in a Row.
const RowFields = int(unsafe.Offsetof(Row{}.Statistics) / 8)

// Fields returns the row's own memory as an array, in the order of RowColumns.
func (r *Row) Fields() *[RowFields]float64 { return (*[RowFields]float64)(unsafe.Pointer(r)) }

// RowColumns returns an empty column for each of a Row's fields.
func RowColumns() data.Table {
	var columns data.Table
	for field := range reflect.TypeFor[Row]().Fields() {
		c := data.Column{Name: field.Tag.Get("column")}
		if c.Name == "" {
			c.Name, c.Type = field.Tag.Get("count"), data.Integer
		}
		columns = append(columns, c)
	}
	return columns[:RowFields]
}

// BlankRow has NaN in every field.
var BlankRow = func() (r Row) {
	for i := range r.Fields() {
		r.Fields()[i] = math.NaN()
	}
	return r
}()
