package analyse

import (
	"errors"
	"fmt"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/estimators/means"
)

var anovaKind = Kind{
	Name: "anova", Version: 1, New: func() Settings { return new(ANOVA) },
	Doc: "One-way tests that groups have the same mean: F, Welch's and Brown and Forsythe's.",
}

// ANOVA is the settings of the method "anova". Its estimand, difference, has a
// decision and no estimate. The true value is the largest mean minus the
// smallest, of which only one thing matters: whether it is 0.
type ANOVA struct {
	Formula string  `required:"true" doc:"The response and the groups, as in y ~ group. Each value of a numeric variable is a group."`
	Test    string  `oneof:"f welch brown-forsythe" default:"f" doc:"The F test, which assumes equal variances, or one of two that don't."`
	Alpha   float64 `default:"0.05" range:"(0, 1)" doc:"The level of the test."`
}

var oneWayTests = map[string]func([]means.Sample) (means.F, error){
	"f": means.OneWay, "welch": means.WelchOneWay, "brown-forsythe": means.BrownForsythe,
}

type anova struct {
	difference data.Estimand
	groups     *Need[*groupMeans]
	test       func([]means.Sample) (means.F, error)
	alpha      float64
	detailed   bool
}

// Bind implements Settings.
func (s *ANOVA) Bind(b *Binding) (Method, error) {
	groups, err := bindGroupMeans(b, s.Formula)
	if err != nil {
		return nil, err
	}
	if !groups.Work.grouped() {
		return nil, design.Invalid("formula", "anova needs a grouping variable, as in y ~ group")
	}
	return &anova{data.Estimand{Name: "difference", Parts: data.HasDecision}, groups, oneWayTests[s.Test], s.Alpha, b.Detailed}, nil
}

func (m *anova) Estimands() []*data.Estimand { return []*data.Estimand{&m.difference} }

func (m *anova) Analyse(in *Input, out *data.Result) error {
	g, err := m.groups.Get(in)
	if err != nil {
		return err
	}
	out.Warnings = append(out.Warnings, g.notes.Warnings...)
	f, err := m.test(g.samples)
	if errors.Is(err, means.ErrTooFew) {
		return fmt.Errorf("each value of %s is a group, and one has %w", g.Variables[1].Name, err)
	} else if err != nil {
		return err
	}
	e, p := out.Add(&m.difference, 1), f.P()
	if e.Decision[0] = data.None; p < m.alpha {
		e.Decision[0] = data.Flagged
	}
	e.SetP()
	e.P[0] = p
	if e.Statistic = append(e.Statistic, f.Statistic); m.detailed {
		e.Detail("df1", f.DF1)
		e.Detail("df2", f.DF2)
		e.Detail("p", p)
		out.Exhibits = append(out.Exhibits, g.exhibit())
	}
	return nil
}
