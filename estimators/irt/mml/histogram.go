package mml

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/vec"
)

// NormalHistogram returns a normal density on n ≥ 2 equally spaced nodes over
// 4 SDs each side of its mean: the usual start for Fitter.Histogram.
func NormalHistogram(d Normal, n int) irt.Histogram {
	h := irt.Histogram{Nodes: make([]float64, n), Weights: make([]float64, n)}
	for q := range n {
		z := 8*float64(q)/float64(n-1) - 4
		h.Nodes[q], h.Weights[q] = d.Mean+d.SD*z, math.Exp(-z*z/2)
	}
	normalise(h.Weights)
	return h
}

// Histogram estimates the latent distribution from answers to known items, as
// weights on the nodes of start. It also returns the log-likelihood.
//
// It makes the given number of EM updates, each of which replaces a weight by
// the mean of its posterior probabilities (Mislevy, 1984). With 0 updates it
// goes on, by a faster route, until the log-likelihood is within 0.01 of its
// maximum. That estimate is spiky; fewer updates stay nearer the smooth start.
func (f *Fitter) Histogram(bank irt.Bank, r irt.Responses, start irt.Histogram, updates int) (h irt.Histogram, logLik float64, err error) {
	items, err := TwoOccasions{Known: bank}.items()
	if err != nil {
		return h, 0, err
	}
	if err := checkHistogram(start); err != nil {
		return h, 0, err
	}
	if updates < 0 {
		return h, 0, fmt.Errorf("the number of updates is %d: it must be positive, or 0 to converge", updates)
	}
	s, m := &f.likelihood.sample, &f.mixture
	if err := s.read(items, false, r); err != nil {
		return h, 0, err
	}
	m.tabulate(s, bank, start)
	if updates == 0 {
		if err := m.converge(&f.climber); err != nil {
			return h, 0, err
		}
	}
	for range updates {
		m.expect()
		for q, growth := range m.growth {
			if m.weights[q] *= growth; m.weights[q] < tiny {
				m.weights[q] = 0
			}
		}
	}
	m.expect()
	return irt.Histogram{Nodes: slices.Clone(start.Nodes), Weights: slices.Clone(m.weights)}, m.logLik(), nil
}

func checkHistogram(h irt.Histogram) error {
	if len(h.Nodes) < 2 || len(h.Nodes) > maxNodes || len(h.Weights) != len(h.Nodes) {
		return fmt.Errorf("the histogram has %d nodes and %d weights: it needs from 2 to %d nodes, with a weight each", len(h.Nodes), len(h.Weights), maxNodes)
	}
	for q, node := range h.Nodes {
		if !finite(node) || q > 0 && node <= h.Nodes[q-1] {
			return errors.New("the histogram's nodes must be finite and increase")
		}
		if w := h.Weights[q]; !(w > 0) || !finite(w) {
			return fmt.Errorf("the starting weight at %g is %g: it must be positive, since EM can't move a weight from 0", node, w)
		}
	}
	return nil
}

// tiny is the least weight or likelihood whose products aren't denormal.
const tiny = 1e-150

// A mixture is the likelihood of weights on fixed nodes.
type mixture struct {
	sample      *sample
	probability []float64      // by row and node
	conditional blas64.General // by pattern and node: P(pattern | node), each row scaled
	logScale    float64        // what the scaling took from the log-likelihood
	ones        []float64

	weights         []float64
	marginal, share []float64 // by pattern
	growth          []float64 // by node: the factor by which EM multiplies its weight

	information  envelope
	outer, score []float64
}

func (m *mixture) tabulate(s *sample, bank irt.Bank, start irt.Histogram) {
	nodes := len(start.Nodes)
	stride := (nodes + vec.Width - 1) / vec.Width * vec.Width
	m.sample, m.weights = s, append(m.weights[:0], start.Weights...)
	normalise(m.weights)
	m.probability, m.ones = zeros(m.probability, s.height()*stride), zeros(m.ones, stride)
	var p []float64
	for q, theta := range start.Nodes {
		m.ones[q] = 1
		for j := range bank {
			p = bank[j].Probabilities(p, theta)
			for k := range p {
				m.probability[(s.row(pre, j)+k)*stride+q] = atLeast(p[k], floor)
			}
		}
	}

	n := len(s.patterns)
	m.conditional = blas64.General{Rows: n, Cols: nodes, Stride: stride, Data: zeros(m.conditional.Data, n*stride)}
	m.marginal, m.share, m.growth = zeros(m.marginal, n), zeros(m.share, n), zeros(m.growth, nodes)
	m.logScale = 0
	for i := range s.patterns {
		row := m.conditional.Data[i*stride:][:stride]
		sum, logScale := product(row, m.ones, m.probability, s.answers(&s.patterns[i], pre), stride)
		m.logScale += s.patterns[i].people * (math.Log(sum) + logScale)
		for q, v := range row {
			row[q] = atLeast(v/sum, tiny)
		}
	}
}

