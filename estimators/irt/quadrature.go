package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

// A rule is increasing nodes for θ, with the logarithm of the prior mass that
// each stands for.
type rule struct {
	nodes, logWeights []float64
	widths            []float64 // of θ that each node stands for, unless the prior is a histogram
}

// A panel has eight Gauss–Legendre nodes. They integrate a bell over three of
// its standard deviations, or a logistic curve over three logits, to 10⁻⁹.
const (
	panelNodes = 8
	panelSDs   = 3.0
)

// legendre returns the nodes and weights of a panel on [0, 1].
func legendre() (x, w [panelNodes]float64) {
	quad.Legendre{}.FixedLocations(x[:], w[:], 0, 1)
	if x[0] > x[1] {
		slices.Reverse(x[:])
	}
	return x, w
}

var panelX, panelW = legendre()

// newRule returns a rule that integrates the posterior of any pattern. With no
// prior, its nodes pass near every peak of any likelihood, weighted or not.
func newRule(b Bank, prior *density) rule {
	sharpness := make([]float64, len(b))
	for j := range b {
		sharpness[j] = b[j].Sharpness()
	}
	at := func(theta float64) bounds { return b.bounds(theta, sharpness) }
	return survey{bounds: at, prior: prior, reach: b.reach(20), depth: 20}.rule()
}

// A survey lays panels along θ, each as wide as the items and the prior allow.
type survey struct {
	bounds func(theta float64) bounds
	prior  *density
	depth  float64    // with a prior, it stops where every posterior has fallen by this much, in logs
	reach  [2]float64 // with none, it covers this range
}

func (s survey) rule() rule {
	if s.prior != nil {
		if h, ok := s.prior.Prior.(*Histogram); ok {
			return h.rule()
		}
	}
	var r rule
	edges := s.walk(0)
	slices.Reverse(edges)
	edges = append(edges, s.walk(1)[1:]...)
	for i, to := range edges[1:] {
		from := edges[i]
		for q := range panelNodes {
			theta, width := from+(to-from)*panelX[q], (to-from)*panelW[q]
			logWeight := math.Log(width)
			if s.prior != nil {
				logWeight += s.prior.LogProb(theta)
			}
			r.nodes, r.logWeights, r.widths = append(r.nodes, theta), append(r.logWeights, logWeight), append(r.widths, width)
		}
	}
	return r
}

func (h *Histogram) rule() rule {
	r := rule{nodes: h.Nodes}
	for _, w := range h.Weights {
		r.logWeights = append(r.logWeights, math.Log(w))
	}
	return r
}

// weights returns the rule's weights, scaled to sum to 1.
func (r rule) weights() []float64 {
	w := make([]float64, len(r.nodes))
	total := floats.LogSumExp(r.logWeights)
	for q := range w {
		w[q] = math.Exp(r.logWeights[q] - total)
	}
	return w
}

// maxPanels ends the walk on a prior that is rough everywhere.
const maxPanels = 50_000

// walk goes down (side 0) or up (side 1) from the middle, and returns the edges
// of the panels.
func (s survey) walk(side int) []float64 {
	d, sign := s.prior, float64(2*side-1)
	var start, end, width float64
	if d != nil {
		start, end, width = d.median, d.support[side], 0.999*panelSDs*d.scale
		if math.IsInf(end, 0) {
			end = start + sign*1e9*d.scale
		}
	} else {
		start, end, width = (s.reach[0]+s.reach[1])/2, s.reach[side], s.reach[1]-s.reach[0]
	}
	edges := []float64{start}
	fall := 0.0 // the least by which any posterior's share of the variance has fallen, in logs
	here := s.bounds(start)
	for from := start; sign*(end-from) > 0 && len(edges) < maxPanels; width *= 2 {
		left := sign * (end - from)
		width = min(width, left, here.width)
		if d != nil {
			// A posterior may pile up against the end of the support.
			width = min(width, max(0.7*left, panelSDs/here.rise[side]))
			for width > 1e-11*(d.scale+math.Abs(from)) && !d.smooth(from, from+sign*width) {
				width /= 2
			}
		}
		next := s.bounds(from + sign*width)
		for width > 1.3*next.width {
			width *= 0.7
			next = s.bounds(from + sign*width)
		}
		to := from + sign*width
		if width == left {
			to = end
		}
		edges = append(edges, to)
		if d != nil {
			fall += d.LogProb(to) - d.LogProb(from) + width*max(here.rise[side], next.rise[side]) +
				3*math.Log1p(width/(d.scale+sign*(from-start)))
			if !(fall < 0) {
				fall = 0
			}
			if (fall < -s.depth || math.IsInf(d.LogProb(to), -1)) && sign*(to-d.bulk[side]) >= 0 {
				break
			}
		}
		from, here = to, next
	}
	return edges
}

// reach returns the range of θ outside which all items together are more than
// so many logits from their thresholds.
func (b Bank) reach(logits float64) [2]float64 {
	logits += math.Log(float64(len(b)))
	r := [2]float64{math.Inf(1), math.Inf(-1)}
	for j := range b {
		margin := logits / math.Abs(b[j].Slope)
		r[0] = min(r[0], slices.Min(b[j].Thresholds)-margin)
		r[1] = max(r[1], slices.Max(b[j].Thresholds)+margin)
	}
	return r
}

// bounds holds what is true at some θ of the log-likelihood of every pattern.
type bounds struct {
	rise  [2]float64 // its steepest rise, going down and going up
	width float64    // the widest panel that resolves it
}

func (b Bank) bounds(theta float64, sharpness []float64) bounds {
	var room [usualCategories]category
	at := room[:0]
	out := bounds{width: math.Inf(1)}
	curvature := 0.0
	for j := range b {
		it := &b[j]
		at = it.categories(at, theta)
		var down, up, bend float64
		for _, c := range at {
			down, up, bend = max(down, -c.d1), max(up, c.d1), max(bend, -c.d2)
		}
		out.rise[0] += down
		out.rise[1] += up
		curvature += bend
		distance := max(slices.Min(it.Thresholds)-theta, theta-slices.Max(it.Thresholds))
		if !it.Model.PartialCredit() { // it bends only at its thresholds
			distance = math.Inf(1)
			for _, threshold := range it.Thresholds {
				distance = min(distance, math.Abs(theta-threshold))
			}
		}
		out.width = min(out.width, max(panelSDs/sharpness[j], 0.6*distance))
	}
	out.width = min(out.width, panelSDs/math.Sqrt(curvature))
	return out
}
