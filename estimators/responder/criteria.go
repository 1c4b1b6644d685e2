// Package responder decides who responded to a treatment, by the criteria that
// Sayers et al. (2017) compare in "A unified multi-level model
// approach to assessing patient responsiveness".
//
// A criterion sees only a Cohort: each person's score at baseline and at
// follow-up. Those may be observed scores (Workspace.Observe), a mixed model's
// predictions (Workspace.Predict), or a simulation's error-free values.
package responder

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/deltasim/deltasim/internal/buffer"
)

// A Criterion is a definition of response. Below, higher is better and SD is
// that of the baseline scores. A tie is no response, except in OMERACT-OARSI.
type Criterion int

const (
	// RTN, return to normal: follow-up > baseline mean + 2 SD.
	RTN Criterion = iota

	// RTNReliable is RTN with a change that is also significant.
	RTNReliable

	// MID, minimally important difference: change > SD / 2.
	MID

	// MCII, minimal clinically important improvement: change > the change that
	// 75% of satisfied people exceed.
	MCII

	// PASS, patient acceptable symptom state: as MCII, for the follow-up score.
	PASS

	// OMERACT is OMERACT-OARSI as in Sayers et al. On scales of 0 to 100, one
	// outcome improves by 20 points or 50% of its baseline, or both improve by
	// 10 points or 20%.
	OMERACT

	// OMERACTStrict follows Pham et al. (2004), without the patient's global
	// rating: both the points and the percentage are needed, and the percentage
	// is of the room for improvement.
	OMERACTStrict
)

// Model returns the mixed model whose predictions the criterion judges.
func (c Criterion) Model() Model {
	switch c {
	case MCII, PASS:
		return Stratified
	case OMERACT, OMERACTStrict:
		return Bivariate
	}
	return Plain
}

// A Scale says how an outcome is scored. Only OMERACT-OARSI uses the range,
// and scores may lie outside it, as predictions do.
type Scale struct {
	Min, Max      float64
	LowerIsBetter bool
}

// sign turns scores into ones on which higher is better.
func (s Scale) sign() float64 {
	if s.LowerIsBetter {
		return -1
	}
	return 1
}

// A Cohort is what the criteria judge, with an entry for each person in every
// column. NaN is missing.
type Cohort struct {
	ID        []float64 // not used by the criteria
	Outcomes  []Outcome // OMERACT-OARSI uses two, the others the first
	Satisfied []float64 // 1 or 0; the anchor of MCII and PASS
}

// An Outcome holds everyone's scores on one scale.
type Outcome struct {
	Baseline, FollowUp []float64
	Mean, SD           float64 // of the baseline scores, for RTN and MID

	// ChangeSE is the standard error of each person's change, for RTNReliable.
	// If nil it is SD √(2 (1 − reliability)). Error-free scores have zeros.
	ChangeSE []float64
}

// Describe sets Mean and SD (divisor n − 1) from the people with both scores,
// and returns their number. The SD of fewer than two is NaN.
func (o *Outcome) Describe() (n int) {
	sum, squares := 0.0, 0.0
	for i, x := range o.Baseline {
		if o.paired(i) {
			sum += x
			n++
		}
	}
	o.Mean = sum / float64(n)
	for i, x := range o.Baseline {
		if o.paired(i) {
			squares += (x - o.Mean) * (x - o.Mean)
		}
	}
	o.SD = math.Sqrt(squares / float64(max(n-1, 0)))
	return n
}

func (o *Outcome) paired(i int) bool { return !math.IsNaN(o.FollowUp[i] - o.Baseline[i]) }

// A Rule is a criterion with its constants. Start from NewRule.
type Rule struct {
	Criterion Criterion
	Scales    [2]Scale // of the cohort's outcomes

	NormalSDs   float64 // RTN: SDs from the baseline mean, ≥ 0
	MIDSDs      float64 // MID: SDs of change needed, ≥ 0
	Exceeding   float64 // MCII, PASS: the share of satisfied people past the threshold, in [0, 1]
	Alpha       float64 // RTNReliable: the two-sided level, in (0, 1)
	Reliability float64 // RTNReliable: of observed scores, in [0, 1]
}

