package irt

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Prior is a distribution of θ, such as a distuv.Normal. Quantile(0) and
// Quantile(1) give its support. Priors must be comparable with ==, and must not
// change once used, since a Batch keeps tables for each.
type Prior interface {
	LogProb(theta float64) float64
	Quantile(p float64) float64
	Mean() float64
	StdDev() float64
}

// A Histogram is a prior of point masses, for the estimators EAP and EAPSum.
// Nodes increase. Weights are not negative, and need not sum to 1.
type Histogram struct{ Nodes, Weights []float64 }

// LogProb returns the logarithm of the mass at θ: −Inf except at a node.
func (h *Histogram) LogProb(theta float64) float64 {
	var mass, total float64
	for q, w := range h.Weights {
		total += w
		if h.Nodes[q] == theta {
			mass += w
		}
	}
	return math.Log(mass / total)
}

// Quantile returns the lowest node with at least p of the mass at or below it.
func (h *Histogram) Quantile(p float64) float64 {
	var below, total float64
	for _, w := range h.Weights {
		total += w
	}
	for q, w := range h.Weights {
		if below += w; w > 0 && below >= p*total {
			return h.Nodes[q]
		}
	}
	return math.NaN()
}

// Mean returns the mean of the distribution.
func (h *Histogram) Mean() float64 { return stat.Mean(h.Nodes, h.Weights) }

// StdDev returns the standard deviation of the distribution.
func (h *Histogram) StdDev() float64 { return stat.PopStdDev(h.Nodes, h.Weights) }

// A density is a continuous prior with the landmarks that quadrature needs.
// They are quantiles, since a heavy-tailed prior may have no moments.
type density struct {
	Prior
	support, bulk [2]float64 // the bulk leaves out 10⁻⁷ on each side
	median        float64
	scale         float64 // the standard deviation, if the prior is normal
}

func newDensity(p Prior) *density {
	return &density{
		Prior:   p,
		support: [2]float64{p.Quantile(0), p.Quantile(1)},
		bulk:    [2]float64{p.Quantile(1e-7), p.Quantile(1 - 1e-7)},
		median:  p.Quantile(0.5),
		scale:   (p.Quantile(0.75) - p.Quantile(0.25)) / (2 * distuv.UnitNormal.Quantile(0.75)),
	}
}

// derivatives returns the first two derivatives of the log density, by
// differences that stay inside the support.
func (d *density) derivatives(theta float64) (d1, d2 float64) {
	if n, ok := d.Prior.(distuv.Normal); ok {
		return n.ScoreInput(theta), -1 / (n.Sigma * n.Sigma)
	}
	h := 1e-4 * d.scale
	x := min(max(theta, d.support[0]+2*h), d.support[1]-2*h)
	below, above := d.LogProb(x-h), d.LogProb(x+h)
	d2 = (above - 2*d.LogProb(x) + below) / (h * h)
	return (above-below)/(2*h) + d2*(theta-x), d2
}

// smooth reports whether the log density is gently curved from one point to
// another, with no jump, kink or narrow peak. An eighth difference shows those.
func (d *density) smooth(from, to float64) bool {
	var y [9]float64
	empty := true
	for i := range y {
		y[i] = d.LogProb(from + (to-from)*(1e-9+float64(i)*(1-2e-9)/8))
		empty = empty && math.IsInf(y[i], -1)
	}
	for order := 1; order < len(y) && !empty; order++ {
		for i := range len(y) - order {
			y[i] = y[i+1] - y[i]
			if order == 2 && !(math.Abs(y[i]) <= panelSDs*panelSDs/64) {
				return false
			}
		}
	}
	return empty || math.Abs(y[0]) < 1e-4
}
