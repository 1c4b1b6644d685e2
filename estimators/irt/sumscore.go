package irt

import (
	"math"

	"github.com/deltasim/deltasim/internal/vec"
)

// SumScores sets dst to each person's sum of answers, or NaN if one is missing.
func SumScores(dst []float64, r Responses) { vec.SumColumns(dst, r) }

// A SumScore is what a sum score says about θ.
type SumScore struct {
	Theta, SE   float64 // the posterior mean and standard deviation
	Probability float64 // of this sum, in the prior's population
}

// SumScoreTable returns a row for each sum score on the complete test, from 0
// up, by the recursion of Lord and Wingersky (1984). A nil prior is N(0, 1). A
// sum whose probability is below about 10⁻²⁸⁰ gets NaN for θ.
func (b Bank) SumScoreTable(prior Prior) []SumScore {
	if prior == nil {
		prior = standardNormal
	}
	r := newRule(b, newDensity(prior))
	var logMass [][]float64 // by sum and node
	var buffers [3][]float64
	for q, theta := range r.nodes {
		for sum, l := range b.sumScoreChances(&buffers, theta) {
			if q == 0 {
				logMass = append(logMass, make([]float64, len(r.nodes)))
			}
			logMass[sum][q] = math.Log(l)
		}
	}
	table, weights := make([]SumScore, len(logMass)), r.weights()
	for sum, row := range logMass {
		for q := range row {
			table[sum].Probability += weights[q] * math.Exp(row[q])
			row[q] += r.logWeights[q]
		}
		table[sum].Theta, table[sum].SE = posterior(r.nodes, row)
	}
	return table
}
