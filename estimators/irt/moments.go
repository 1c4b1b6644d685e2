package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// SumScoreMoments returns the mean, the standard deviation and Cronbach's alpha
// of the sum score in a population. Alpha is NaN for a single item. For many
// banks, [Batch.SumScoreMoments] is faster.
func (b Bank) SumScoreMoments(population Prior) (mean, sd, alpha float64) {
	var w momentSpace
	return w.moments(b, newShape(b), newDensity(population))
}

// A momentSpace is a quadrature rule, and scratch for each of its nodes.
type momentSpace struct {
	nodes, weights []float64

	item                     Curves
	mean, variance, expected []float64
}

func (w *momentSpace) moments(b Bank, s shape, population *density) (mean, sd, alpha float64) {
	w.setRule(b, s, population)
	n := len(w.nodes)
	w.mean, w.variance, w.expected = buffer.Resize(w.mean, n), buffer.Resize(w.variance, n), buffer.Zeros(w.expected, n)
	var variance, itemVariances float64
	for j := range b {
		w.item.Set(&b[j], w.nodes)
		w.item.Moments(w.mean, w.variance)
		vec.AddScaled(w.expected, 1, w.mean)
		itemMean, noise := vec.Dot(w.weights, w.mean), vec.Dot(w.weights, w.variance)
		vec.Multiply64(w.mean, w.mean, w.mean)
		mean += itemMean
		itemVariances += noise + vec.Dot(w.weights, w.mean) - itemMean*itemMean
		variance += noise // given θ, the items are independent
	}
	for q, weight := range w.weights {
		variance += weight * (w.expected[q] - mean) * (w.expected[q] - mean)
	}
	if n := float64(len(b)); n > 1 {
		return mean, math.Sqrt(variance), n / (n - 1) * (1 - itemVariances/variance)
	}
	return mean, math.Sqrt(variance), math.NaN()
}

// setRule uses trapezoids for a normal population, where they converge fastest.
func (w *momentSpace) setRule(b Bank, s shape, d *density) {
	if !d.normal || d.scale*s.sharpness > 100 {
		var r rule
		if e := s.envelope(panelSDs/s.sharpness, 0); e.panels() < 1000 {
			r = d.rule(e).rule
		} else {
			r = newRule(b, d)
		}
		w.nodes, w.weights = append(w.nodes[:0], r.nodes...), r.weights()
		return
	}
	step := 0.95 / math.Hypot(s.sharpness, 1/d.scale)
	w.nodes, w.weights = w.nodes[:0], w.weights[:0]
	for half, q := math.Ceil(6*d.scale/step), 0.0; q <= 2*half; q++ {
		theta := d.median + (q-half)*step
		w.nodes, w.weights = append(w.nodes, theta), append(w.weights, math.Exp(d.LogProb(theta)-d.top))
	}
	floats.Scale(1/floats.Sum(w.weights), w.weights)
}
