package analyse

import (
	"slices"

	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/design/dist"
	"github.com/deltasim/deltasim/estimators/irt"
)

// scoring is one pass over the likelihood of a form at an occasion, which
// serves every estimator and prior that any method wants.
type scoring struct {
	form     *Need[*form]
	occasion int
	scorers  []irt.Scorer
	scores   *[]irt.Scores
}

// A score is one method's share of a scoring.
type score struct {
	pass  *Need[*scoring]
	index int
}

func wantScore(b *Binding, f *Need[*form], occasion int, scorer irt.Scorer) score {
	type key struct {
		form     *Need[*form]
		occasion int
	}
	pass := Share(b, key{f, occasion}, func() *scoring {
		return &scoring{form: f, occasion: occasion, scores: Scratch[[]irt.Scores](b)}
	})
	if !slices.Contains(pass.Work.scorers, scorer) {
		pass.Work.scorers = append(pass.Work.scorers, scorer)
	}
	return score{pass, slices.Index(pass.Work.scorers, scorer)}
}

func (s *scoring) Compute(in *Input) error {
	f, err := s.form.Get(in)
	if err != nil {
		return err
	}
	for len(*s.scores) < len(s.scorers) {
		*s.scores = append(*s.scores, irt.Scores{})
	}
	f.batch.Score((*s.scores)[:len(s.scorers)], f.responses[s.occasion], s.scorers)
	return nil
}

func (s score) get(in *Input) (irt.Scores, error) {
	pass, err := s.pass.Get(in)
	if err != nil {
		return irt.Scores{}, err
	}
	return (*pass.scores)[s.index], nil
}

// newScorer leaves out a prior that the estimator doesn't use, so that methods
// that differ only in it share their scores.
func newScorer(estimator, priorKey string, prior dist.Distribution) (irt.Scorer, error) {
	s := irt.Scorer{Estimator: irt.Estimator(estimator)}
	if s.Estimator == irt.WML || s.Estimator == irt.ML {
		return s, nil
	}
	if s.Prior = prior; !dist.Continuous(prior) {
		return s, design.Invalid(priorKey, "a prior must be a continuous distribution, such as normal(0, 1)")
	}
	if err := s.Validate(); err != nil {
		return s, design.Invalid(priorKey, "%w", err)
	}
	return s, nil
}
