package generate

import (
	"fmt"
	"math"
	"slices"

	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/suggest"
)

// warnOfBlanks names the columns in which nobody answered.
func (r *reader) warnOfBlanks(items []*fileItem) {
	var blank []string
	for t, matrix := range r.Set.Responses {
		for j, answers := range matrix {
			if slices.Min(answers) != irt.Missing {
				continue
			}
			if blank = append(blank, items[j].Name); len(r.Set.Responses) > 1 {
				blank[len(blank)-1] += " at " + r.Reading.Occasions[t]
			}
		}
	}
	if blank != nil {
		r.warn("nobody answered " + suggest.List(blank, "or"))
	}
}

// warnOfWording finds the items that correlate negatively with the sum of the
// rest. Each is turned round in that sum before the next is looked at, since
// in a scale that is half reversed the plain sum correlates with nothing. A
// missing answer counts as the item's mean, and a known negative slope as reversed.
func (r *reader) warnOfWording(items []*fileItem) {
	const fewestAnswers, mostSweeps = 10, 10
	const negligible = 0.05                                // a correlation, as among people who all have the same θ
	scores := make([][irt.Missing + 1]float64, len(items)) // each category less the item's mean
	totals := make([][]float64, len(r.Set.Responses))
	for t := range totals {
		totals[t] = make([]float64, r.Schema.Rows)
	}
	add := func(j int, times float64) {
		for t, total := range totals {
			for person, answer := range r.Set.Responses[t][j] {
				total[person] += times * scores[j][answer]
			}
		}
	}
	for j, item := range items {
		n, sum, sign := 0, 0, 1.0
		for _, matrix := range r.Set.Responses {
			for _, answer := range matrix[j] {
				if answer != irt.Missing {
					n, sum = n+1, sum+int(answer)
				}
			}
		}
		if item.known != nil && item.known.Slope < 0 {
			sign = -1
		}
		for k := 0; k < item.Categories && n >= fewestAnswers; k++ {
			scores[j][k] = sign * (float64(k) - float64(sum)/float64(n))
		}
		add(j, 1)
	}
	turned := make([]bool, len(items))
	for sweep, changed := 0, true; changed && sweep < mostSweeps; sweep++ {
		changed = false
		for j := range items {
			var covariance, own, others float64
			for t, total := range totals {
				for person, answer := range r.Set.Responses[t][j] {
					x, rest := scores[j][answer], total[person]-scores[j][answer]
					covariance, own, others = covariance+x*rest, own+x*x, others+rest*rest
				}
			}
			if covariance < -negligible*math.Sqrt(own*others)-1e-6 {
				add(j, -2)
				for k := range scores[j] {
					scores[j][k] *= -1
				}
				turned[j], changed = !turned[j], true
			}
		}
	}
	var these, others []string
	for j, item := range items {
		if turned[j] {
			these = append(these, item.Name)
		} else {
			others = append(others, item.Name)
		}
	}
	if len(others) < len(these) || len(others) == len(these) && turned[0] {
		these = others
	}
	if len(these) > 0 {
		advice := "list those that are worded the other way round under `reverse`"
		if slices.ContainsFunc(these, func(name string) bool { return containsFold(r.Reverse, name) }) {
			advice = "`reverse` must list just those that the file has the other way round"
		}
		r.warn(fmt.Sprintf("the answers to %s correlate negatively with the rest; %s", suggest.List(these, "and"), advice))
	}
}
