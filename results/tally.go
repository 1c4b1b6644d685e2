package results

import (
	"fmt"
	"math"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/internal/vec"
)

// A Tally reduces estimates to rows. It holds scratch memory for one goroutine.
type Tally struct {
	kept  data.Estimates
	truth []float64
}

func finite(x float64) bool { return x-x == 0 }

// Row sums up one estimand's results against the truth, which has a value for
// each unit, one for them all, or none.
func (t *Tally) Row(e *data.Estimates, truth []float64) (Row, error) {
	if len(truth) > 1 && len(truth) != e.Units {
		return Row{}, fmt.Errorf("the method gave %d values of %s, but there are %d true values", e.Units, e.Name, len(truth))
	}
	if len(truth) == 1 && !finite(truth[0]) {
		truth = nil
	}
	// Nearly always every unit counts, and one pass over the columns shows it.
	row, complete := tally(e, truth)
	if !complete {
		row, _ = tally(t.keepDefined(e, truth))
	}
	row.Undefined = float64(e.Units) - row.Units
	return row, nil
}

// keepDefined copies the units that count: those with a finite estimate and
// truth or, where the method only decides, with a verdict.
func (t *Tally) keepDefined(e *data.Estimates, truth []float64) (*data.Estimates, []float64) {
	defined := func(i int) bool {
		if len(truth) > 1 && !finite(truth[i]) {
			return false
		}
		if len(e.Estimate) > 0 {
			return finite(e.Estimate[i])
		}
		return len(e.Decision) > 0 && e.Decision[i] != data.NoVerdict
	}
	k := &t.kept
	k.Estimand, k.Critical = e.Estimand, e.Critical
	k.Estimate, k.SE = keep(k.Estimate, e.Estimate, defined), keep(k.SE, e.SE, defined)
	k.Lower, k.Upper = keep(k.Lower, e.Lower, defined), keep(k.Upper, e.Upper, defined)
	k.Decision = keep(k.Decision, e.Decision, defined)
	k.Units = max(len(k.Estimate), len(k.Decision))
	if len(truth) > 1 {
		t.truth = keep(t.truth, truth, defined)
		truth = t.truth
	}
	return k, truth
}

func keep[T any](dst, src []T, wanted func(int) bool) []T {
	dst = dst[:0]
	for i, v := range src {
		if wanted(i) {
			dst = append(dst, v)
		}
	}
	return dst
}

// tally reports whether all the units count; if not, the row is of no use.
func tally(e *data.Estimates, truth []float64) (row Row, complete bool) {
	row = BlankRow
	if row.Units = float64(e.Units); e.Units == 0 {
		return row, true
	}
	scaled := truth
	if !e.Parts.Has(data.OnScale) {
		scaled = nil
	}
	complete = len(e.Estimate) > 0 && row.estimates(e, scaled)
	if len(e.Decision) > 0 {
		known := row.decisions(e, truth)
		complete = known && (complete || len(e.Estimate) == 0 && row.Judged == row.Units)
	}
	return row, complete
}

var zero = []float64{0}

// estimates fills in what comes from the estimates, their standard errors and
// their intervals. It reports whether the estimates and the truth are finite.
func (row *Row) estimates(e *data.Estimates, truth []float64) bool {
	n, centre := row.Units, e.Estimate[0]
	se, against := e.SE, truth
	if len(se) == 0 {
		se = e.Estimate // whose sums are then ignored
	}
	if len(truth) == 0 {
		against = zero
	}
	s := vec.Sum(e.Estimate, se, against, centre, e.Critical)
	row.Estimate, row.EstimateVariance = centre+s.Estimate/n, variance(s.Estimate, s.Estimate2, n)
	if len(truth) > 0 {
		row.errors(e.Estimate, truth, &s)
	}

	allSEs := len(e.SE) > 0 && finite(s.SE)
	if allSEs {
		row.WithSE, row.SE, row.SEVariance = n, s.SE/n, variance(s.SE, s.SE2, n)
	} else if len(e.SE) > 0 {
		row.someSEs(e.SE)
	}

	switch {
	case !e.Parts.Has(data.HasInterval):
	case allSEs && len(e.Lower) == 0 && finite(e.Critical):
		row.WithInterval, row.Covered = n, n-s.Below-s.Above
		row.Lower, row.Upper = row.Estimate-e.Critical*row.SE, row.Estimate+e.Critical*row.SE
	default:
		row.intervals(e, against)
	}
	if len(truth) == 0 {
		row.Covered = math.NaN()
	}
	return finite(s.Error)
}

