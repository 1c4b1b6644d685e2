package irt

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/deltasim/deltasim/internal/reference"
)

func TestCurvesAgreeWithTheItem(t *testing.T) {
	theta := append(floats.Span(make([]float64, 19), -9, 9), -1e4, 1e4)
	information := make([]float64, len(theta))
	var c Curves
	for _, it := range []Item{
		{Model: TwoPL, Slope: 1.7, Thresholds: []float64{0.4}},
		{Model: ThreePL, Slope: -2, Thresholds: []float64{1}, Guessing: 0.2},
		{Model: Graded, Slope: 2.5, Thresholds: []float64{-1, -0.999, 2}},
		{Model: Graded, Slope: -0.5, Thresholds: []float64{3, 0}},
		{Model: GPCM, Slope: 1.2, Thresholds: []float64{1, -1, 0, 2}},
		{Model: PCM, Slope: -1, Thresholds: []float64{0, 1}},
	} {
		c.Set(&it, theta)
		c.Information(information)
		for q, x := range theta {
			what, want := fmt.Sprint(it, " at ", x), it.Information(x)
			reference.Near(t, what, information[q], want, 1e-11*want+1e-290)
			for k, want := range it.Probabilities(nil, x) {
				reference.Near(t, what, c.P[k][q], want, 1e-11*want+1e-290)
			}
		}
	}
}
