package analyse

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/design/dist"
)

var irtChangeKind = Kind{
	Name: "irt-change", Version: 1, New: func() Settings { return new(IRTChange) },
	Doc: "Reliable change in θ, by item response theory.",
}

// IRTChange is the settings of the method "irt-change", which scores two
// occasions and judges the difference by a Rule. A separate prior for the second
// occasion is the proposal of Chalmers & Campbell (2025).
type IRTChange struct {
	Estimation
	PostPrior design.Or[dist.Distribution] `oneof:"estimate histogram" default:"=prior" doc:"The prior of θ at the second occasion."`
	Rule
	Practice float64 `default:"0" doc:"The points that practice alone adds to the mean sum score, in the population of prior. The retest is scored with items that are that much easier."`
	Occasions
	Items Items `doc:"The items used, and their parameters."`
}

type irtChange struct {
	*rule
	settings  *IRTChange
	form      *Need[*form]
	practice  *Need[*practice]
	pre, post score
	baseline  *Need[*latent] // for a reader, where only the retest's prior is estimated
}

// Bind implements Settings.
func (s *IRTChange) Bind(b *Binding) (Method, error) {
	m := &irtChange{settings: s}
	p, err := s.Occasions.bind(b.Schema.Occasions)
	if err != nil {
		return nil, err
	}
	var errs [6]error
	errs[5] = cmp.Or(s.checkPrior("prior", s.Prior), s.checkPrior("post_prior", s.PostPrior))
	m.form, errs[0] = s.Items.bindAt(b, p, true)
	m.rule, errs[1] = s.Rule.bind(b, m.form, p)
	var pre, post sitter = occasion{m.form, p.pre}, occasion{m.form, p.post}
	if s.Practice != 0 && s.Items.frees() {
		errs[2] = design.Invalid("practice", "freed items already allow for practice, so it would be corrected twice; keep one or the other")
	} else if s.Practice != 0 {
		m.practice, errs[2] = wantPractice(b, pre, post, s.Practice, s.Prior)
		post = practised{m.practice}
	}
	m.pre, errs[3] = s.want(b, pre, "prior", s.Prior)
	if errs[3] == nil {
		m.post, errs[4] = s.want(b, post, "post_prior", s.PostPrior)
	}
	if b.Detailed && m.pre.estimated == nil && m.post.estimated != nil {
		m.baseline = wantLatent(b, pre, false)
	}
	return m, errors.Join(errs[:]...)
}

func (m *irtChange) Estimands() []*data.Estimand { return []*data.Estimand{&m.change} }

func (m *irtChange) Analyse(in *Input, out *data.Result) error {
	pre, preErr := m.pre.get(in, out)
	post, postErr := m.post.get(in, out)
	if err := cmp.Or(preErr, postErr); err != nil {
		return err
	}
	m.form.Work.warn(out)
	e := m.judge(out, pre, post)
	if !m.detailed {
		return nil
	}
	m.pre.describe(in, out, e, "pre_", m.scale())
	m.post.describe(in, out, e, "post_", m.scale())
	if m.practice != nil {
		e.Detail("practice", m.scale().SD*m.practice.Work.shift)
	}
	m.form.Work.describe(out)
	if m.baseline != nil {
		m.checkBaseline(in, out, e.Units)
	}
	return nil
}

// checkBaseline warns when the baseline's prior is far from its people. Their two
// scores then shrink toward different means, which looks like a change.
func (m *irtChange) checkBaseline(in *Input, out *data.Result, people int) {
	baseline, err := m.baseline.Get(in)
	if err != nil {
		return
	}
	mean, sd, prior := baseline.prior.Mean(), baseline.prior.StdDev(), m.pre.Prior.Mean()
	if math.Abs(mean-prior) > sd*max(0.2, 3/math.Sqrt(float64(people))) {
		out.Warn(fmt.Sprintf("the mean θ at baseline is %.2f, and its prior's is %.2f; with only the retest's prior estimated, the gap will pass for change, so add `prior: estimate`", mean, prior))
	}
}

// BySumScores implements SumScorer.
func (m *irtChange) BySumScores() error {
	if m.practice != nil && m.practice.Work.estimated != nil {
		return errEstimatedPrior
	}
	return cmp.Or(m.pre.bySumScores(), m.post.bySumScores(), m.form.Work.bySumScores())
}

// Test implements Tester.
func (s *IRTChange) Test(bool) *Items { return &s.Items }
