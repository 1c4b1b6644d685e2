package analyse

import (
	"cmp"
	"errors"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design/dist"
	"github.com/deltasim/deltasim/internal/vec"
)

var irtChangeKind = Kind{
	Name: "irt-change", Version: 1, New: func() Settings { return new(IRTChange) },
	Doc: "Reliable change in θ, by item response theory.",
}

// IRTChange is the settings of the method "irt-change" (Jabrayilov, Emons &
// Sijtsma, 2016), which flags a person when
//
//	|θ̂post − θ̂pre| / √(SE²pre + SE²post)
//
// exceeds the normal 1 − α/2 quantile. A separate prior for the second
// occasion is the proposal of Chalmers & Campbell (2025).
type IRTChange struct {
	Estimator string            `oneof:"eap wml" default:"eap" doc:"How θ is estimated."`
	Prior     dist.Distribution `default:"normal(0, 1)" doc:"The prior of θ at the first occasion, where the estimator has one."`
	PostPrior dist.Distribution `default:"=prior" doc:"The prior of θ at the second occasion."`
	Alpha     float64           `default:"0.05" range:"(0, 1)" doc:"The two-sided level of the test."`
	Items     Items             `doc:"The items used, and their parameters."`
}

// tested is the parts of an estimate with a two-sided test.
const tested = data.HasEstimate | data.HasSE | data.HasInterval | data.HasDecision | data.HasDirection

type irtChange struct {
	change    data.Estimand
	pre, post score
	critical  float64
	detailed  bool
}

// Bind implements Settings.
func (s *IRTChange) Bind(b *Binding) (Method, error) {
	form, formErr := s.Items.bind(b, 2, true)
	pre, preErr := newScorer(s.Estimator, "prior", s.Prior)
	post, postErr := newScorer(s.Estimator, "post_prior", s.PostPrior)
	if err := errors.Join(formErr, cmp.Or(preErr, postErr)); err != nil {
		return nil, err
	}
	return &irtChange{
		change:   data.Estimand{Name: "change", Parts: tested | data.OnScale},
		pre:      wantScore(b, form, 0, pre),
		post:     wantScore(b, form, 1, post),
		critical: -distuv.UnitNormal.Quantile(s.Alpha / 2),
		detailed: b.Detailed,
	}, nil
}

func (m *irtChange) Estimands() []*data.Estimand { return []*data.Estimand{&m.change} }

func (m *irtChange) Analyse(in *Input, out *data.Result) error {
	pre, preErr := m.pre.get(in)
	post, postErr := m.post.get(in)
	if err := cmp.Or(preErr, postErr); err != nil {
		return err
	}
	e := out.Add(&m.change, len(pre.Theta))
	e.Critical = m.critical
	vec.Difference(e.Estimate, e.SE, pre.Theta, pre.SE, post.Theta, post.SE)
	vec.Decide(e.Decision, e.Estimate, e.SE, 0, 0, m.critical, m.critical)
	if m.detailed {
		e.Detail("pre", pre.Theta...)
		e.Detail("pre_se", pre.SE...)
		e.Detail("post", post.Theta...)
		e.Detail("post_se", post.SE...)
	}
	return nil
}

// Test implements Tester.
func (s *IRTChange) Test(bool) *Items { return &s.Items }
