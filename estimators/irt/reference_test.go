package irt

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deltasim/deltasim/internal/reference"
)

// The files in testdata are simulated cases, computed in R from the models'
// formulas and checked against mirt and catR.

var shifted = distuv.Normal{Mu: -0.5, Sigma: 1.2}

func readBank(t testing.TB, path string) Bank {
	rows, header := reference.Read(t, path)
	var b Bank
	for _, row := range rows {
		it := Item{Name: row["item"], Model: Model(row["model"]), Slope: row.Float("a")}
		for _, column := range header {
			if column[0] == 'b' && row[column] != "" {
				it.Thresholds = append(it.Thresholds, row.Float(column))
			}
		}
		if row["c"] != "" {
			it.Guessing = row.Float("c")
		}
		if err := it.Validate(); err != nil {
			t.Fatal(err)
		}
		b = append(b, it)
	}
	return b
}

// eachReference runs a test on each reference bank, with a reader of its files.
func eachReference(t *testing.T, test func(t *testing.T, b Bank, read func(string) []reference.Row)) {
	for _, name := range []string{"graded", "2pl", "3pl", "gpcm", "rsm", "mixed"} {
		t.Run(name, func(t *testing.T) {
			test(t, readBank(t, filepath.Join("testdata", name, "bank.csv")), func(file string) []reference.Row {
				rows, _ := reference.Read(t, filepath.Join("testdata", name, file+".csv"))
				return rows
			})
		})
	}
}

func TestReferenceCurves(t *testing.T) {
	eachReference(t, func(t *testing.T, b Bank, read func(string) []reference.Row) {
		for _, row := range read("probabilities") {
			j := slices.IndexFunc(b, func(it Item) bool { return it.Name == row["item"] })
			for k, p := range b[j].Probabilities(nil, row.Float("theta")) {
				reference.Near(t, row["item"], p, row.Float(fmt.Sprint("p", k)), 1e-8)
			}
		}
		for _, row := range read("information") {
			theta := row.Float("theta")
			reference.Near(t, "tcc", b.ExpectedScore(theta), row.Float("tcc"), 1e-8)
			reference.Near(t, "test information", b.Information(theta), row.Float("test_info"), 1e-8)
			for _, it := range b {
				reference.Near(t, it.Name, it.Information(theta), row.Float(it.Name), 1e-8)
			}
		}
	})
}

func TestReferenceScores(t *testing.T) {
	cases := []struct {
		theta, se string
		Scorer
	}{
		{"eap", "_se", Scorer{Estimator: EAP}},
		{"eap_shifted", "_se", Scorer{Estimator: EAP, Prior: shifted}},
		{"map", "_se_expected", Scorer{Estimator: MAP}},
		{"map", "_se_observed", Scorer{Estimator: MAP, SE: Observed}},
		{"map_shifted", "_se_expected", Scorer{Estimator: MAP, Prior: shifted}},
		{"map_shifted", "_se_observed", Scorer{Estimator: MAP, Prior: &shifted, SE: Curvature}},
		{"ml", "_se_expected", Scorer{Estimator: ML}},
		{"ml", "_se_observed", Scorer{Estimator: ML, SE: Observed}},
		{"wml_jeffreys", "_se_expected", Scorer{Estimator: WML}},
		{"wml_jeffreys", "_se_observed", Scorer{Estimator: WML, SE: Observed}},
		{"wml_jeffreys", "_se_curvature", Scorer{Estimator: WML, SE: Curvature}},
		{"wml_warm", "_se_expected", Scorer{Estimator: WML, Warm: true}},
		{"wml_warm", "_se_observed", Scorer{Estimator: WML, Warm: true, SE: Observed}},
	}
	eachReference(t, func(t *testing.T, b Bank, read func(string) []reference.Row) {
		r := make(Responses, len(b))
		for _, row := range read("responses") {
			for j, it := range b {
				x := uint8(Missing)
				if row[it.Name] != "" {
					x = uint8(row.Float(it.Name))
				}
				r[j] = append(r[j], x)
			}
		}
		want := read("scores")
		for _, c := range cases {
			exact, fast := scoreAll(b, r, true, c.Scorer)[0], scoreAll(b, r, false, c.Scorer)[0]
			for i, row := range want {
				theta, se := row.Float(c.theta), row.Float(c.theta+c.se)
				what := row["id"] + " " + c.theta
				reference.Near(t, what, exact.Theta[i], theta, 1e-6)
				reference.Near(t, what+c.se, exact.SE[i], se, 1e-6*math.Max(1, 10*se))
				reference.Near(t, what+" by the kernel", fast.Theta[i], theta, 1e-3)
				reference.Near(t, what+c.se+" by the kernel", fast.SE[i], se, 1e-3)
			}
			theta, se := b.Score(patternOf(r, 7), c.Scorer)
			reference.Near(t, "one pattern's "+c.theta, theta, exact.Theta[7], 0)
			reference.Near(t, "one pattern's error", se, exact.SE[7], 0)
		}
	})
}

func TestReferenceSumScoreTables(t *testing.T) {
	eachReference(t, func(t *testing.T, b Bank, read func(string) []reference.Row) {
		want := read("eapsum")
		for suffix, prior := range map[string]Prior{"": nil, "_shifted": shifted} {
			table := b.SumScoreTable(prior)
			if len(table) != len(want) {
				t.Fatalf("%d sum scores, want %d", len(table), len(want))
			}
			for sum, row := range table {
				reference.Near(t, "eap"+suffix, row.Theta, want[sum].Float("eap"+suffix), 1e-6)
				reference.Near(t, "se"+suffix, row.SE, want[sum].Float("se"+suffix), 1e-6)
				reference.Near(t, "prob"+suffix, row.Probability, want[sum].Float("prob"+suffix), 1e-8)
			}
		}
	})
}

func scoreAll(b Bank, r Responses, exact bool, scorers ...Scorer) []Scores {
	batch, out := Batch{Exact: exact}, make([]Scores, len(scorers))
	batch.SetItems(b)
	batch.Score(out, r, scorers)
	return out
}

func patternOf(r Responses, person int) []uint8 {
	pattern := make([]uint8, len(r))
	for j := range r {
		pattern[j] = r[j][person]
	}
	return pattern
}
