package cat

import (
	"bytes"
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
	// ranked to about nine digits, and otherwise to three or four.
	Batch *irt.Batch

	curves    curves
	posterior posterior
	sums      sumScorer

	test    *Test
	blank   seat // that of a person who answered everything, before the first item
	areaOf  []int
	areas   []set
	seats   []seat      // the people in hand who have not finished
	sheets  []irt.Sheet // their answers so far
	scorers []irt.Scorer
	scores  [2]irt.Scores

	opening  contest // before any answer
	chosen   []int   // by path; −1 until someone takes it
	radix    int     // of an answer in a path
	podium   podium
	eligible set
}

// A seat is one person's test in progress.
type seat struct {
	person    int
	path      int     // see offPaths
	theta     float64 // where the next is chosen
	open      set     // the items that were answered and not yet given
	left      int     // how many they are
	areas     []tally
	posterior []float64
	random    rand.PCG
}

// A tally counts a content area's items in one person's test.
type tally struct{ given, left int }

// room is how many people take their tests in step, so as to be scored together.
const room = 1024

// Give overwrites out with everyone's test, which must pass [Test.Validate]. The
// answers have a column for each item, and a missing one is never asked for.
// If the test Draws, each person needs a seed.
func (e *Examiner) Give(out *Results, t *Test, bank irt.Bank, answers irt.Responses, seeds []uint64) {
	e.prepare(t, bank)
	n := len(answers[0])
	out.Theta, out.SE = buffer.Resize(out.Theta, n), buffer.Resize(out.SE, n)
	out.Length, out.Reason = buffer.Resize(out.Length, n), buffer.Resize(out.Reason, n)
	out.Uses, out.Trails = buffer.Zeros(out.Uses, len(bank)), nil
	if out.Audit {
		out.Trails = make([][]Step, n)
	}
	for from := 0; from < n; from += room {
		e.admit(out, answers, seeds, from, min(from+room, n))
		for step := 1; len(e.seats) > 0; step++ {
			for i := range e.seats {
				j := e.choose(&e.seats[i], step)
				e.take(i, j, answers[j][e.seats[i].person])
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
	e.test = t
	if e.scorers = append(e.scorers[:0], t.Scorer); t.Scorer.Estimator == irt.ML {
		e.scorers = append(e.scorers, irt.Scorer{Estimator: irt.EAP, Prior: t.Scorer.Prior})
	}

	s := &e.blank
	*s = seat{theta: t.prior().Mean(), open: s.open, left: len(bank), areas: s.areas[:0]}
	if math.IsNaN(s.theta) || math.IsInf(s.theta, 0) {
		s.theta = t.prior().Quantile(0.5)
	}
	s.open.reset(len(bank))
	e.chosen, e.radix = buffer.Resize(e.chosen, offPaths+1), 0
	for path := range e.chosen {
		e.chosen[path] = -1
	}
	for j := range bank {
		s.open.add(j)
		e.radix = max(e.radix, bank[j].Categories())
	}
	e.eligible.reset(len(bank))
	e.areaOf, e.areas = buffer.Resize(e.areaOf, len(bank)), buffer.Resize(e.areas, len(t.Content))
	for a, area := range t.Content {
		s.areas = append(s.areas, tally{left: len(area.Items)})
		e.areas[a].reset(len(bank))
		for _, j := range area.Items {
			e.areaOf[j] = a
			e.areas[a].add(j)
		}
	}
	if t.bayesian() {
		e.posterior.prepare(t, &e.curves)
		s.posterior = e.posterior.start
	}
	if t.Selection != Random {
		e.opening.fix(e.contest(s), len(bank))
	}
}

// admit seats those of the people from from to to−1 who answered anything.
func (e *Examiner) admit(out *Results, answers irt.Responses, seeds []uint64, from, to int) {
	e.seats, e.sheets = buffer.Resize(e.seats, to-from), buffer.Resize(e.sheets, to-from)
	for i := range e.seats {
		s, blank := &e.seats[i], &e.blank
		e.sheets[i].Reset()
		s.person, s.path, s.open, s.left = from+i, 0, append(s.open[:0], blank.open...), blank.left
		s.areas, s.posterior = append(s.areas[:0], blank.areas...), append(s.posterior[:0], blank.posterior...)
		if e.test.Draws() {
			s.random.Seed(seeds[s.person], seeds[s.person])
		}
	}
	for j, column := range answers {
		for i := from; ; i++ {
			skip := bytes.IndexByte(column[i:to], irt.Missing)
			if skip < 0 {
				break
			}
			i += skip
			e.close(&e.seats[i-from], j)
			e.seats[i-from].path = offPaths
		}
	}
	for i := len(e.seats) - 1; i >= 0; i-- {
		if e.seats[i].left == 0 {
			e.finish(out, i, math.NaN(), math.NaN(), Exhausted)
		}
	}
}

// close takes item j out of those that a person may be given.
func (e *Examiner) close(s *seat, j int) {
	s.open.remove(j)
	if s.left--; len(s.areas) > 0 {
		s.areas[e.areaOf[j]].left--
	}
}

// take records the answer to item j at seat i.
func (e *Examiner) take(i, j int, answer uint8) {
	s := &e.seats[i]
	e.close(s, j)
	s.path = min(s.path*e.radix+int(answer)+1, offPaths)
	if len(s.areas) > 0 {
		s.areas[e.areaOf[j]].given++
	}
	if e.test.bayesian() {
		e.posterior.update(s.posterior, j, answer)
	}
	e.Batch.Record(&e.sheets[i], irt.Answer{Item: j, Category: answer})
}

// score estimates θ at every seat.
func (e *Examiner) score(bank irt.Bank) {
	if e.test.Scorer.Estimator == irt.EAPSum {
		e.sums.score(&e.scores[0], bank, e.sheets, e.test.Scorer.Prior)
		return
	}
	e.Batch.ScoreSheets(e.scores[:len(e.scorers)], e.sheets, e.scorers)
}

// dismiss ends the tests that should stop at this step.
func (e *Examiner) dismiss(out *Results, step int) {
	for i := len(e.seats) - 1; i >= 0; i-- {
		s, theta, se := &e.seats[i], e.scores[0].Theta[i], e.scores[0].SE[i]
		if out.Audit {
			last := e.sheets[i].Answers()[step-1]
			out.Trails[s.person] = append(out.Trails[s.person], Step{last.Item, last.Category, theta, se})
		}
		if s.theta = theta; math.IsInf(theta, 0) {
			s.theta = e.scores[1].Theta[i]
		}
		if reason := e.test.after(step, s.left, theta, se); reason != unfinished {
			e.finish(out, i, theta, se, reason)
		}
	}
}

// finish records the test at seat i, and moves the last person to that seat.
func (e *Examiner) finish(out *Results, i int, theta, se float64, reason Reason) {
	person, n := e.seats[i].person, len(e.seats)-1
	out.Theta[person], out.SE[person], out.Length[person], out.Reason[person] = theta, se, len(e.sheets[i].Answers()), reason
	e.seats[i], e.seats[n] = e.seats[n], e.seats[i]
	e.sheets[i], e.sheets[n] = e.sheets[n], e.sheets[i]
	e.seats, e.sheets = e.seats[:n], e.sheets[:n]
}
