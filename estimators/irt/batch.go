package irt

import "slices"

// Scores holds an estimate of θ and its standard error for each person.
type Scores struct{ Theta, SE []float64 }

// A Batch scores many people. The zero value is ready; use one per goroutine.
type Batch struct {
	// Exact asks for the float64 results of Bank.Score.
	Exact bool

	bank   Bank
	exacts map[Scorer]*exact
}

// SetItems sets the items to score with. It copies b.
func (s *Batch) SetItems(b Bank) {
	if slices.EqualFunc(b, s.bank, func(x, y Item) bool {
		return x.Model == y.Model && x.Slope == y.Slope && x.Guessing == y.Guessing && slices.Equal(x.Thresholds, y.Thresholds)
	}) {
		return
	}
	s.bank = slices.Clone(b)
	for j := range b {
		s.bank[j].Thresholds = slices.Clone(b[j].Thresholds)
	}
	s.exacts = map[Scorer]*exact{}
}

// Score sets out[i] to everyone's scores by scorers[i], resizing its slices.
func (s *Batch) Score(out []Scores, r Responses, scorers []Scorer) {
	pattern := make([]uint8, len(r))
	for i, scorer := range scorers {
		scorer = scorer.resolve(s.bank)
		if s.exacts[scorer] == nil {
			s.exacts[scorer] = &exact{bank: s.bank, Scorer: scorer}
		}
		e, o := s.exacts[scorer], &out[i]
		o.Theta, o.SE = resize(o.Theta, r.people()), resize(o.SE, r.people())
		for p := range o.Theta {
			for j := range r {
				pattern[j] = r[j][p]
			}
			o.Theta[p], o.SE[p] = e.score(pattern)
		}
	}
}

// SumScoreMoments is Bank.SumScoreMoments for the batch's items.
func (s *Batch) SumScoreMoments(population Prior) (mean, sd, alpha float64) {
	return s.bank.SumScoreMoments(population)
}
