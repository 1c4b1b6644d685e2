package irt_test

import (
	"fmt"

	"github.com/deltasim/deltasim/estimators/irt"
)

func ExampleBatch() {
	rasch := irt.Item{Model: irt.OnePL, Slope: 1, Thresholds: []float64{0}}
	responses := irt.Responses{ // a column for each item
		{1, 1, 0},
		{1, 1, irt.Missing},
		{1, 0, irt.Missing},
	}
	var batch irt.Batch
	batch.SetItems(irt.Bank{rasch, rasch, rasch})
	scores := make([]irt.Scores, 2)
	batch.Score(scores, responses, []irt.Scorer{{Estimator: irt.ML}, {Estimator: irt.WML}})
	fmt.Printf("ML  %.2f\nWML %.2f\n", scores[0].Theta, scores[1].Theta)
	// Output:
	// ML  [+Inf 0.69 -Inf]
	// WML [1.95 0.51 -1.10]
}