// expect sets marginal and growth from the weights.
func (m *mixture) expect() {
	vector := func(v []float64) blas64.Vector { return blas64.Vector{N: len(v), Inc: 1, Data: v} }
	blas64.Gemv(blas.NoTrans, 1, m.conditional, vector(m.weights), 0, vector(m.marginal))
	for i, p := range m.marginal {
		m.share[i] = m.sample.patterns[i].people / p
	}
	blas64.Gemv(blas.Trans, 1/m.sample.people[pre], m.conditional, vector(m.share), 0, vector(m.growth))
}

func (m *mixture) logLik() float64 {
	sum := logSum{logs: m.logScale}
	for i, p := range m.marginal {
		sum.add(m.sample.patterns[i].people, p)
	}
	return sum.value()
}

// converge maximises over the weights' square roots, in which a weight of 0 is
// an ordinary maximum. The log-likelihood is concave in the weights, so it can
// rise by at most n (greatest growth − 1) (Lindsay, 1983).
func (m *mixture) converge(c *climber) error {
	const gap, limit = 0.01, 1000
	c.reset(len(m.weights))
	for q, w := range m.weights {
		c.x[q] = math.Sqrt(w)
	}
	c.refresh(m)
	for iteration := range limit {
		// Growth is inversely proportional to the weights' sum.
		if total := normalise(m.weights); m.sample.people[pre]*(total*slices.Max(m.growth)-1) < gap {
			return nil
		}
		if iteration%4 == 0 { // measuring costs as much as many evaluations
			for q, root := range c.x {
				// A root of 0 has no gradient, even if the node deserves weight.
				if math.Abs(root) < 1e-4 && m.sample.people[pre]*(m.growth[q]-1) > gap/2 {
					c.x[q] = 1e-3
				}
			}
			c.refresh(m)
			m.measure(c.x)
			c.forget()
		}
		if c.aim(m); !c.climb(m, 1) {
			c.refresh(m)
		}
	}
	return &Failure{Reason: NotConverged, detail: "the histogram did not converge: ask for a fixed number of updates"}
}

// evaluate returns log L − n Σ weights, which is greatest where they sum to 1.
func (m *mixture) evaluate(roots, gradient []float64) float64 {
	for q, root := range roots {
		m.weights[q] = atLeast(root*root, tiny)
	}
	m.expect()
	n, value := m.sample.people[pre], m.logLik()
	for q, root := range roots {
		value -= n * m.weights[q]
		gradient[q] = 2 * n * root * (m.growth[q] - 1)
	}
	return value
}

// measure sets information to minus the Hessian at the last evaluation,
// 4 Σ ssᵀ + 2n diag(1 − growth) with s = root × conditional / marginal, but with
// the second term made positive.
func (m *mixture) measure(roots []float64) {
	stride := m.conditional.Stride
	m.outer, m.score = zeros(m.outer, len(roots)*stride), zeros(m.score, stride)
	for i, marginal := range m.marginal {
		for q, v := range m.conditional.Data[i*stride:][:len(roots)] {
			m.score[q] = roots[q] * v / marginal
		}
		for q, s := range m.score[:len(roots)] {
			if math.Abs(s) > 1e-6 {
				vec.AddScaled(m.outer[q*stride:][:(q/vec.Width+1)*vec.Width], 4*s*m.sample.patterns[i].people, m.score)
			}
		}
	}
	e := &m.information
	e.first = zeros(e.first, len(roots))
	e.allocate()
	for q, growth := range m.growth {
		copy(e.row(q, 0, q+1), m.outer[q*stride:])
		*e.at(q, q) += 2*m.sample.people[pre]*math.Abs(1-growth) + 1e-3
	}
	e.factor()
}

func (m *mixture) precondition(v []float64) { m.information.solve(v) }

// normalise scales weights to sum to 1, and returns what they summed to.
func normalise(weights []float64) (total float64) {
	for _, w := range weights {
		total += w
	}
	for q := range weights {
		weights[q] /= total
	}
	return total
}
