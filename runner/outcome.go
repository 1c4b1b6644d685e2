package runner

import (
	"errors"
	"fmt"
	"slices"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/results"
)

// An outcome is what one method made of one data set. It lasts until the next.
type outcome struct {
	replication int
	method      int // its place among the lab's
	*data.Result
	truth data.Truth
	rows  []namedRow
	err   error
}

// halt returns an outcome's error if it must stop the run, and otherwise nil.
func (l *lab) halt(o outcome) error {
	if o.err == nil || !errors.As(o.err, new(data.Halt)) {
		return nil
	}
	return fmt.Errorf("%s: %w", l.Variants[l.methods[o.method].variant].Label, o.err)
}

// A namedRow is a row and the name of its series.
type namedRow struct {
	series string
	results.Row
}

// tally reduces the lab's result to a row for each estimand and subgroup.
func (l *lab) tally(s *slot, replication int) error {
	l.rows = l.rows[:0]
	for i, e := range l.result.Estimates {
		if e.Name == "" || e.Units == 0 || slices.ContainsFunc(l.result.Estimates[:i], func(earlier *data.Estimates) bool { return earlier.Name == e.Name }) {
			return fmt.Errorf("the method returned the estimand %q twice, unnamed or with no units", e.Name)
		}
		var truth []float64
		if len(s.truth) > 0 || l.Design.Generate != nil {
			truth = e.TrueValues(s.truth)
		}
		if len(truth) > 1 && len(truth) != e.Units {
			return fmt.Errorf("the method gave %d values of %s, but there are %d true values", e.Units, e.Name, len(truth))
		}
		l.addRow(e.Name, replication, e, truth, s.set.Weights)
		if l.splitter == nil {
			continue
		}
		if err := l.splitter.divide(s); err != nil {
			return err
		}
		for _, group := range l.splitter.groups {
			switch name := results.SeriesName(e.Name, group.levels...); {
			case l.splitter.units == 1:
				l.rows = append(l.rows, namedRow{name, l.rows[len(l.rows)-1].Row})
			case l.splitter.units == e.Units && !e.OtherUnits:
				part, partTruth := l.subset.Take(e, truth, group.units)
				l.addRow(name, replication, part, partTruth, nil)
			}
		}
	}
	return nil
}

func (l *lab) addRow(series string, replication int, e *data.Estimates, truth, weights []float64) {
	row := l.tallier.Row(e, truth, weights)
	if row.Replication = float64(replication); l.Design.Null != nil {
		row.Statistics = l.tallier.Statistics(e, truth, weights)
	}
	l.rows = append(l.rows, namedRow{series, row})
}
