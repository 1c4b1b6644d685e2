package analyse

import (
	"math"
	"slices"
	"strconv"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/estimators/mixed"
	"github.com/deltasim/deltasim/estimators/responder"
)

// exhibit adds what a reader of one data set wants: each person's name and
// scores, the paper's table of baseline and change, and the fits.
func (m *responderMethod) exhibit(in *Input, c *cohortWork, class *data.Estimates, out *data.Result) {
	id := in.Table[c.id]
	id.Values = c.Cohort.ID
	for i := range id.Values {
		class.IDs = append(class.IDs, id.Cell(i))
	}
	for j, o := range c.Outcomes {
		suffix := [...]string{"", "_2"}[j]
		class.Detail("baseline"+suffix, o.Baseline...)
		class.Detail("follow_up"+suffix, o.FollowUp...)
	}

	var rows []data.Table
	for _, s := range c.Summaries() {
		threshold := m.verdicts.Threshold
		if m.rule.Criterion.Model() == responder.Stratified && s.Group != responder.Satisfied {
			threshold = math.NaN()
		}
		rows = append(rows, data.Table{
			data.Word("outcome", m.Outcome[s.Outcome]), data.Word("group", string(s.Group)), wholeCell("people", s.People),
			cell("baseline_mean", s.BaselineMean), cell("baseline_sd", s.BaselineSD),
			cell("change_mean", s.ChangeMean), cell("change_sd", s.ChangeSD), cell("threshold", threshold),
		})
	}
	out.Exhibits = append(out.Exhibits, data.Exhibit{Name: "cohort", Table: data.Stack(rows...)})
	if c.trajectory == nil {
		return
	}

	terms := []string{"(Intercept)"}
	for piece := range len(m.Knots) + 1 {
		terms = append(terms, "s"+strconv.Itoa(piece+1))
	}
	outcomes := m.Outcome[:len(c.Outcomes)]
	if len(outcomes) > 1 {
		own := terms
		terms = nil
		for _, outcome := range outcomes {
			for _, term := range own {
				terms = append(terms, outcome+" "+term)
			}
		}
	}
	var fits, coefficients, variances []data.Table
	for g, fit := range c.Fits() {
		group := data.Table{data.Word("group", string(c.Summaries()[g].Group))}
		fits = append(fits, slices.Concat(group, fitTable(fit, c.trajectory.Method)))
		coefficients = append(coefficients, slices.Concat(group, data.Table{
			data.Words("term", terms), {Name: "estimate", Values: fit.Beta}, {Name: "se", Values: fit.SE},
		}))
		variances = append(variances, slices.Concat(group, varianceTable(fit, terms, outcomes)))
	}
	out.Exhibits = append(out.Exhibits,
		data.Exhibit{Name: "fit", Table: data.Stack(fits...)},
		data.Exhibit{Name: "coefficients", Table: data.Stack(coefficients...)},
		data.Exhibit{Name: "variances", Table: data.Stack(variances...)},
	)
}

func cell(name string, x float64) data.Column { return data.Column{Name: name, Values: []float64{x}} }

func wholeCell(name string, n int) data.Column {
	return data.Column{Name: name, Type: data.Integer, Values: []float64{float64(n)}}
}

// fitTable describes a mixed model's fit in one row.
func fitTable(fit *mixed.Fit, method mixed.Method) data.Table {
	boundary := data.Column{Name: "boundary", Type: data.Logical, Values: []float64{0}}
	if fit.Singular {
		boundary.Values[0] = 1
	}
	return data.Table{
		data.Word("fit", method.String()), wholeCell("groups", fit.People), wholeCell("observations", fit.Scores),
		cell("log_likelihood", fit.LogLik), boundary,
	}
}

// varianceTable lists the SDs of the random effects and errors, and then their
// correlations.
func varianceTable(fit *mixed.Fit, effects, outcomes []string) data.Table {
	var sds, correlations []data.Table
	add := func(level string, names []string, cov func(i, j int) float64) {
		for i, name := range names {
			row := data.Table{data.Word("level", level), data.Word("term", name)}
			sds = append(sds, slices.Concat(row, data.Table{cell("sd", math.Sqrt(cov(i, i)))}))
			for j := i + 1; j < len(names); j++ {
				r := cov(i, j) / math.Sqrt(cov(i, i)*cov(j, j))
				correlations = append(correlations, slices.Concat(row, data.Table{data.Word("with", names[j]), cell("correlation", r)}))
			}
		}
	}
	add("random", effects, fit.G.At)
	add("residual", outcomes, fit.R.At)
	return data.Stack(append(sds, correlations...)...)
}
