package responder

import (
	"fmt"
	"math"
	"slices"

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

	summaries   []Summary
	offSchedule int
	times, gaps []float64

	mixed            [2]mixed.Workspace
	fits             []*mixed.Fit
	unfitted         error
	columns, ends    [][]float64
	group            []float64
	baseline, change []float64
}

// A RowError is a fault in one row of the visits. It wraps ErrInput.
type RowError struct {
	Row     int // from 0
	Problem string
}

func (e *RowError) Error() string { return fmt.Sprintf("%v: row %d: %s", ErrInput, e.Row+1, e.Problem) }

func (e *RowError) Unwrap() error { return ErrInput }

// Observe returns the scores recorded nearest to times 0 and at, and no further
// from them than window; of two as near, the earlier. Someone who lacks either
// has NaN there, and stays unclassified.
func (w *Workspace) Observe(v Visits, at, window float64) (*Cohort, error) {
	if err := w.start(v, at, len(v.Scores)); err != nil {
		return nil, err
	}
	if !(window >= 0 && window < at/2) {
		return nil, fmt.Errorf("%w: the window is %g; it must be from 0 to less than half of %g", ErrInput, window, at)
	}
	for j, scores := range v.Scores {
		o := &w.outcomes[j]
		for i := range w.people.ID {
			for k, score := range [...]*float64{&o.Baseline[i], &o.FollowUp[i]} {
				target := float64(k) * at
				row, err := nearest(w.people.Rows(i), v.Time, scores, target, window, tie*at)
				if err != nil {
					return nil, err
				} else if row < 0 {
					continue
				}
				if *score = scores[row]; math.Abs(v.Time[row]-target) > tie*at {
					w.offSchedule++
				}
			}
		}
		if o.Describe() == 0 {
			return nil, fmt.Errorf("%w: nobody has scores within %.3g of both time 0 and time %g; check the times, or widen the window", ErrInput, window, at)
		}
		w.summariseObserved(j)
	}
	return &w.cohort, nil
}

// OffSchedule returns how many of the scores that the last Observe took were
// not recorded at exactly time 0 or at.
func (w *Workspace) OffSchedule() int { return w.offSchedule }

// nearest returns the row whose score is nearest in time to target, or −1.
// Times that differ by no more than slack are equal.
func nearest(rows []int, time, scores []float64, target, window, slack float64) (int, error) {
	best, least, twin := -1, window, -1
	for _, row := range rows {
		distance := math.Abs(time[row] - target)
		switch {
		case !(distance <= least+slack) || math.IsNaN(scores[row]):
		case math.IsInf(scores[row], 0):
			return 0, &RowError{row, "the score is infinite; it must be finite or missing"}
		case best >= 0 && math.Abs(time[row]-time[best]) <= slack:
			twin = row
		case best < 0 || distance < least-slack || time[row] < time[best]:
			best, least, twin = row, distance, -1
		}
	}
	if twin >= 0 {
		return 0, &RowError{twin, "the person already has a score at this time, and may have only one"}
	}
	return best, nil
}

// Window returns a distance within which a visit can stand for a scheduled one
// without being taken for the next: a quarter of the shortest time between a
// person's visits, in the median person, or of at if that is shorter.
func (w *Workspace) Window(v Visits, at float64) float64 {
	if len(v.Time) != len(v.Person) {
		return 0 // Observe and Predict say what is wrong
	}
	w.people.Group(v.Person)
	w.gaps = w.gaps[:0]
	for i := range w.people.ID {
		w.times = w.times[:0]
		for _, row := range w.people.Rows(i) {
			w.times = append(w.times, v.Time[row])
		}
		slices.Sort(w.times)
		shortest := math.Inf(1)
		for k, time := range w.times[1:] {
			if gap := time - w.times[k]; gap > 0 && gap < shortest {
				shortest = gap
			}
		}
		if !math.IsInf(shortest, 1) {
			w.gaps = append(w.gaps, shortest)
		}
	}
	if len(w.gaps) == 0 {
		return 0
	}
	slices.Sort(w.gaps)
	return min(at, w.gaps[(len(w.gaps)-1)/2]) / 4
}

// start checks the visits, and makes a cohort whose scores are all missing.
func (w *Workspace) start(v Visits, at float64, outcomes int) error {
	w.summaries, w.fits, w.offSchedule, w.unfitted = w.summaries[:0], w.fits[:0], 0, nil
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
	for i := range w.people.ID {
		for _, row := range w.people.Rows(i) {
			switch answer := v.Satisfied[row]; {
			case math.IsNaN(answer):
			case answer != 0 && answer != 1:
				return &RowError{row, fmt.Sprintf("the anchor is %g; it must be 1 (satisfied), 0 or missing", answer)}
			case satisfied[i] == 1-answer:
				return &RowError{row, "the anchor differs from that of an earlier row; each person has one answer"}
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
