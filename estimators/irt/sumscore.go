package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deltasim/deltasim/internal/buffer"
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
	var mass [][]float64 // by sum and node
	var buffers [3][]float64
	n := len(r.nodes)
	for q, weight := range r.weights() {
		chances := b.sumScoreChances(&buffers, r.nodes[q])
		if q == 0 {
			mass = slices.Collect(slices.Chunk(make([]float64, len(chances)*n), n))
		}
		for sum, p := range chances {
			mass[sum][q] = weight * p
		}
	}
	table := make([]SumScore, len(mass))
	for sum, row := range mass {
		peak := r.nodes[floats.MaxIdx(row)]
		var m0, m1, m2 float64
		for q, w := range row {
			d := r.nodes[q] - peak
			m0, m1, m2 = m0+w, m1+w*d, m2+w*d*d
		}
		if table[sum] = (SumScore{math.NaN(), math.NaN(), m0}); m0 > leastChance {
			m1 /= m0
			table[sum].Theta, table[sum].SE = peak+m1, math.Sqrt(max(0, m2/m0-m1*m1))
		}
	}
	return table
}

// A chance below leastChance counts as none, to stay clear of denormals, which are slow.
const leastChance = 1e-280

// sumScoreChances returns the probability of each sum score at θ, by the
// recursion of Lord and Wingersky (1984), in the memory of the buffers.
func (b Bank) sumScoreChances(buffers *[3][]float64, theta float64) []float64 {
	like, next, p := append(buffers[0][:0], 1), buffers[1], buffers[2]
	for j := range b {
		p = b[j].Probabilities(p, theta)
		next = buffer.Resize(next, len(like)+len(p)-1)
		clear(next)
		from, to := 0, len(like)
		for from < to && like[from] < leastChance {
			from++
		}
		for from < to && like[to-1] < leastChance {
			to--
		}
		for k, pk := range p {
			floats.AddScaled(next[from+k:to+k], pk, like[from:to])
		}
		like, next = next, like
	}
	*buffers = [3][]float64{like, next, p}
	return like
}
