package responder

import (
	"fmt"
	"math"

	"github.com/deltasim/deltasim/estimators/mixed"
)

// Visits are long data: columns of equal length with a row for each visit, in
// any order. NaN is missing. Baseline is at time 0.
type Visits struct {
	Person, Time []float64
	Scores       [][]float64 // one or two outcomes

	// Satisfied is 1 or 0, and nil if there is no anchor. It need only be on
	// one of a person's rows, but must not change between them.
	Satisfied []float64
}

// A Workspace turns visits into a Cohort of everyone in them, by ascending ID.
// That cohort is valid until the next call, so use one workspace for each
// cohort that is kept. The zero value is ready to use.
type Workspace struct {
	cohort   Cohort
	people   mixed.People
	outcomes [2]Outcome
	changeSE [2][]float64

	mixed            [2]mixed.Workspace
	fits             []*mixed.Fit
	columns, ends    [][]float64
	group            []float64
	baseline, change []float64
}

// Observe returns the scores recorded at times 0 and at. Someone who lacks
// either has NaN there, and stays unclassified.
func (w *Workspace) Observe(v Visits, at float64) (*Cohort, error) {
	if err := w.start(v, at, len(v.Scores)); err != nil {
		return nil, err
	}
	for j, scores := range v.Scores {
		o := &w.outcomes[j]
		for i, id := range w.people.ID {
			for _, row := range w.people.Rows(i) {
				var score *float64
				switch time := v.Time[row]; {
				case math.IsNaN(scores[row]):
					continue
				case time == 0:
					score = &o.Baseline[i]
				case math.Abs(time-at) <= tie*at:
					score = &o.FollowUp[i]
				default:
					continue
				}
				if math.IsInf(scores[row], 0) {
					return nil, fmt.Errorf("%w: outcome %d is infinite in row %d; it must be finite or missing", ErrInput, j+1, row+1)
				}
				if !math.IsNaN(*score) {
					return nil, fmt.Errorf("%w: row %d gives person %g a second score at time %g; each may have one", ErrInput, row+1, id, v.Time[row])
				}
				*score = scores[row]
			}
		}
		if o.Describe() == 0 && j == 0 {
			return nil, fmt.Errorf("%w: nobody has scores at both time 0 and time %g; observed scores need visits at exactly those times", ErrInput, at)
		}
	}
	return &w.cohort, nil
}

// start checks the visits, and makes a cohort whose scores are all missing.
func (w *Workspace) start(v Visits, at float64, outcomes int) error {
	w.fits = w.fits[:0]
	if err := v.check(outcomes); err != nil {
		return err
	}
	if !(at > 0) || math.IsInf(at, 0) {
		return fmt.Errorf("%w: response is judged at time %g; it must be after baseline, which is time 0", ErrInput, at)
	}
	w.people.Group(v.Person)
	n, nan := len(w.people.ID), math.NaN()
	for j := range outcomes {
		o := &w.outcomes[j]
		*o = Outcome{Baseline: fill(o.Baseline, n, nan), FollowUp: fill(o.FollowUp, n, nan), Mean: nan, SD: nan}
	}
	w.cohort = Cohort{w.people.ID, w.outcomes[:outcomes], w.cohort.Satisfied[:0]}
	if v.Satisfied == nil {
		return nil
	}
	satisfied := fill(w.cohort.Satisfied, n, nan)
	for i, id := range w.people.ID {
		for _, row := range w.people.Rows(i) {
			switch answer := v.Satisfied[row]; {
			case math.IsNaN(answer):
			case answer != 0 && answer != 1:
				return fmt.Errorf("%w: the anchor is %g in row %d; it must be 1 (satisfied), 0 or missing", ErrInput, answer, row+1)
			case satisfied[i] == 1-answer:
				return fmt.Errorf("%w: the anchor of person %g changes in row %d; each person has one answer", ErrInput, id, row+1)
			default:
				satisfied[i] = answer
			}
		}
	}
	w.cohort.Satisfied = satisfied
	return nil
}

func (v Visits) check(outcomes int) error {
	if m := len(v.Scores); m < max(outcomes, 1) || m > 2 {
		return fmt.Errorf("%w: %d outcomes; it takes 1 or 2, and 2 for the bivariate model", ErrInput, m)
	}
	n := len(v.Person)
	if len(v.Time) != n || len(v.Scores[0]) != n || len(v.Scores[len(v.Scores)-1]) != n || v.Satisfied != nil && len(v.Satisfied) != n {
		return fmt.Errorf("%w: every column must have %d rows, as the people's does", ErrInput, n)
	}
	return nil
}
