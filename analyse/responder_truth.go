package analyse

import (
	"math"
	"slices"
	"strings"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/estimators/responder"
)

// trueResponders is what the criterion would say of a simulated cohort with no
// measurement error and no missing visit. Its threshold comes from the cohort's
// error-free scores too, so it is one truth for observed and model scores.
type trueResponders struct {
	names   [][2]string // of each outcome's true scores at baseline and follow-up
	current bool        // whether the rest is that of the data set last analysed

	classes         []float64
	rate, threshold [1]float64

	cohort   responder.Cohort
	verdicts responder.Classification
	zeros    []float64
}

// bindTruth gives the estimands their truth, if the generator knows each
// person's error-free scores: pain_0 and pain_3, for pain at times 0 and 3.
func (m *responderMethod) bindTruth(schema *data.Schema) error {
	t := &m.truth
	for _, outcome := range m.Outcome[:len(m.cohort.Work.outcomes)] {
		names := [2]string{outcome + "_0", outcome + "_" + design.FormatNumber(m.At)}
		if !slices.ContainsFunc(schema.Truths, func(name string) bool { return strings.HasPrefix(name, outcome+"_") }) {
			return nil
		}
		if !slices.Contains(schema.Truths, names[0]) || !slices.Contains(schema.Truths, names[1]) {
			return design.Invalid("at", "the true responders need the generator to have visits at times 0 and %g", m.At)
		}
		t.names = append(t.names, names)
	}
	m.class.Truth = func(truth data.Truth) []float64 { return m.judge(truth).classes }
	m.rate.Truth = func(truth data.Truth) []float64 { return m.judge(truth).rate[:] }
	m.threshold.Truth = func(truth data.Truth) []float64 { return m.judge(truth).threshold[:] }
	return nil
}

func (m *responderMethod) judge(truth data.Truth) *trueResponders {
	t := &m.truth
	if t.current {
		return t
	}
	t.current = true
	t.cohort.Outcomes, t.cohort.Satisfied = t.cohort.Outcomes[:0], m.cohort.Work.Cohort.Satisfied
	for _, names := range t.names {
		o := responder.Outcome{Baseline: truth.Values(names[0]), FollowUp: truth.Values(names[1])}
		t.zeros = data.Resize(t.zeros, len(o.Baseline))
		o.ChangeSE = t.zeros
		o.Describe()
		t.cohort.Outcomes = append(t.cohort.Outcomes, o)
	}
	t.classes, t.rate[0], t.threshold[0] = t.classes[:0], math.NaN(), math.NaN()
	if t.verdicts.Classify(m.rule, &t.cohort) != nil {
		return t // no truth, as with one person
	}
	values := [...]float64{responder.Unclassified: math.NaN(), responder.NonResponder: 0, responder.Responder: 1}
	for _, class := range t.verdicts.Classes {
		t.classes = append(t.classes, values[class])
	}
	t.rate[0], t.threshold[0] = responder.Count(t.verdicts.Classes).Rate(), t.verdicts.Threshold
	return t
}
