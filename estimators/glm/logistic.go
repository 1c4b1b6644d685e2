package glm

import (
	"math"

	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

const (
	maxIterations = 200
	patience      = 15   // iterations, after which separation is suspected
	leastPivot    = 1e-6 // below it, the information has lost too many digits
)

// newton is the scratch of a logistic fit.
type newton struct {
	eta, change []float64 // each row's log odds, and their change in a full step
	variance    []float64 // p (1 − p)
	sign        []float64 // 1 for a case, and otherwise -1
	scaled      []float64
	step        []float64
	separator   separator
}

// maximise runs Newton's method on the basis, where the information is well
// conditioned however the predictors are scaled.
//
// It stops when the log odds settle, not the deviance: with separated data the
// deviance settles too, while some log odds grow by 1 or more in every step.
func (m *Model) maximise(start []float64) error {
	b, s, n := &m.basis, &m.newton, len(m.data.Y)
	s.eta, s.change, s.variance, s.scaled = buffer.Resize(s.eta, n), buffer.Resize(s.change, n), buffer.Resize(s.variance, n), buffer.Resize(s.scaled, n)
	s.step, s.sign = buffer.Resize(s.step, len(m.theta)), buffer.Resize(s.sign, n)
	for i, y := range m.data.Y {
		s.sign[i] = 2*y - 1
	}

	// The error after a step is about its square, but the information and the
	// residuals date from before it. A replicate, which has a start, needs neither.
	tolerance := 1e-9
	if start != nil {
		tolerance = 1e-5
		copy(s.eta, start)
		m.restart()
	} else {
		clear(m.theta)
		clear(s.eta)
		m.update()
	}

	cleared := false // of separation, as far as this basis shows
	for iteration := 1; ; iteration++ {
		pivot := m.direction()
		if !cleared && (iteration > patience || pivot < leastPivot) {
			if err := s.separator.check(m); err != nil {
				return err
			}
			cleared = true
		}
		if iteration == maxIterations {
			return &ConvergenceError{Iterations: iteration}
		}
		if pivot < leastPivot {
			if !m.rebase() {
				return &ConvergenceError{iteration, m.names(func(j int) bool { return b.Tangled[j] })}
			}
			cleared = false
			continue
		}
		largest, settled := m.measure(tolerance)
		if settled {
			vec.AddScaled(m.theta, 1, s.step)
			return nil
		}

		// The likelihood is concave, so it has risen if it is still rising. It has
		// also risen if no log odds moved by 1.79, as p (1 − p) changes by at most
		// a factor e for each unit. Otherwise go back half way.
		length := 1.0
		for m.advance(1); length*largest > 1.5 && m.slope() < 0; m.advance(-length) {
			length /= 2
		}
		vec.AddScaled(m.theta, length, s.step)
	}
}

// restart finds the coefficients on the basis from the log odds.
func (m *Model) restart() {
	s := &m.newton
	m.basis.Solve(m.theta, s.eta)
	combine(s.eta, m.theta, m.basis.Q)
	m.update()
}

// rebase makes the basis orthogonal under the information's own weights, for
// when the rows that shaped it are predicted almost perfectly, as an outlier may
// be. It reports false if a coefficient rests on such rows alone.
func (m *Model) rebase() bool {
	b, s := &m.basis, &m.newton
	vec.Multiply64(s.scaled, m.data.Weights, s.variance)
	for i, r := range m.residuals {
		if math.Abs(r) < 1e-11 {
			s.scaled[i] = 0
		}
	}
	if !b.Factorise(m.data.X, s.scaled) {
		return false
	}
	m.restart()
	for j, q := range b.Q {
		vec.Multiply64(b.WQ[j], m.data.Weights, q)
	}
	return true
}

// direction finds Newton's step. It returns the least pivot of the information,
// relative to the basis's own sum of squares, or 0 if it is singular.
func (m *Model) direction() (pivot float64) {
	b, s := &m.basis, &m.newton
	vec.Dots(s.step, m.residuals, b.WQ)
	for j, wq := range b.WQ {
		vec.Multiply64(s.scaled, wq, s.variance)
		vec.Dots(m.root.Row(j), s.scaled, b.Q[:j+1])
	}
	if !m.root.Factor(0) {
		return 0
	}
	m.root.Solve(s.step)
	combine(s.change, s.step, b.Q)
	pivot = math.Inf(1)
	for j, squares := range b.Squares {
		root := *m.root.At(j, j)
		pivot = min(pivot, root*root/squares)
	}
	return pivot
}

// advance moves the log odds by length steps.
func (m *Model) advance(length float64) {
	vec.AddScaled(m.newton.eta, length, m.newton.change)
	m.update()
}

// update sets the residuals and variances from the odds on the observed
// outcome, so that a tiny residual is exact.
func (m *Model) update() {
	s, n := &m.newton, len(m.residuals)
	vec.Multiply64(s.variance, s.sign, s.eta)
	vec.Exp64(s.variance)
	residuals, signs, variance := m.residuals, s.sign[:n], s.variance[:n]
	for i, odds := range variance {
		miss := 1 / (1 + odds)
		residuals[i], variance[i] = signs[i]*miss, miss*odds*miss
	}
}

// slope returns the log-likelihood's derivative along the step.
func (m *Model) slope() float64 {
	s := &m.newton
	vec.Multiply64(s.scaled, m.data.Weights, s.change)
	return vec.Dot(s.scaled, m.residuals)
}

// measure returns the step's largest change in any row that counts, and whether
// every such change is within the tolerance.
func (m *Model) measure(tolerance float64) (largest float64, settled bool) {
	s, n := &m.newton, len(m.residuals)
	weights, eta := m.data.Weights[:n], s.eta[:n]
	settled = true
	for i, change := range s.change[:n] {
		if change = math.Abs(change); weights[i] > 0 {
			if change > largest {
				largest = change
			}
			settled = settled && change <= tolerance*(1+math.Abs(eta[i]))
		}
	}
	return largest, settled
}
