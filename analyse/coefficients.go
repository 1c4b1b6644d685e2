package analyse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/estimators/formula"
)

// A coefficientReporter makes an estimand of each coefficient of a formula.
type coefficientReporter struct {
	tReporter
	formula *formula.Formula
	truths  []string

	// declared is nil where factor() leaves the levels to the data.
	declared []*data.Estimand

	names   []string // of the last data set's coefficients
	current []*data.Estimand
}

func newCoefficientReporter(f *frame, truths []string, t tReporter) (coefficientReporter, error) {
	r := coefficientReporter{tReporter: t, formula: f.Formula, truths: truths}
	var layout formula.Matrix
	known, err := layout.Declare(f.Formula, f.columns)
	if err != nil {
		return r, design.Invalid(f.setting, "%w", err)
	}
	if known {
		r.declared = r.estimands(&layout.Block)
	}
	return r, nil
}

// estimands returns one for each of a block's columns.
func (r *coefficientReporter) estimands(b *formula.Block) []*data.Estimand {
	if slices.Equal(r.names, b.Names) {
		return r.current
	}
	r.names, r.current = b.Names, nil
	for j, name := range b.Names {
		i := slices.IndexFunc(r.declared, func(e *data.Estimand) bool { return e.Name == name })
		if i >= 0 {
			r.current = append(r.current, r.declared[i])
			continue
		}
		e := r.estimand(name)
		if i := findCoefficient(r.truths, r.formula, b, j); i >= 0 && r.truths[i] != name {
			e.TruthName = r.truths[i]
		}
		r.current = append(r.current, e)
	}
	return r.current
}

// checkReferences refuses a simulated data set that lacks a factor's first
// level, since coefficients would keep their names and change their meaning.
func (r *coefficientReporter) checkReferences(f *frame, x *formula.Matrix, exact bool) error {
	for v, c := range f.columns {
		levels, name := x.Levels(v), f.Variables[v].Name
		if exact || len(levels) == 0 {
			continue
		}
		lost := c.Levels != nil && levels[0] != c.Levels[0] || c.Levels == nil && slices.Contains(r.truths, name+levels[0])
		if lost && !slices.Contains(x.Names, name+levels[0]) { // without an intercept, each level may stand alone
			return fmt.Errorf("the first level of %s in this data set is %s, so the coefficients would not be contrasts with the usual one", name, levels[0])
		}
	}
	return nil
}

// findCoefficient returns which of a user's names means column j, or -1. Besides
// R's name for it, a term's name will do if it has no other column: group for
// groupTRUE.
func findCoefficient(names []string, f *formula.Formula, b *formula.Block, j int) int {
	if i := slices.Index(names, b.Names[j]); i >= 0 {
		return i
	}
	spellings := []string{spelling(b.Names[j])}
	if t := b.Terms[j]; t >= 0 && slices.Index(b.Terms, t) == j && !slices.Contains(b.Terms[j+1:], t) {
		spellings = append(spellings, spelling(f.Fixed.Terms[t].Name))
	}
	return slices.IndexFunc(names, func(name string) bool {
		return slices.Contains(spellings, spelling(name)) && !slices.Contains(b.Names, name)
	})
}

// spelling removes what doesn't matter from a coefficient's name: spaces, the
// order of an interaction, and the intercept's parentheses and capital.
func spelling(name string) string {
	if strings.EqualFold(strings.Trim(name, "()"), "intercept") {
		return formula.Intercept
	}
	parts := strings.Split(strings.NewReplacer(" ", "", "`", "").Replace(name), ":")
	slices.Sort(parts)
	return strings.Join(parts, ":")
}
