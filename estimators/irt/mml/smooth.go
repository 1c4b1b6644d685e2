package mml

import (
	"math"

	"github.com/deltasim/deltasim/estimators/irt"
)

// Smooth returns a kernel estimate, on the same nodes, from a histogram that was
// fitted to two or more people. The kernel is normal, and its SD is the
// histogram's times h = 1.06 / people^⅕ (Silverman, 1986). Each weight first moves
// toward the mean, by the factor √(1 − h²), so that the variance stays as it was.
func Smooth(fitted irt.Histogram, people int) irt.Histogram {
	h := 1.06 * math.Pow(float64(max(people, 2)), -0.2)
	mean, width, shrink := fitted.Mean(), h*fitted.StdDev(), math.Sqrt(1-h*h)
	smooth := irt.Histogram{Nodes: fitted.Nodes, Weights: make([]float64, len(fitted.Nodes))}
	for p, weight := range fitted.Weights {
		centre := mean + shrink*(fitted.Nodes[p]-mean)
		for q, node := range smooth.Nodes {
			smooth.Weights[q] += weight * math.Exp(-square((node-centre)/width)/2)
		}
	}
	normalise(smooth.Weights)
	return smooth
}
