package irt

import (
	"math"
	"slices"
)

// A shape is what the choice of nodes needs to know about a bank.
type shape struct {
	// Every finite peak of a likelihood, weighted or not, lies in the zone.
	zone      [2]float64
	weakest   float64 // the smallest slope, in size
	sharpness float64 // of the sharpest item
	rise      float64 // a bound on |l′|, for the log-likelihood l of any pattern
	curvature float64 // a bound on −l″
}

// zoneRise is how steeply l can still rise at the zone's edge, as a share of the
// weakest slope. Out there ½ log I falls faster, at nearly half that slope.
const zoneRise = 0.3

func newShape(b Bank) shape {
	s := shape{weakest: math.Inf(1)}
	for j := range b {
		it := &b[j]
		a, sharpness := math.Abs(it.Slope), it.Sharpness()
		s.weakest, s.sharpness = min(s.weakest, a), max(s.sharpness, sharpness)
		if it.partialCredit() {
			s.rise += a * float64(len(it.Thresholds))
			s.curvature += sharpness * sharpness / 4
		} else {
			s.rise += a
			s.curvature += a * a / 4 * float64(min(2, len(it.Thresholds)))
		}
	}
	for side, sign := range [...]float64{-1, 1} {
		s.zone[side] = sign * b.zoneEdge(sign, zoneRise*s.weakest)
	}
	return s
}

// zoneEdge solves Σ a exp(−a (x − b)) = rise, where x and each item's outermost
// threshold b are measured in the direction of sign. The logarithm of the sum is
// convex, so Newton's method approaches the root from below.
func (b Bank) zoneEdge(sign, rise float64) float64 {
	outermost := func(it *Item) float64 {
		if sign < 0 {
			return -slices.Min(it.Thresholds)
		}
		return slices.Max(it.Thresholds)
	}
	x := math.Inf(-1)
	for j := range b {
		x = max(x, outermost(&b[j])+1/math.Abs(b[j].Slope))
	}
	for {
		var sum, slope float64
		for j := range b {
			a := math.Abs(b[j].Slope)
			term := a * math.Exp(a*(outermost(&b[j])-x))
			sum, slope = sum+term, slope+a*term
		}
		excess := math.Log(sum / rise)
		x += excess * sum / slope
		if !(excess > 0.3) {
			return x
		}
	}
}

// smoothStep returns the step at which nine nodes interpolate log-likelihoods.
// A peak's error is proportional to (a·step)⁸/a, so gentle items, which put θ on
// a wide scale, need more nodes to a logit. So do a few items, between which the
// information dips sharply.
func (s shape) smoothStep() float64 {
	a := s.sharpness
	return 0.65 / a * min(1, math.Pow(a/2.5, 1.0/8)) * min(1, max(0.7, math.Pow(s.curvature/(5*a*a), 0.25)))
}

// posteriorStep returns the step at which trapezoids integrate any posterior,
// given the prior's precision. On a bell of width σ, with x = 2πσ/step, their
// error in the standard deviation is σ x² exp(−x²/2).
func (s shape) posteriorStep(precision float64) float64 {
	sigma := 1 / math.Sqrt(s.curvature+precision)
	return 2 * math.Pi * sigma / math.Sqrt(20+2.3*math.Log(max(1, sigma/0.2)))
}

// A lattice is n equally spaced nodes.
type lattice struct {
	first, step float64
	n           int
}

// maxLattice is the most nodes in a table. Banks that need more, whose slopes
// differ by a factor of hundreds, are scored in float64.
const maxLattice = 1024

// margin is the number of nodes that interpolation needs on each side.
const margin = 4

func newLattice(from, to, step float64) lattice {
	return lattice{from, step, int(min(math.Ceil((to-from)/step), 1e9)) + 1}
}

func (l lattice) node(q int) float64 { return l.first + float64(q)*l.step }
func (l lattice) last() float64      { return l.node(l.n - 1) }

// inner returns the nodes around which a function can be interpolated.
func (l lattice) inner() lattice { return lattice{l.node(margin), l.step, l.n - 2*margin} }

// A grid is a lattice on which a bank is tabulated, and one on which posteriors
// are summed. The two differ for a long test: its posteriors are narrow, but its
// log-likelihoods are as smooth as a short test's, and can be interpolated.
type grid struct {
	lattice
	sum lattice // empty where each prior brings its own rule
}

func (g grid) interpolated() bool { return g.sum != g.lattice }

// home returns the bank's usual grid. It depends on the items alone, yet suits
// priors near N(0, 1), so that most scorers share their work.
func (s shape) home() grid {
	const standard = 6
	if math.Abs(s.zone[0]+s.zone[1])/2 < standard && 2*standard/s.smoothStep() < maxLattice/4 {
		return s.grid(-standard, standard, 2)
	}
	return s.grid(s.zone[0], s.zone[1], 0)
}

// grid returns a grid over the zone and this range, for priors up to this precision.
func (s shape) grid(from, to, precision float64) grid {
	step, fine := s.smoothStep(), s.posteriorStep(precision)
	if fine > 0.7*step {
		step = min(step, fine)
		l := newLattice(min(from, s.zone[0]-margin*step), max(to, s.zone[1]+margin*step), step)
		return grid{l, l}
	}
	// One margin is for interpolation, and one for a long test's extreme patterns.
	l := newLattice(min(from, s.zone[0])-2*margin*step, max(to, s.zone[1])+2*margin*step, step)
	sum := newLattice(l.inner().first, l.inner().last(), fine)
	sum.n--
	return grid{l, sum}
}

// An envelope bounds the log-likelihoods of a bank. It is rounded coarsely, so
// that banks drawn from one design share it, and with it a prior's rule.
type envelope struct {
	zone                 [2]float64
	width, rise, weakest float64
}

// envelope asks for panels of at most this width, on which l has at most this slope.
func (s shape) envelope(width, rise float64) envelope {
	down := func(x, rungs float64) float64 { return math.Exp2(math.Floor(rungs*math.Log2(x)) / rungs) }
	unit := down(2/s.sharpness, 1)
	return envelope{
		zone:  [2]float64{unit * math.Floor(s.zone[0]/unit), unit * math.Ceil(s.zone[1]/unit)},
		width: down(width, 4), rise: 2 * down(rise, 1), weakest: down(s.weakest, 1),
	}
}

func (e envelope) bounds(theta float64) bounds {
	b := bounds{rise: [2]float64{e.rise, e.rise}, width: e.width}
	for side, distance := range [...]float64{e.zone[0] - theta, theta - e.zone[1]} {
		if distance > 0 {
			b.rise[side] = min(e.rise, 2*zoneRise*e.weakest*math.Exp(-e.weakest*distance))
			b.width += 0.7 * distance
		}
	}
	return b
}

// panels returns the number of panels in the zone.
func (e envelope) panels() float64 { return (e.zone[1] - e.zone[0]) / e.width }

// A priorRule is a rule for one prior and any bank within an envelope.
type priorRule struct {
	rule
	concave bool // whether the log density is, at the nodes
}

func (d *density) rule(e envelope) priorRule {
	return remember(&d.rules, e, func() priorRule {
		r := priorRule{rule: survey{bounds: e.bounds, prior: d, depth: 13}.rule()}
		r.concave = r.widths != nil
		for q, last := 1, math.Inf(1); r.concave && q < len(r.nodes); q++ {
			slope := (d.LogProb(r.nodes[q]) - d.LogProb(r.nodes[q-1])) / (r.nodes[q] - r.nodes[q-1])
			r.concave, last = slope <= last+1e-9/d.scale, slope
		}
		return r
	})
}