// variance returns Σx²/n − (Σx/n)².
func variance(sum, squares, n float64) float64 {
	if n == 1 {
		return 0
	}
	return max(0, (squares-sum*sum/n)/n)
}

func (row *Row) errors(estimate, truth []float64, s *vec.Sums) {
	n := row.Units
	row.AbsoluteError = s.AbsError / n
	if len(truth) == 1 {
		row.Truth, row.TruthVariance, row.ErrorVariance = truth[0], 0, row.EstimateVariance
		row.RelativeError = s.Error / n / truth[0]
	} else {
		t := vec.Sum(truth, truth, zero, truth[0], 0)
		row.Truth, row.TruthVariance = truth[0]+t.Estimate/n, variance(t.Estimate, t.Estimate2, n)
		row.ErrorVariance = variance(s.Error, s.Error2, n)
		var ratios float64
		for i, t := range truth {
			if ratios += (estimate[i] - t) / t; t == 0 {
				break
			}
		}
		row.RelativeError = ratios / n
	}
	if !finite(row.RelativeError) {
		row.RelativeError = math.NaN()
	}
}

func (row *Row) someSEs(ses []float64) {
	var n, sum, squares float64
	for _, se := range ses {
		if finite(se) {
			n, sum, squares = n+1, sum+se, squares+se*se
		}
	}
	row.WithSE, row.SE, row.SEVariance = n, sum/n, variance(sum, squares, n)
}

func (row *Row) intervals(e *data.Estimates, truth []float64) {
	var n, covered, lowers, uppers float64
	for i := range e.Units {
		lower, upper := e.Interval(i)
		if math.IsNaN(lower) || math.IsNaN(upper) {
			continue
		}
		n, lowers, uppers = n+1, lowers+lower, uppers+upper
		if t := truth[min(i, len(truth)-1)]; lower <= t && t <= upper {
			covered++
		}
	}
	row.WithInterval, row.Covered, row.Lower, row.Upper = n, covered, lowers/n, uppers/n
}

// decisions counts the verdicts. It reports whether the truth is finite.
func (row *Row) decisions(e *data.Estimates, truth []float64) bool {
	decreases, increases, missing := vec.CountDecisions(e.Decision)
	row.Judged, row.Flagged = float64(e.Units-missing), float64(decreases+increases)

	// counts[side][verdict], where the sides are below the null, within it and
	// above it, and a verdict is its low two bits: none, increase, no verdict, decrease.
	var counts [3][4]int
	var total float64
	if len(truth) == 1 {
		counts[side(e.Null, truth[0])] = [4]int{e.Units - missing - decreases - increases, increases, missing, decreases}
	} else {
		for i, t := range truth {
			d := uint8(e.Decision[i])
			counts[side(e.Null, t)][(d|d>>6)&3]++
			total += t
		}
	}
	if null := counts[1]; len(truth) > 0 {
		row.Null, row.NullFlagged = float64(null[0]+null[1]+null[3]), float64(null[1]+null[3])
	}
	if e.Parts.Has(data.HasDirection) {
		if row.Decreases = float64(decreases); len(truth) > 0 {
			row.WrongDirection = float64(counts[0][1] + counts[2][3])
		}
	}
	return finite(total)
}

// side returns 1 where the null hypothesis holds, and otherwise 0 for a truth
// below it and 2 for one above it.
func side(null data.Null, truth float64) int {
	if null.Outside && !null.Holds(truth) {
		return 2
	} else if null.Outside {
		return 1
	}
	s := 1
	if truth < null.Low {
		s = 0
	}
	if truth > null.High {
		s = 2
	}
	return s
}

// AppendUnits appends a row for each unit, which holds just that unit's truth,
// estimate, standard error, interval and decision.
func AppendUnits(rows []Row, replication int, e *data.Estimates, truth []float64) []Row {
	for i := range e.Units {
		row := BlankRow
		row.Replication = float64(replication)
		if len(truth) > 0 {
			row.Truth = truth[min(i, len(truth)-1)]
		}
		if len(e.Estimate) > 0 {
			row.Estimate = e.Estimate[i]
			row.Lower, row.Upper = e.Interval(i)
		}
		if len(e.SE) > 0 {
			row.SE = e.SE[i]
		}
		if len(e.Decision) > 0 && e.Decision[i] != data.NoVerdict {
			d := float64(e.Decision[i])
			if row.Flagged = math.Abs(d); e.Parts.Has(data.HasDirection) {
				row.Decreases = max(0, -d)
			}
		}
		rows = append(rows, row)
	}
	return rows
}
