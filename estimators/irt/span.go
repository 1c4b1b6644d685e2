package irt

import (
	"math"
	"math/bits"
	"slices"

	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// A span is a table's nodes from to to−1. A posterior covers few nodes, and the
// sum score says roughly which, so each pattern is first tried on a span chosen
// by its sum. The choice affects only speed: a score is accepted only if the
// span's ends show that nothing lies beyond, which takes a concave likelihood.
type span struct{ from, to int }

const (
	spanNodes = 3    // patterns expected to peak within so many nodes share a span
	spanFall  = 15   // a span ends where l is expected to have fallen by this much
	spanShare = 0.55 // a longer span, as a share of the table, saves too little
)

// chooseSpans sets the table's spans, of which the first is the whole.
func (t *table) chooseSpans(b Bank) {
	t.spans, t.spanOf = append(t.spans[:0], span{0, t.n + len(t.extra)}), t.spanOf[:0]
	if slices.ContainsFunc(b, func(it Item) bool { return it.Guessing > 0 || it.Slope < 0 }) {
		return
	}
	top := b.topScore()
	extra, longest := 0, spanShare*float64(t.n)
	if t.interpolated() {
		extra = margin
	}
	if t.sum.n == 0 { // a rule has several nodes to each of the table's, so any span pays
		longest = float64(t.n)
	}
	for q := 0; len(t.spanOf) <= top; q = min(q+spanNodes, t.n-1) {
		highest := top
		if q < t.n-1 {
			highest = min(top, int(t.expected[min(q+spanNodes/2, t.n-1)]+t.expected[min(q+(spanNodes+1)/2, t.n-1)])/2)
		}
		if highest < len(t.spanOf) {
			continue
		}
		from := max(0, min(t.fall(q, -1)-extra, q-margin-1)-spanNodes/2)
		to := min(t.n, max(t.fall(q, 1)+extra, q+margin+1)+spanNodes/2+1)
		choice := 0
		if float64(to-from) <= longest {
			choice, t.spans = len(t.spans), append(t.spans, span{from, to})
		}
		for len(t.spanOf) <= highest {
			t.spanOf = append(t.spanOf, uint16(choice))
		}
	}
}

// fall returns the node, in a direction from q, by which a log-likelihood with
// its peak at q is expected to have fallen by spanFall.
func (t *table) fall(q, direction int) int {
	slope, fallen := t.testInfo[q]/2, float32(0)
	for goal := float32(spanFall / (t.step * t.step)); fallen < goal && q+direction >= 0 && q+direction < t.n; {
		q += direction
		fallen, slope = fallen+slope, slope+t.testInfo[q]
	}
	return q
}

// A pass is the scratch for taking a chunk's patterns through one table.
type pass struct {
	local, other []*plan
	people       [][]uint16 // by span
	again        []uint16   // whom a span didn't settle
}

// scoreTable serves the plans that use this table.
func (s *Batch) scoreTable(t *table) {
	w := &s.pass
	w.local, w.other, w.again = w.local[:0], w.other[:0], w.again[:0]
	for _, p := range s.distinct {
		switch {
		case p.table != t:
		case p.local && len(t.spans) > 1:
			w.local = append(w.local, p)
		default:
			w.other = append(w.other, p)
		}
	}
	s.scoreSpan(t, 0, w.other, s.patterns.who, false)
	if len(w.local) == 0 {
		return
	}
	w.people = buffer.Resize(w.people, len(t.spans))
	sortBySpan(w.people, s.patterns.who, s.patterns.sums(), t.spanOf)
	for i, people := range w.people {
		s.scoreSpan(t, i, w.local, people, false)
	}
	s.scoreSpan(t, 0, w.local, w.again, true)
}

// sortBySpan lists the people of each span. One whose sum is NaN gets the whole.
func sortBySpan(people [][]uint16, who []uint16, sums []float64, spanOf []uint16) {
	for i := range people {
		people[i] = people[i][:0]
	}
	for _, person := range who {
		list := &people[0]
		if sum := sums[person]; sum >= 0 {
			list = &people[spanOf[int(sum)]]
		}
		*list = append(*list, person)
	}
}

// A block is the kernel's scratch, for vec.Block patterns on one span.
type block struct {
	span
	whole bool // the span is the whole table, so the kernel's last word
	again bool // keep the scores that a shorter span settled
	width int  // of a row, which covers the span with whole registers

	who       [vec.Block]uint16
	n         int    // how many of them count
	unsettled uint64 // a bit for each

	rows     []float32    // log-likelihoods, by pattern and then node of the span
	byNode   []vec.Values // the same, by node of the table
	scratch  []vec.Values
	sharing  bool // whether scratch holds the likelihoods that priors share
	estimate []vec.Values
	modeSpace
}

func (s *Batch) scoreSpan(t *table, i int, plans []*plan, people []uint16, again bool) {
	b, sp := &s.block, t.spans[i]
	b.span, b.whole, b.again, b.width = sp, i == 0, again, vec.Padded(sp.to)-sp.from&^(vec.Lanes-1)
	b.byNode, b.estimate = buffer.Resize(b.byNode, t.stride+vec.Lanes), buffer.Resize(b.estimate, 2)
	for ; len(people) > 0 && len(plans) > 0; people = people[b.n:] {
		b.n, b.unsettled, b.sharing = copy(b.who[:], people), 0, false
		for lane := b.n; lane < vec.Block; lane++ {
			b.who[lane] = b.who[0]
		}
		b.rows = s.sumRows(b.rows, t, t.logP)
		b.transpose(b.byNode[b.from:], b.rows)
		for _, p := range plans {
			if p.Estimator != EAP {
				s.scoreModes(p)
			} else {
				s.scoreMeans(p)
			}
		}
		for ; b.unsettled != 0; b.unsettled &= b.unsettled - 1 {
			s.pass.again = append(s.pass.again, b.who[bits.TrailingZeros64(b.unsettled)])
		}
	}
}

// sumRows returns a row for each pattern of the block, from t.logP or t.info.
func (s *Batch) sumRows(dst []float32, t *table, groups []float32) []float32 {
	b := &s.block
	dst = buffer.Resize(dst, vec.Block*b.width+2*vec.Lanes) // a window may overhang the last row
	groups = groups[b.from&^(vec.Lanes-1):]
	if s.patterns.sheets == nil {
		vec.SumRows(dst, groups, b.width, t.pitch(), t.groupSize, s.patterns.codes, s.patterns.stride, &b.who)
		return dst
	}
	for lane, person := range b.who { // the rows left out are zeros, so the bits are the same
		vec.SumListed(dst[lane*b.width:][:b.width], groups, s.patterns.sheets[person].rows, t.pitch())
	}
	return dst
}

func (b *block) transpose(dst []vec.Values, rows []float32) []vec.Values {
	n := b.to - b.from
	vec.Window(dst[:(n+3)&^3], rows[b.from%vec.Lanes:], b.width, &noStarts)
	return dst[:n]
}

var noStarts [vec.Block]int32

// keep stores the block's estimates, which are offsets from origin. A lane with
// no error is unsettled; on the whole table, redo settles it in float64.
func (b *block) keep(p *plan, origin float64, redo func(lane int) (theta, se float64)) {
	theta, se, who := &b.estimate[0], &b.estimate[1], b.who
	if b.again {
		for lane, person := range who {
			if !math.IsNaN(p.results[person][1]) {
				who[lane], se[lane] = uint16(len(p.results)-1), 0
			}
		}
	}
	unsettled := vec.Scatter(p.results, &who, theta, se, origin) & (1<<b.n - 1)
	if !b.whole {
		b.unsettled |= unsettled
		return
	}
	for ; unsettled != 0; unsettled &= unsettled - 1 {
		lane := bits.TrailingZeros64(unsettled)
		r := &p.results[who[lane]]
		r[0], r[1] = redo(lane)
	}
}
