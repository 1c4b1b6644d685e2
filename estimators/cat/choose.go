package cat

import (
	"math"
	"math/bits"
)

// bayesian reports whether selection needs the posterior.
func (t *Test) bayesian() bool {
	return t.Selection == PosteriorWeighted || t.Selection == PosteriorVariance
}

// rank sets each item's merit: the higher, the sooner it is given.
func (e *Examiner) rank(merit []float64, s *seat) {
	switch e.test.Selection {
	case Random:
	case PosteriorWeighted:
		e.posterior.weighInformation(merit, s.posterior)
	case PosteriorVariance:
		e.posterior.explainedVariance(merit, s.posterior)
	default:
		e.curves.information(merit, s.theta)
	}
}

// choose returns a person's next item. Some item must be open.
func (e *Examiner) choose(s *seat, step int) int {
	t := e.test
	if step <= len(t.First) && s.open[t.First[step-1]] != 0 {
		return t.First[step-1]
	}
	open, left := s.open, s.left
	if len(t.Content) > 0 {
		a := s.neediest(t.Content, step)
		clear(e.eligible)
		for _, j := range t.Content[a].Items {
			e.eligible[j] = s.open[j]
		}
		open, left = e.eligible, s.areas[a].left
	}
	if t.Selection == Random || t.Randomesque >= left {
		return nth(open, s.draw(left))
	}
	merit, place := e.opening, 0
	if step > 1 {
		merit = e.merit
		e.rank(merit, s)
	}
	if t.Randomesque > 1 {
		place = s.draw(t.Randomesque)
	}
	return ranked(merit, open, place)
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

// nth returns the open item that has n open ones before it.
func nth(open []int8, n int) int {
	j := 0
	for ; ; j++ {
		if n += int(open[j]); n < 0 {
			return j
		}
	}
}

// ranked returns the open item in the given place by merit, 0 being the best.
//
// Positive floats order as their bits do. With the item's number in place of
// the lowest bits, one integer maximum finds the item, breaks ties, and has no
// branch to mispredict.
func ranked(merit []float64, open []int8, place int) int {
	merit = merit[:len(open)]
	bar := int64(math.MaxInt64)
	for range place + 1 {
		var best int64
		for j, mask := range open {
			key := (max(int64(math.Float64bits(merit[j])), 0) | MaxBank) - int64(j)
			best = max(best, key&int64(mask)&((key-bar)>>63))
		}
		bar = best
	}
	return int(MaxBank - bar&MaxBank)
}
