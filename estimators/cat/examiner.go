package cat

import (
	"math"
	"math/rand/v2"

	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/buffer"
)

// An Examiner gives tests from one bank. Use one per goroutine: it keeps its
// tables and memory between calls. A person's test depends only on the items,
// the rules, and that person's answers and seed.
type Examiner struct {
	// Batch scores the answers; nil means a new one. If it is Exact, items are
	// ranked to about nine digits, and otherwise to about four.
	Batch *irt.Batch

	curves    curves
	posterior posterior
	sums      sumScorer

	test    *Test
	areaOf  []int
	seats   []seat        // the people in hand who have not finished
	given   irt.Responses // their answers so far, by seat
	scorers []irt.Scorer
	scores  [2]irt.Scores

	opening, merit []float64 // of each item: before any answer, and now
	eligible       []int8
}

// A seat is one person's test in progress.
type seat struct {
	person    int
	last      int     // the item just given
	theta     float64 // where the next is chosen
	left      int     // how many items are open
	open      []int8  // −1 for an item that was answered and not yet given, else 0
	areas     []tally
	posterior []float64
	random    rand.PCG
}

// A tally counts a content area's items in one person's test.
type tally struct{ given, left int }

// room is how many people take their tests in step, so as to be scored together.
const room = 256

// Give overwrites out with everyone's test, which must pass [Test.Validate]. The
// answers have a column for each item, and a missing one is never asked for.
// If the test Draws, each person needs a seed.
func (e *Examiner) Give(out *Results, t *Test, bank irt.Bank, answers irt.Responses, seeds []uint64) {
	e.prepare(t, bank)
	n := len(answers[0])
	out.Theta, out.SE = buffer.Resize(out.Theta, n), buffer.Resize(out.SE, n)
	out.Length, out.Reason = buffer.Resize(out.Length, n), buffer.Resize(out.Reason, n)
	out.Uses, out.Trails = buffer.Resize(out.Uses, len(bank)), nil
	clear(out.Uses)
	if out.Audit {
		out.Trails = make([][]Step, n)
	}
	for from := 0; from < n; from += room {
		e.admit(out, answers, seeds, from, min(from+room, n))
		for step := 1; len(e.seats) > 0; step++ {
			for i := range e.seats {
				s := &e.seats[i]
				j := e.choose(s, step)
				e.given[j][i] = answers[j][s.person]
				e.take(s, j, e.given[j][i])
				out.Uses[j]++
			}
			e.score(bank)
			e.dismiss(out, step)
		}
	}
}

func (e *Examiner) prepare(t *Test, bank irt.Bank) {
	if e.Batch == nil {
		e.Batch = new(irt.Batch)
	}
	e.Batch.SetItems(bank)
	clear(e.sums.tables)
	if e.curves.setItems(bank, e.Batch.Exact) {
		e.posterior.prior = nil
	}
	e.test, e.given = t, buffer.Resize(e.given, len(bank))
	e.areaOf, e.eligible = buffer.Resize(e.areaOf, len(bank)), buffer.Resize(e.eligible, len(bank))
	for a, area := range t.Content {
		for _, j := range area.Items {
			e.areaOf[j] = a
		}
	}
	if e.scorers = append(e.scorers[:0], t.Scorer); t.Scorer.Estimator == irt.ML {
		e.scorers = append(e.scorers, irt.Scorer{Estimator: irt.EAP, Prior: t.Scorer.Prior})
	}

	start := seat{theta: t.prior().Mean()}
	if math.IsNaN(start.theta) || math.IsInf(start.theta, 0) {
		start.theta = t.prior().Quantile(0.5)
	}
	if t.bayesian() {
		e.posterior.prepare(t, &e.curves)
		start.posterior = e.posterior.start
	}
	e.merit, e.opening = buffer.Resize(e.merit, e.curves.width), buffer.Resize(e.opening, e.curves.width)
	e.rank(e.opening, &start)
}

// admit seats those of the people from from to to−1 who answered anything.
func (e *Examiner) admit(out *Results, answers irt.Responses, seeds []uint64, from, to int) {
	if e.seats == nil {
		e.seats = make([]seat, room)
	}
	e.seats = e.seats[:0]
	for person := from; person < to; person++ {
		s := &e.seats[:room][len(e.seats)]
		s.person, s.left = person, 0
		s.open, s.areas = buffer.Resize(s.open, len(answers)), buffer.Resize(s.areas, len(e.test.Content))
		clear(s.areas)
		for j, column := range answers {
			if s.open[j] = 0; column[person] != irt.Missing {
				s.open[j] = -1
				if s.left++; len(s.areas) > 0 {
					s.areas[e.areaOf[j]].left++
				}
			}
		}
		if s.left == 0 {
			out.Theta[person], out.SE[person], out.Length[person], out.Reason[person] = math.NaN(), math.NaN(), 0, Exhausted
			continue
		}
		if e.test.Draws() {
			s.random.Seed(seeds[person], seeds[person])
		}
		if e.test.bayesian() {
			s.posterior = append(s.posterior[:0], e.posterior.start...)
		}
		e.seats = e.seats[:len(e.seats)+1]
	}
	for j := range e.given {
		e.given[j] = append(e.given[j][:0], unanswered[:len(e.seats)]...)
	}
}

var unanswered = func() (column [room]uint8) {
	for i := range column {
		column[i] = irt.Missing
	}
	return column
}()

// take records an answer to item j.
func (e *Examiner) take(s *seat, j int, answer uint8) {
	s.last, s.open[j] = j, 0
	if s.left--; len(s.areas) > 0 {
		area := &s.areas[e.areaOf[j]]
		area.given, area.left = area.given+1, area.left-1
	}
	if e.test.bayesian() {
		e.posterior.update(s.posterior, j, answer)
	}
}

// score estimates θ at every seat.
func (e *Examiner) score(bank irt.Bank) {
	if e.test.Scorer.Estimator == irt.EAPSum {
		e.sums.score(&e.scores[0], bank, e.given, e.test.Scorer.Prior)
		return
	}
	e.Batch.Score(e.scores[:len(e.scorers)], e.given, e.scorers)
}

// dismiss records the tests that end at this step, and frees their seats.
func (e *Examiner) dismiss(out *Results, step int) {
	n := len(e.seats)
	for i := n - 1; i >= 0; i-- {
		s, theta, se := &e.seats[i], e.scores[0].Theta[i], e.scores[0].SE[i]
		if out.Audit {
			out.Trails[s.person] = append(out.Trails[s.person], Step{s.last, e.given[s.last][i], theta, se})
		}
		if s.theta = theta; math.IsInf(theta, 0) {
			s.theta = e.scores[1].Theta[i]
		}
		reason := e.test.after(step, s.left, theta, se)
		if reason == unfinished {
			continue
		}
		out.Theta[s.person], out.SE[s.person], out.Length[s.person], out.Reason[s.person] = theta, se, step, reason
		if n--; i < n {
			e.seats[i], e.seats[n] = e.seats[n], e.seats[i]
			for _, column := range e.given {
				column[i] = column[n]
			}
		}
	}
	e.seats = e.seats[:n]
	for j := range e.given {
		e.given[j] = e.given[j][:n]
	}
}
