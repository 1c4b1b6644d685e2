package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deltasim/deltasim/internal/buffer"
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
	step           float64 // between the nodes, or 0 if it varies

	odds, first, second, expected []float64
	p                             []float64
}

func (w *momentSpace) moments(b Bank, s shape, population *density) (mean, sd, alpha float64) {
	w.setRule(b, s, population)
	n := len(w.nodes)
	w.odds, w.first, w.second, w.expected = buffer.Resize(w.odds, n), buffer.Resize(w.first, n), buffer.Resize(w.second, n), buffer.Resize(w.expected, n)
	clear(w.expected)
	var variance, itemVariances float64
	for j := range b {
		w.itemMoments(&b[j])
		var m1, m2, explained float64
		first, second, expected := w.first[:n], w.second[:n], w.expected[:n]
		for q, weight := range w.weights[:n] {
			x := first[q]
			m1, m2, explained = m1+weight*x, m2+weight*second[q], explained+weight*x*x
			expected[q] += x
		}
		mean += m1
		itemVariances += m2 - m1*m1
		variance += m2 - explained // given θ, the items are independent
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
			r = d.rule(e)
		} else {
			r = newRule(b, d)
		}
		w.nodes, w.weights, w.step = append(w.nodes[:0], r.nodes...), r.weights(), 0
		return
	}
	w.step = 0.95 / math.Hypot(s.sharpness, 1/d.scale)
	w.nodes, w.weights = w.nodes[:0], w.weights[:0]
	for half, q := math.Ceil(6*d.scale/w.step), 0.0; q <= 2*half; q++ {
		theta := d.median + (q-half)*w.step
		w.nodes, w.weights = append(w.nodes, theta), append(w.weights, math.Exp(d.LogProb(theta)-d.top))
	}
	total := 0.0
	for _, weight := range w.weights {
		total += weight
	}
	floats.Scale(1/total, w.weights)
}

// itemMoments sets first and second to E X and E X² at each node. Every model is
// a rational function of the odds exp(a(θ − b₁)), so that takes few exponentials.
func (w *momentSpace) itemMoments(it *Item) {
	a, b := it.Slope, it.Thresholds
	odds := w.odds
	first, second := w.first[:len(odds)], w.second[:len(odds)]
	clear(first)
	clear(second)
	limit := 300.0 // on the log-odds, so that nothing overflows
	if it.partialCredit() {
		limit /= float64(len(b))
	}
	if math.Abs(a)*(slices.Max(b)-slices.Min(b))+18 > limit {
		for q, theta := range w.nodes {
			w.p = it.Probabilities(w.p, theta)
			for k, p := range w.p {
				first[q] += float64(k) * p
				second[q] += float64(k*k) * p
			}
		}
		return
	}
	if low := a * (w.nodes[0] - b[0]); w.step > 0 && math.Abs(low) < limit && math.Abs(a*(w.nodes[len(odds)-1]-b[0])) < limit {
		x, ratio := math.Exp(low), math.Exp(a*w.step)
		for q := range odds {
			odds[q], x = x, x*ratio
		}
	} else {
		for q, theta := range w.nodes {
			odds[q] = math.Exp(min(max(a*(theta-b[0]), -limit), limit))
		}
	}
	if !it.partialCredit() {
		// E X = Σ P(X ≥ k), and E X² = Σ (2k − 1) P(X ≥ k).
		for k := range b {
			r, odd := math.Exp(a*(b[k]-b[0])), float64(2*k+1)
			guess := it.Guessing * r
			for q, x := range odds {
				above := (x + guess) / (x + r)
				first[q] += above
				second[q] += odd * above
			}
		}
		return
	}
	w.p = w.p[:0]
	for _, step := range b {
		w.p = append(w.p, math.Exp(a*(b[0]-step)))
	}
	for q, x := range odds {
		term, total, k := 1.0, 1.0, 0.0
		var m1, m2 float64
		for _, r := range w.p {
			term, k = term*x*r, k+1
			total, m1, m2 = total+term, m1+k*term, m2+k*k*term
		}
		first[q], second[q] = m1/total, m2/total
	}
}
