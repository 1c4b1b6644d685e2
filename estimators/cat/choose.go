package cat

import (
	"math"
	"math/bits"

	"github.com/deltasim/deltasim/internal/buffer"
)

// bayesian reports whether selection needs the posterior.
func (t *Test) bayesian() bool {
	return t.Selection == PosteriorWeighted || t.Selection == PosteriorVariance
}

// choose returns a person's next item. Some item must be open.
func (e *Examiner) choose(s *seat, step int) int {
	t := e.test
	s.path *= max(t.Randomesque, 1)
	if step <= len(t.First) && s.open.has(t.First[step-1]) {
		return t.First[step-1]
	}
	open, left := s.open, s.left
	if len(t.Content) > 0 {
		a := s.neediest(t.Content, step)
		e.eligible.intersect(s.open, e.areas[a])
		open, left = e.eligible, s.areas[a].left
	}
	if t.Selection == Random || t.Randomesque >= left {
		s.path = offPaths
		return open.nth(s.draw(left))
	}
	place := 0
	if t.Randomesque > 1 {
		place = s.draw(t.Randomesque)
	}
	if s.path = min(s.path+place, offPaths); s.path < offPaths && e.chosen[s.path] >= 0 {
		return e.chosen[s.path]
	}
	c := &e.opening
	if step > 1 {
		c = e.contest(s)
	}
	e.podium = buffer.Zeros(e.podium, place+1)
	e.chosen[s.path] = c.search(e.podium, open)
	return e.chosen[s.path]
}

// People who left nothing blank get the same items for as long as their draws and
// answers agree. Those are the digits of a seat's path, under which the first few
// choices are kept. A path that has grown too long, or has a blank, is offPaths.
const offPaths = 1 << 12

// contest returns the items' merits for a person, valid until the next call.
func (e *Examiner) contest(s *seat) *contest {
	switch e.test.Selection {
	case PosteriorWeighted:
		return e.posterior.weighInformation(s.posterior)
	case PosteriorVariance:
		return e.posterior.explainVariance(s.posterior)
	}
	return e.curves.information(s.theta)
}

// neediest returns the area whose share of the test so far is furthest below its
// target, among those that have an item left. Of two that tie, it takes the earlier.
func (s *seat) neediest(content []Area, step int) int {
	neediest, most := 0, math.Inf(-1)
	for a, area := range s.areas {
		if gap := content[a].Share - float64(area.given)/float64(max(1, step-1)); area.left > 0 && gap > most+1e-12 {
			neediest, most = a, gap
		}
	}
	return neediest
}

// draw returns a whole number below n, each as likely as the next to within n/2⁶⁴.
func (s *seat) draw(n int) int {
	k, _ := bits.Mul64(s.random.Uint64(), uint64(n))
	return int(k)
}
