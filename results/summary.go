package results

import (
	"fmt"
	"math"
	"slices"

	"github.com/deltasim/deltasim/data"
)

// An Entry is one row of the summary.
type Entry struct {
	Condition, Variant int
	Estimand           string   // empty if the method never named one
	Subgroup           []string // nil for all units; see SplitSeries
	Measure            int      // its place in the plan
	Statistic
	Failed    int     // replications in which the method failed
	Undefined float64 // share of units with no finite estimate

	// Cell holds the rows behind the entry, until the next condition.
	Cell *Cell
}

// A Summariser computes a plan's measures. It holds scratch memory for one goroutine.
type Summariser struct {
	*Plan
	Source

	own, null loader
}

// Summarise passes each of a condition's entries to emit, which must not keep
// the pointer.
func (s *Summariser) Summarise(condition int, emit func(*Entry)) (err error) {
	entry := Entry{Condition: condition}
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("computing %s: %v", s.Measures[entry.Measure].Name, p)
		}
	}()
	drop := s.Design.OnFailure == "drop-replication"
	s.own.load(s.Plan, s.Source, condition, s.KeysOf(condition), math.MaxInt, drop)
	if s.Design.Null != nil && slices.ContainsFunc(s.Measures, func(m Measure) bool { return m.Needs.Has(data.HasNull) }) {
		null := s.NullOf(condition)
		s.null.load(s.Plan, s.Source, null, s.KeysOf(null), math.MaxInt, drop)
		s.matchNulls(condition)
	}
	for v := range s.own.variants {
		o := &s.own.variants[v]
		entry.Variant, entry.Failed = v, o.failed
		for _, c := range o.cells {
			for first := 0; c.Reference == nil; first++ {
				c.Reference = s.own.variants[first].cell(c.estimand, c.subgroup)
			}
			entry.Estimand, entry.Subgroup, entry.Cell = c.estimand, c.subgroup, c
			if entry.Undefined = c.undefined / (c.units + c.undefined); c.units == 0 {
				s.blanks(&entry, emit)
				continue
			}
			for entry.Measure = range s.Measures {
				if entry.Statistic = s.Measures[entry.Measure].Compute(c); entry.Defined() {
					emit(&entry)
				}
			}
		}
		if len(o.cells) == 0 && o.stored > 0 {
			entry.Estimand, entry.Subgroup, entry.Cell, entry.Undefined = "", nil, nil, math.NaN()
			s.blanks(&entry, emit)
		}
	}
	return nil
}

func (s *Summariser) matchNulls(condition int) {
	for v := range s.own.variants {
		null, shared := &s.null.variants[v], new(calibration)
		for _, c := range s.own.variants[v].cells {
			if c.subgroup == nil { // an estimand's subgroups follow it
				shared = new(calibration)
			}
			c.Null = &NullCondition{s.Alphas[condition*len(s.Variants)+v], null.cell(c.estimand, nil), null.cell(c.estimand, c.subgroup), shared}
		}
	}
}

// blanks emits entries without values for a method that has no usable result
// at all, so that its failures show in the summary.
func (s *Summariser) blanks(entry *Entry, emit func(*Entry)) {
	estimands := slices.DeleteFunc(slices.Clone(s.Variants[entry.Variant].Estimands), func(e data.Estimand) bool {
		return entry.Estimand != "" && e.Name != entry.Estimand
	})
	if len(estimands) == 0 {
		estimands = []data.Estimand{{Name: entry.Estimand, Parts: ^data.HasNull}}
	}
	entry.Statistic = Statistic{Value: math.NaN(), MCSE: math.NaN()}
	for _, e := range estimands {
		for entry.Measure = range s.Measures {
			if entry.Estimand = e.Name; e.Parts.Has(s.Measures[entry.Measure].Needs) {
				emit(entry)
			}
		}
	}
}
