package mml

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deltasim/deltasim/estimators/irt"
)

// Search finds the items that differ at post, by forward selection. The
// candidates are the items that m.Invariance frees, and the result frees some
// of them. m should be Joint, since the tests need that.
//
// It starts with every item held equal. Each step frees the candidate whose
// residuals moved most between the occasions, and keeps it freed if the
// likelihood-ratio test has p < alpha / candidates (Bonferroni). The search ends
// at the first that doesn't, or when only two anchors are left.
func (f *Fitter) Search(m TwoOccasions, pre, post irt.Responses, alpha float64) ([]Invariance, error) {
	candidates := m.Invariance
	m.Invariance = make([]Invariance, len(candidates))
	fit, err := f.Longitudinal(m, pre, post, Options{})
	if err != nil {
		return nil, err
	}
	tests := 0.0
	for _, v := range candidates {
		if v != Anchor {
			tests++
		}
	}
	var batch irt.Batch
	for anchors := len(candidates); anchors > 2; anchors-- {
		before, after := residuals(&batch, fit.Bank, fit.Latent, pre), residuals(&batch, fit.PostBank, fit.PostLatent, post)
		next, furthest := -1, -1.0
		for j, v := range candidates {
			if z := drift(before[j], after[j]); v != Anchor && m.Invariance[j] == Anchor && z > furthest {
				next, furthest = j, z
			}
		}
		if next < 0 {
			break
		}
		m.Invariance[next] = candidates[next]
		fuller, err := f.Longitudinal(m, pre, post, Options{})
		if err != nil {
			return nil, err
		}
		test, err := LikelihoodRatio(fit, fuller)
		if err != nil {
			return nil, err
		}
		if test.P >= alpha/tests {
			m.Invariance[next] = Anchor
			break
		}
		fit = fuller
	}
	return m.Invariance, nil
}

// residuals returns each answer less its expectation at the person's EAP, by
// item. A missing answer has NaN.
func residuals(batch *irt.Batch, bank irt.Bank, latent Normal, r irt.Responses) [][]float64 {
	var scores [1]irt.Scores
	batch.SetItems(bank)
	batch.Score(scores[:], r, []irt.Scorer{{Estimator: irt.EAP, Prior: distuv.Normal{Mu: latent.Mean, Sigma: max(latent.SD, 0.01)}}})
	out := make([][]float64, len(bank))
	for j := range bank {
		out[j] = make([]float64, len(r[j]))
		for i, answer := range r[j] {
			out[j][i] = math.NaN()
			if answer != irt.Missing {
				out[j][i] = float64(answer) - bank[j:j+1].ExpectedScore(scores[0].Theta[i])
			}
		}
	}
	return out
}

// drift is |Σd| / √Σd² for the paired differences d: McNemar's statistic, on
// residuals. It is 0 if nobody answered twice.
func drift(before, after []float64) float64 {
	var sum, squares float64
	for i := range before {
		if d := after[i] - before[i]; !math.IsNaN(d) {
			sum, squares = sum+d, squares+d*d
		}
	}
	if squares == 0 {
		return 0
	}
	return math.Abs(sum) / math.Sqrt(squares)
}
