package irt

import (
	"math"
	"slices"

	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// Scores holds an estimate of θ and its standard error for each person.
type Scores struct{ Theta, SE []float64 }

// A Batch scores many people. The zero value is ready; use one per goroutine.
//
// A score depends only on the items, the scorer and the pattern, to the last
// bit: not on other people, other scorers or earlier calls.
type Batch struct {
	// Exact asks for the float64 results of Bank.Score. Otherwise they come from
	// the vector kernel, and are within 0.001 of those.
	Exact bool

	bank   Bank
	shape  shape
	home   grid
	coding coding

	// What is known of these items. New items reuse the memory.
	plans  []*plan
	tables []*table
	priors map[Prior]*density

	active   []*plan // the plan of each scorer in this call
	distinct []*plan
	patterns patterns
	pass     pass
	block    block
	sums     momentSpace
	extra    []float64
}

// A plan is how one scorer treats the current items.
type plan struct {
	exact
	prepared bool
	table    *table // nil if the kernel can't serve
	local    bool   // whether a span of the table can settle a score
	mode     modePlan
	mean     meanPlan
	results  [][2]float64 // θ and its error, for each person in patterns.who; the last is spare
}

// maxPlans bounds memory when the items stay and the priors keep changing.
const maxPlans = 32

// grow lengthens a list of workspaces by one, reusing an old one if it can.
func grow[T any](list *[]*T) *T {
	*list = buffer.Resize(*list, len(*list)+1)
	last := &(*list)[len(*list)-1]
	if *last == nil {
		*last = new(T)
	}
	return *last
}

// SetItems sets the items to score with. It copies b, and keeps its tables if
// the parameters are the same as before.
func (s *Batch) SetItems(b Bank) {
	if b.Equal(s.bank) {
		return
	}
	s.bank = b.Copy(s.bank)
	s.shape = newShape(b)
	s.home = s.shape.home()
	s.coding.set(b)
	s.plans, s.tables = s.plans[:0], s.tables[:0]
}

// SumScoreMoments is [Bank.SumScoreMoments] for the batch's items.
func (s *Batch) SumScoreMoments(population Prior) (mean, sd, alpha float64) {
	return s.sums.moments(s.bank, s.shape, s.density(population))
}

func (s *Batch) density(p Prior) *density {
	if d := s.priors[p]; d != nil && d.stale(p) {
		delete(s.priors, p)
	}
	return remember(&s.priors, p, func() *density { return newDensity(p) })
}

// Score sets out[i] to everyone's scores by scorers[i], resizing its slices. The
// responses have a column for each item.
func (s *Batch) Score(out []Scores, r Responses, scorers []Scorer) {
	s.score(out, r.people(), scorers, func(from, to int) { s.patterns.read(r, from, to, &s.coding) })
}

// score takes n people a chunk at a time, which read puts into s.patterns.
func (s *Batch) score(out []Scores, n int, scorers []Scorer, read func(from, to int)) {
	if n > 0 {
		s.choosePlans(scorers)
	}
	for i := range scorers {
		out[i] = Scores{buffer.Resize(out[i].Theta, n), buffer.Resize(out[i].SE, n)}
	}
	for from := 0; from < n; from += chunk {
		to := min(from+chunk, n)
		read(from, to)
		s.scorePatterns()
		for i, p := range s.active {
			vec.Expand(out[i].Theta[from:to], out[i].SE[from:to], p.results, s.patterns.index)
		}
	}
}

func (s *Batch) choosePlans(scorers []Scorer) {
	if len(s.plans) > maxPlans+len(scorers) {
		s.plans, s.tables = s.plans[:0], s.tables[:0]
	}
	s.active, s.distinct = s.active[:0], s.distinct[:0]
	for _, scorer := range scorers {
		p := s.plan(scorer.resolve(s.bank))
		if !s.Exact && !p.prepared {
			s.prepare(p)
		}
		if s.active = append(s.active, p); !slices.Contains(s.distinct, p) {
			s.distinct = append(s.distinct, p)
		}
	}
}

func (s *Batch) plan(scorer Scorer) *plan {
	for _, p := range s.plans {
		if p.Scorer == scorer && !p.density.stale(scorer.Prior) {
			return p
		}
	}
	p := grow(&s.plans)
	p.exact = exact{bank: s.bank, Scorer: scorer, density: s.density(scorer.Prior), at: p.at}
	p.prepared, p.table = false, nil
	return p
}

// prepare sets a plan up for the kernel, if the kernel can serve it.
func (s *Batch) prepare(p *plan) {
	p.prepared = true
	switch {
	case p.modal():
		s.prepareMode(p)
	case p.Estimator == EAP:
		s.prepareMean(p)
	}
}

// table returns the table on these nodes, or nil if it would be too large.
func (s *Batch) table(l grid, extra []float64) *table {
	if n := l.n + len(extra); n > maxLattice || n*len(s.coding.groups)*s.coding.maxCodes > maxTable {
		return nil
	}
	for _, t := range s.tables {
		if t.grid == l && slices.Equal(t.extra, extra) {
			return t
		}
	}
	t := grow(&s.tables)
	t.build(s.bank, &s.coding, l, extra)
	return t
}

// scoreSums looks up each pattern's sum score.
func (s *Batch) scoreSums(p *plan) {
	var table []SumScore
	for person, sum := range s.patterns.sums() {
		if math.IsNaN(sum) {
			p.results[person] = [2]float64{sum, sum}
			continue
		}
		if table == nil {
			table = p.sumTable()
		}
		row := &table[int(sum)]
		p.results[person] = [2]float64{row.Theta, row.SE}
	}
}

// scorePatterns fills each plan's results for the chunk in hand.
func (s *Batch) scorePatterns() {
	for _, p := range s.distinct {
		p.results = buffer.Resize(p.results, len(s.patterns.index)+1)
		if p.Estimator == EAPSum {
			s.scoreSums(p)
		} else if s.Exact || p.table == nil {
			for _, person := range s.patterns.who {
				p.results[person][0], p.results[person][1] = p.score(s.patterns.get(person))
			}
		}
	}
	if s.Exact {
		return
	}
	for _, t := range s.tables {
		s.scoreTable(t)
	}
	if !s.patterns.missing {
		return
	}
	for _, person := range s.patterns.who {
		if s.patterns.blank(person) {
			for _, p := range s.distinct {
				p.results[person] = [2]float64{math.NaN(), math.NaN()}
			}
		}
	}
}
