package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deltasim/deltasim/internal/vec"
)

// A meanPlan holds what the kernel needs for EAP: nodes, and their weights.
//
// Priors that suit the bank's home lattice share its likelihoods, and differ
// only in their weights. Any other prior has a rule of its own, and joins the
// log-likelihood before the exponential, where no conflict between the two can
// underflow.
type meanPlan struct {
	shared  bool
	weights [][3]float32 // w, wθ and wθ², with θ measured from the prior's median

	// How to get each node from the table's. Empty if they are the table's.
	first    []int32
	stencils []vec.Stencil

	logPrior []float32
}

// maxNodes is the most nodes in a rule for the kernel.
const maxNodes = 1 << 13

func (s *Batch) prepareMean(p *plan) {
	m := &p.mean
	m.weights, m.first, m.stencils = m.weights[:0], m.first[:0], m.stencils[:0]
	home, sum := s.shape.home()
	if m.shared = s.suits(p, home, sum); !m.shared {
		s.prepareRule(p, home)
		return
	}
	p.table = s.table(home, nil)
	d, w := p.density, m.logPrior
	if sum != home {
		w = m.setLogPrior(d, sum)
		for q := range sum.n {
			m.interpolate(home, sum.node(q), 0)
		}
	}
	vec.Exp(w, w)
	for q, weight := range w[:sum.n] {
		x := float32(sum.node(q) - d.median)
		m.weights = append(m.weights, [3]float32{weight, weight * x, weight * x * x})
	}
}

// setLogPrior tabulates the log density, less its largest value.
func (m *meanPlan) setLogPrior(d *density, l lattice) []float32 {
	m.logPrior = resize(m.logPrior, vec.Padded(l.n))
	fill(m.logPrior, -1e9)
	for q := range l.n {
		m.logPrior[q] = float32(max(d.LogProb(l.node(q))-d.top, -1e9))
	}
	vec.Scale(m.logPrior, 1, m.logPrior, -slices.Max(m.logPrior))
	return m.logPrior
}

// suits reports whether trapezoids on the lattice sum integrate every posterior
// under the plan's prior. It leaves the prior's values on home in logPrior.
func (s *Batch) suits(p *plan, home, sum lattice) bool {
	d := p.density
	if sum.n > maxNodes || d.support[0] > home.first || d.support[1] < home.last() ||
		d.bulk[0]+d.scale/2 < sum.first || d.bulk[1]-d.scale/2 > sum.last() || !d.resolvedBy(home.step) {
		return false
	}
	t := s.table(home, nil)
	if t == nil {
		return false
	}
	logPrior := p.mean.setLogPrior(d, home)[:home.n]
	var bend float32
	for q := 1; q+1 < home.n; q++ {
		if logPrior[q] > -30 {
			bend = max(bend, 2*logPrior[q]-logPrior[q-1]-logPrior[q+1])
		}
	}
	if bend == 0 || sum.step > s.shape.posteriorStep(float64(bend)/(home.step*home.step)) {
		return false
	}
	// Every model has a monotone likelihood ratio, so no posterior has more mass
	// beyond an end than the extreme pattern's.
	ends := [2]int{0, home.n - 1}
	if sum != home {
		ends = [2]int{margin, home.n - 1 - margin}
	}
	for side, logL := range t.extremes {
		top := float32(math.Inf(-1))
		for q, w := range logPrior {
			top = max(top, w+logL[q])
		}
		end := ends[side]
		if top < -20 || float64(top-logPrior[end]-logL[end]) < 9+math.Log(max(1, d.scale)) {
			return false
		}
	}
	return true
}

// prepareRule gives the prior a rule of its own. Nodes within the home lattice
// are interpolated, and those beyond it are tabulated.
func (s *Batch) prepareRule(p *plan, home lattice) {
	d, m := p.density, &p.mean
	r := d.rule(s.shape.envelope(4*min(s.shape.smoothStep(), s.shape.posteriorStep(0)), s.shape.rise))
	if len(r.nodes) > maxNodes {
		return
	}
	// Far from the items a likelihood is constant or nil, so there a whole tail
	// of the prior needs only one node.
	from, to := 0, len(r.nodes)
	if zone, far := s.shape.zone, 16/s.shape.weakest; d.median > zone[0] && d.median < zone[1] {
		from, _ = slices.BinarySearch(r.nodes, min(zone[0]-far, d.body[0]))
		to, _ = slices.BinarySearch(r.nodes, math.Nextafter(max(zone[1]+far, d.body[1]), math.Inf(1)))
	}
	inner, top := home.inner(), floats.Max(r.logWeights)
	s.extra = s.extra[:0]
	add := func(theta float64, from, to int) {
		if from == to {
			return
		}
		logWeight, mean, sd := r.logWeights[from], theta, 0.0
		if to > from+1 {
			logWeight = floats.LogSumExp(r.logWeights[from:to])
			mean, sd = posterior(r.nodes[from:to], r.logWeights[from:to])
		}
		if math.IsInf(logWeight, -1) {
			return
		}
		mean -= d.median
		m.weights = append(m.weights, [3]float32{1, float32(mean), float32(mean*mean + sd*sd)})
		if theta >= inner.first && theta <= inner.last() {
			m.interpolate(home, theta, logWeight-top)
			return
		}
		s.extra = append(s.extra, theta)
		m.first = append(m.first, int32(home.n+len(s.extra)-vec.Taps))
		m.stencils = append(m.stencils, vec.Stencil{vec.Taps - 1: 1, vec.Taps: float32(logWeight - top)})
	}
	add(r.nodes[max(from-1, 0)], 0, from)
	for q := from; q < to; q++ {
		add(r.nodes[q], q, q+1)
	}
	add(r.nodes[min(to, len(r.nodes)-1)], to, len(r.nodes))
	p.table = s.table(home, s.extra)
}

// interpolate adds a node at θ, whose value is the lattice's plus a constant.
func (m *meanPlan) interpolate(l lattice, theta, constant float64) {
	t := (theta - l.first) / l.step
	nearest := min(max(math.Round(t), margin), float64(l.n-1-margin))
	t -= nearest
	stencil := vec.Stencil{vec.Taps: float32(constant)}
	for i := range vec.Taps {
		w := 0.0
		for k := vec.Taps - 1; k >= 0; k-- {
			w = w*t + lagrange[k][i]
		}
		stencil[i] = float32(w)
	}
	m.first, m.stencils = append(m.first, int32(nearest)-margin), append(m.stencils, stencil)
}

func (s *Batch) scoreMeans(p *plan) {
	b, m := &s.block, &p.mean
	if !m.shared || !b.sharing {
		b.scratch, b.sharing = resize(b.scratch, len(m.weights)), m.shared
		logMass := b.byNode
		if len(m.stencils) > 0 {
			vec.Combine(b.scratch, b.byNode, m.first, m.stencils)
			logMass = b.scratch
		}
		vec.Normalise(b.scratch, logMass)
	}
	vec.Moments(&b.estimate[0], &b.estimate[1], b.scratch, m.weights)
	b.keep(p, p.density.median, func(lane int) (float64, float64) { return p.score(s.patterns.get(b.from + lane)) })
}