// NewRule returns the paper's rule, on scales of 0 to 100 where higher is
// better. The paper gives no reliability; 0.8 is conventional.
func NewRule(c Criterion) Rule {
	return Rule{
		Criterion: c, Scales: [2]Scale{{Max: 100}, {Max: 100}},
		NormalSDs: 2, MIDSDs: 0.5, Exceeding: 0.75, Alpha: 0.05, Reliability: 0.8,
	}
}

// Errors of this package wrap one of these, or one of package mixed.
var (
	ErrInput       = errors.New("invalid input for a responder analysis")
	ErrNoThreshold = errors.New("the responder threshold is undefined")
)

// Check reports the first of the rule's constants that is out of range.
func (r Rule) Check() error {
	bad := func(name string, value float64, right string) error {
		return fmt.Errorf("%w: %s is %g; it must be %s", ErrInput, name, value, right)
	}
	switch {
	case r.Criterion < RTN || r.Criterion > OMERACTStrict:
		return bad("the criterion", float64(r.Criterion), "one of the constants")
	case !(r.NormalSDs >= 0):
		return bad("the number of SDs for a return to normal", r.NormalSDs, "0 or more")
	case !(r.MIDSDs >= 0):
		return bad("the number of SDs for an important difference", r.MIDSDs, "0 or more")
	case !(r.Exceeding >= 0 && r.Exceeding <= 1):
		return bad("the share of satisfied people past the threshold", r.Exceeding, "from 0 to 1")
	case !(r.Alpha > 0 && r.Alpha < 1):
		return bad("alpha", r.Alpha, "between 0 and 1")
	case !(r.Reliability >= 0 && r.Reliability <= 1):
		return bad("the reliability", r.Reliability, "from 0 to 1")
	}
	for _, s := range r.Scales {
		if width := s.Max - s.Min; r.Criterion.Model() == Bivariate && !(width > 0 && width <= math.MaxFloat64) {
			return bad("a scale's maximum", s.Max, fmt.Sprintf("finite and above its minimum, %g", s.Min))
		}
	}
	return nil
}

// A Class is the verdict on one person.
type Class int8

const (
	Unclassified Class = iota // a score that the criterion needs is missing
	NonResponder
	Responder
)

// verdict is written so that it compiles without a branch.
func verdict(value float64, responded bool) Class {
	class := int(NonResponder)
	if responded {
		class = int(Responder)
	}
	if math.IsNaN(value) {
		class = int(Unclassified)
	}
	return Class(class)
}

// A Classification is the result of a rule. Classify reuses its memory.
type Classification struct {
	Classes []Class

	// Values holds what is set against the threshold, in the first outcome's
	// own units and direction: the follow-up score for RTN and PASS, and
	// otherwise follow-up minus baseline. It is NaN for the unclassified.
	Values []float64

	// Threshold is in the same units, and may lie outside the scale. It is NaN
	// for OMERACT-OARSI, which has several.
	Threshold float64

	anchored []float64 // the values of the satisfied
}

// Classify applies the rule to everyone in the cohort.
func (out *Classification) Classify(r Rule, c *Cohort) error {
	if err := r.Check(); err != nil {
		return err
	}
	if err := c.check(r.Criterion.Model()); err != nil {
		return err
	}
	out.setValues(r.Criterion, c)
	if err := out.setThreshold(r, c); err != nil {
		return err
	}
	out.Classes = buffer.Resize(out.Classes, len(out.Values))
	if r.Criterion.Model() == Bivariate {
		out.omeract(r, c)
		return nil
	}
	o, n, sign, threshold := &c.Outcomes[0], len(out.Values), r.Scales[0].sign(), out.Threshold
	classes, baseline, followUp := out.Classes[:n], o.Baseline[:n], o.FollowUp[:n]
	slack := func(i int) float64 {
		return tie * (math.Abs(baseline[i]) + math.Abs(followUp[i]) + math.Abs(threshold))
	}
	for i, value := range out.Values {
		classes[i] = verdict(value, sign*(value-threshold) > slack(i))
	}
	if r.Criterion == RTNReliable {
		critical := -mathext.NormalQuantile(r.Alpha / 2)
		for i, value := range out.Values {
			reliable := sign*(value-baseline[i]) > critical*o.changeSE(i, r.Reliability)+slack(i)
			classes[i] = min(classes[i], verdict(value, reliable))
		}
	}
	return nil
}

