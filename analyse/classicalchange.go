package analyse

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/design/dist"
	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/vec"
)

var classicalChangeKind = Kind{
	Name: "classical-change", Version: 1, New: func() Settings { return new(ClassicalChange) },
	Doc: "Reliable change in the sum score, by classical test theory.",
}

// ClassicalChange is the settings of the method "classical-change" (Jacobson &
// Truax, 1991), which flags a person when the change in their sum score, over
//
//	SE = √2 · SD · √(1 − reliability),
//
// exceeds the normal 1 − α/2 quantile.
type ClassicalChange struct {
	Population dist.Distribution `required:"true" doc:"The distribution of θ in which the SD and Cronbach's alpha of the sum score are computed, exactly."`
	Alpha      float64           `default:"0.05" range:"(0, 1)" doc:"The two-sided level of the test."`
	Items      Items             `doc:"The items used, and their parameters."`
}

type classicalChange struct {
	change     data.Estimand
	form       *Need[*form]
	population dist.Distribution
	critical   float64
	sums       *[2][]float64
}

// Bind implements Settings.
func (s *ClassicalChange) Bind(b *Binding) (Method, error) {
	form, err := s.Items.bind(b, 2, true)
	if err == nil && len(form.Work.columns) < 2 {
		err = design.Invalid("population", "Cronbach's alpha needs at least two items")
	}
	if !dist.Continuous(s.Population) {
		err = errors.Join(err, design.Invalid("population", "a population must be a continuous distribution, such as normal(0, 1)"))
	}
	return &classicalChange{
		change: data.Estimand{Name: "change", Parts: tested}, form: form, population: s.Population,
		critical: -distuv.UnitNormal.Quantile(s.Alpha / 2), sums: Scratch[[2][]float64](b),
	}, err
}

func (m *classicalChange) Estimands() []*data.Estimand { return []*data.Estimand{&m.change} }

func (m *classicalChange) Analyse(in *Input, out *data.Result) error {
	f, err := m.form.Get(in)
	if err != nil {
		return err
	}
	_, sd, reliability := f.batch.SumScoreMoments(m.population)
	se := sd * math.Sqrt(2*(1-reliability))
	if !(se > 0) {
		return fmt.Errorf("the sum score has SD %.3g and reliability %.3g, which give no standard error", sd, reliability)
	}
	n := len(f.responses[0][0])
	for t := range m.sums {
		m.sums[t] = data.Resize(m.sums[t], n)
		irt.SumScores(m.sums[t], f.responses[t])
	}
	e := out.Add(&m.change, n)
	e.Critical = m.critical
	floats.SubTo(e.Estimate, m.sums[1], m.sums[0])
	for i := range e.SE {
		e.SE[i] = se
	}
	vec.Decide(e.Decision, e.Estimate, e.SE, 0, 0, m.critical, m.critical)
	return nil
}

// Test implements Tester.
func (s *ClassicalChange) Test(bool) *Items { return &s.Items }
