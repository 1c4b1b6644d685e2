package irt

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// SumScorePairs returns the joint distribution of the sum scores on two tests,
// which are independent given θ:
//
//	P[x][y] = ∫ P(x | θ, first) P(y | θ, second) dG(θ)
//
// For people who change by Δθ, the second is the first made easier by Δθ. An
// empty second test has the one score 0. G may be a Histogram with one node.
func SumScorePairs(first, second Bank, population Prior) [][]float64 {
	var r rule
	if h, ok := population.(*Histogram); ok {
		r = survey{prior: &density{Prior: h}}.rule()
	} else {
		r = newRule(slices.Concat(first, second), newDensity(population))
	}
	var joint [][]float64
	var buffers [2][3][]float64
	for q, weight := range r.weights() {
		x, y := first.sumScoreChances(&buffers[0], r.nodes[q]), second.sumScoreChances(&buffers[1], r.nodes[q])
		if joint == nil {
			joint = slices.Collect(slices.Chunk(make([]float64, len(x)*len(y)), len(y)))
		}
		for sum, p := range x {
			if weight*p > 1e-20 {
				floats.AddScaled(joint[sum], weight*p, y)
			}
		}
	}
	return joint
}