func (out *Classification) setValues(criterion Criterion, c *Cohort) {
	o := &c.Outcomes[0]
	out.Values = buffer.Resize(out.Values, len(o.Baseline))
	floats.SubTo(out.Values, o.FollowUp, o.Baseline)
	switch criterion {
	case RTN, RTNReliable, PASS:
		for i, change := range out.Values {
			if !math.IsNaN(change) {
				out.Values[i] = o.FollowUp[i]
			}
		}
	case OMERACT, OMERACTStrict:
		for i := range out.Values {
			if !c.Outcomes[1].paired(i) {
				out.Values[i] = math.NaN()
			}
		}
	}
}

// tie is the relative gap within which numbers are equal. Ties are common, and
// must not turn on rounding: 5.3 − 3.3 is a change of 2.
const tie = 1e-13

func (o *Outcome) changeSE(i int, reliability float64) float64 {
	if o.ChangeSE != nil {
		return o.ChangeSE[i]
	}
	return o.SD * math.Sqrt(2*(1-reliability))
}

func (out *Classification) setThreshold(r Rule, c *Cohort) error {
	o, sign := &c.Outcomes[0], r.Scales[0].sign()
	switch r.Criterion {
	case OMERACT, OMERACTStrict:
		out.Threshold = math.NaN()
		return nil
	case MCII, PASS:
		out.anchored = out.anchored[:0]
		for i, value := range out.Values {
			if c.Satisfied[i] == 1 && !math.IsNaN(value) {
				out.anchored = append(out.anchored, sign*value)
			}
		}
		if len(out.anchored) == 0 {
			return fmt.Errorf("%w: it needs a satisfied person with scores at baseline and follow-up, and has none", ErrNoThreshold)
		}
		out.Threshold = sign * quantile(out.anchored, 1-r.Exceeding)
	case MID:
		out.Threshold = sign * r.MIDSDs * o.SD
	default:
		out.Threshold = o.Mean + sign*r.NormalSDs*o.SD
	}
	if math.IsNaN(out.Threshold) {
		return fmt.Errorf("%w: it needs the baseline SD, from at least 2 people with scores at baseline and follow-up", ErrNoThreshold)
	}
	return nil
}

func (c *Cohort) check(needs Model) error {
	if len(c.Outcomes) < needs.outcomes() {
		return fmt.Errorf("%w: the criterion needs %d outcomes, and has %d", ErrInput, needs.outcomes(), len(c.Outcomes))
	}
	n := len(c.Outcomes[0].Baseline)
	for j, o := range c.Outcomes[:needs.outcomes()] {
		if len(o.Baseline) != n || len(o.FollowUp) != n || o.ChangeSE != nil && len(o.ChangeSE) != n {
			return fmt.Errorf("%w: outcome %d must have an entry for each of %d people in every column", ErrInput, j+1, n)
		}
	}
	if needs == Stratified && len(c.Satisfied) != n {
		return fmt.Errorf("%w: the criterion needs the satisfaction of all %d people, and has that of %d", ErrInput, n, len(c.Satisfied))
	}
	return nil
}

// fill returns n copies of x in the memory of s.
func fill[T any](s []T, n int, x T) []T {
	s = slices.Grow(s[:0], n)[:n]
	for i := range s {
		s[i] = x
	}
	return s
}
