package analyse

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/estimators/means"
	"github.com/deltasim/deltasim/internal/suggest"
)

var tTestKind = Kind{
	Name: "t-test", Version: 1, New: func() Settings { return new(TTest) },
	Doc: "Student's, Welch's, the paired and the one-sample t test.",
}

// TTest is the settings of the method "t-test". Its estimand is difference,
// the second group minus the first, or mean for one sample.
type TTest struct {
	Formula        string  `required:"true" doc:"y ~ group for two groups, Pair(first, second) ~ 1 for paired columns, or y ~ 1 for one sample."`
	EqualVariances bool    `doc:"For independent groups, Student's test instead of Welch's."`
	Paired         bool    `doc:"Whether the two groups' rows are paired by id."`
	ID             string  `default:"id" doc:"The column that the two rows of a pair share."`
	Mu             float64 `default:"0" doc:"The difference, or the mean, under the null hypothesis."`
	Alternative    string  `oneof:"two-sided less greater" default:"two-sided" doc:"Whether the second group minus the first is to be shown other than mu, less, or greater."`
	Alpha          float64 `default:"0.05" range:"(0, 1)" doc:"The level of the test, and 1 − that of the interval."`
}

// unpair rewrites Pair(first, second) ~ 1 as the mean of a difference, and leaves
// any other formula as it is.
func unpair(formula string) string {
	response, right, _ := strings.Cut(formula, "~")
	inside, opened := strings.CutPrefix(strings.TrimSpace(response), "Pair(")
	inside, closed := strings.CutSuffix(inside, ")")
	sides := strings.Split(inside, ",")
	if !opened || !closed || len(sides) != 2 || slices.Contains(sides, "") || strings.TrimSpace(right) != "1" {
		return formula
	}
	return fmt.Sprintf("(%s) - (%s) ~ 1", sides[1], sides[0])
}

type tTest struct {
	tReporter
	target *data.Estimand
	groups *Need[*groupMeans]
	test   func(first, second means.Sample) (means.T, error)

	id    int // the column that pairs rows, or -1
	pair  map[float64]int
	sides [2][]float64
}

// Bind implements Settings.
func (s *TTest) Bind(b *Binding) (Method, error) {
	m := &tTest{tReporter: newTReporter(b, s.Alpha), test: means.Welch, id: -1}
	m.null, m.alternative = s.Mu, map[string]means.Alternative{"less": means.Less, "greater": means.Greater}[s.Alternative]
	if s.EqualVariances {
		m.test = means.Student
	}
	text := unpair(s.Formula)
	var err error
	if m.groups, err = bindGroupMeans(b, text); err != nil {
		return nil, err
	}
	m.target = m.estimand("difference")
	switch g, names := m.groups.Work, b.Schema.Columns.Names(); {
	case !g.grouped():
		if text == s.Formula && !s.Paired {
			m.target.Name = "mean"
		}
	case len(g.columns[1].Levels) > 2:
		return nil, design.Invalid("formula", "%w", notTwoGroups(g.Variables[1].Name, len(g.columns[1].Levels)))
	case s.Paired:
		if m.id = slices.Index(names, s.ID); m.id < 0 {
			return nil, design.Invalid("id", "a paired test needs id, the column that the two rows of a pair share, and there is no column %q; %s", s.ID, suggest.Instead(s.ID, names))
		}
	case s.ID != "id" && !slices.Contains(names, s.ID):
		return nil, design.Invalid("id", "%w", design.Unknown("column", s.ID, names))
	}
	return m, nil
}

func notTwoGroups(name string, groups int) error {
	return fmt.Errorf("a t test compares two groups, but %s has %d; for more, use anova or regression", name, groups)
}

func (m *tTest) Estimands() []*data.Estimand { return []*data.Estimand{m.target} }

func (m *tTest) Analyse(in *Input, out *data.Result) error {
	g, err := m.groups.Get(in)
	if err != nil {
		return err
	}
	out.Warnings = append(out.Warnings, g.notes.Warnings...)
	var t means.T
	if !g.grouped() {
		if t, err = means.OneSample(g.samples[0]); err == nil {
			m.add(out, m.target, t)
		}
		return err
	}

	var two [2]int
	found := 0
	for i, s := range g.samples {
		if s.N > 0 {
			two[min(found, 1)] = i
			found++
		}
	}
	switch {
	case found < 2:
		err = means.ErrOneGroup
	case found > 2:
		err = notTwoGroups(g.Variables[1].Name, found)
	case m.id >= 0:
		t, err = m.paired(g, two, &in.Table[m.id])
	default:
		t, err = m.test(g.samples[two[0]], g.samples[two[1]])
	}
	if err != nil {
		return err
	}
	if e := m.add(out, m.target, t); m.detailed {
		e.Details = append(e.Details, data.Word("contrast", g.label(two[1])+" - "+g.label(two[0])))
		out.Exhibits = append(out.Exhibits, g.exhibit())
	}
	return nil
}

// paired matches the two groups' rows by id, and tests the complete pairs.
func (m *tTest) paired(g *groupMeans, two [2]int, id *data.Column) (means.T, error) {
	if clear(m.pair); m.pair == nil {
		m.pair = map[float64]int{}
	}
	m.sides[0], m.sides[1] = m.sides[0][:0], m.sides[1][:0]
	for row, y := range g.columns[0].Values {
		key := id.Values[row]
		if math.IsNaN(y) || math.IsNaN(key) || math.IsNaN(g.codes[row]) {
			continue
		}
		side := slices.Index(two[:], int(g.codes[row]))
		i, known := m.pair[key]
		if !known {
			i, m.pair[key] = len(m.sides[0]), len(m.sides[0])
			m.sides[0], m.sides[1] = append(m.sides[0], math.NaN()), append(m.sides[1], math.NaN())
		}
		if !math.IsNaN(m.sides[side][i]) {
			return means.T{}, fmt.Errorf("%s %s has several rows where %s is %s, and a pair has one of each", id.Name, id.Cell(row), g.Variables[1].Name, g.label(two[side]))
		}
		m.sides[side][i] = y
	}
	return means.Paired(m.sides[0], m.sides[1])
}
