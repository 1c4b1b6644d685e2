// Package glm fits linear and logistic regressions, as R's lm and glm do, and
// gives them the standard errors of a complex survey, as R's survey does.
//
// Where R would return NA or a huge coefficient, a fit here fails with a
// [CollinearityError] or a [SeparationError] that names the columns.
//
// A [Model], a [Survey] and a [Ranking] are workspaces. Their zero values are
// ready, they allocate only to grow, and each serves one goroutine.
package glm

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/deltasim/deltasim/estimators/means"
	"github.com/deltasim/deltasim/internal/vec"
)

// A Family is a kind of regression.
type Family int

const (
	Linear   Family = iota // least squares
	Logistic               // maximum likelihood, for a response of 0 and 1
)

// Data are the complete rows that a model is fitted to.
type Data struct {
	X     [][]float64 // by column; the intercept, if any, should be the first
	Names []string    // one for each column, for errors
	Y     []float64

	// Weights may be nil. The estimate solves Σ w x (y − fitted) = 0, and rows
	// of weight 0 don't count.
	Weights []float64
}

// A Model is a fitted regression. Each Fit overwrites its slices, and its other
// methods describe the last Fit, which must have succeeded.
type Model struct {
	Coefficients []float64
	Fitted       []float64 // each row's mean, or probability

	// SE and DF are first those of lm or glm, for which weights are precisions
	// or frequencies, and a logistic DF is infinite. Linearise and Jackknife
	// replace them.
	SE []float64
	DF float64

	Sigma      float64 // the residual SD of a linear model; 1 for a logistic one
	ResidualDF int     // rows that count, less coefficients

	family    Family
	data      Data // the caller's slices, with ones for nil weights
	basis     basis
	theta     []float64   // the coefficients on the basis
	residuals []float64   // y − fitted
	root      [][]float64 // L, where L L' is the information about theta if Sigma is 1
	factor    [][]float64 // the triangle L⁻¹ T', so that (X'WX)⁻¹ = factor' factor
	ones      []float64
	row       []float64
	newton    newton
	design    designWork
}

// Fit estimates the model. It doesn't change d, and reads it again in
// Linearise and Jackknife.
func (m *Model) Fit(family Family, d Data) error {
	if err := m.estimate(family, d, nil); err != nil {
		return err
	}
	p := len(d.X)
	m.SE, m.row = resize(m.SE, p), resize(m.row, p)
	var squares float64
	for i, r := range m.residuals {
		squares += m.data.Weights[i] * r * r
	}
	m.Sigma, m.DF = math.Sqrt(squares/float64(m.ResidualDF)), float64(m.ResidualDF)
	if family == Logistic {
		m.Sigma, m.DF = 1, math.Inf(1)
	} else if math.Sqrt(squares) <= m.basis.rounding(m.Coefficients) {
		return ErrPerfectFit
	}
	m.Fitted = family.Predict(m.Fitted, m.basis.q, m.theta) // not y − residual, which would break ties
	m.factor = reshape(m.factor, p, p)
	for j := range p {
		for k := range p {
			m.row[k] = m.basis.t[k][j]
		}
		forward(m.root, m.row)
		m.SE[j] = m.Sigma * floats.Norm(m.row, 2)
		for k := range p {
			m.factor[k][j] = m.row[k]
		}
	}
	return nil
}

// estimate finds the coefficients. A logistic fit starts from the log odds in
// start, if there are any.
func (m *Model) estimate(family Family, d Data, start []float64) error {
	if err := m.accept(family, d); err != nil {
		return err
	}
	n, p, b := len(d.Y), len(d.X), &m.basis
	full := b.factorise(d.X, m.data.Weights)
	for j, size := range b.size {
		if !finite(size) {
			return largestValue(d.Names[j], d.X[j])
		}
	}
	if !full {
		return &CollinearityError{
			Columns:   m.names(func(j int) bool { return b.tangled[j] }),
			Redundant: m.names(func(j int) bool { return b.squares[j] == 0 }),
		}
	}
	m.theta, m.residuals, m.root = resize(m.theta, p), resize(m.residuals, n), reshape(m.root, p, p)
	if family == Logistic {
		if err := m.maximise(start); err != nil {
			return err
		}
	} else {
		copy(m.residuals, d.Y)
		b.solve(m.theta, m.residuals)
		for j, row := range m.root {
			clear(row)
			row[j] = math.Sqrt(b.squares[j])
		}
	}
	m.Coefficients = resize(m.Coefficients, p)
	combine(m.Coefficients, m.theta, b.t)
	return nil
}

// accept checks all of the data but X's values, whose faults show in the basis.
func (m *Model) accept(family Family, d Data) error {
	n := len(d.Y)
	if d.Weights == nil {
		for len(m.ones) < n {
			m.ones = append(m.ones, 1)
		}
		d.Weights = m.ones[:n]
	}
	if len(d.X) == 0 {
		return errors.New("the model has no coefficients")
	}
	for _, x := range d.X {
		if len(x) != n || len(d.Weights) != n || len(d.Names) != len(d.X) {
			return fmt.Errorf("each column needs a name, and it and the weights need the response's %d rows", n)
		}
	}
	m.family, m.data, m.ResidualDF = family, d, -len(d.X)
	for i, y := range d.Y {
		switch w := d.Weights[i]; {
		case family == Logistic && y != 0 && y != 1:
			return &ValueError{"the response", i, y, "0 or 1"}
		case !finite(y * y):
			return &ValueError{"the response", i, y, wantFinite}
		case !validWeight(w):
			return weightError(i, w)
		case w > 0:
			m.ResidualDF++
		}
	}
	if m.ResidualDF < 1 {
		return ErrTooFew
	}
	return nil
}

const wantFinite = "a number small enough to square"

func finite(v float64) bool      { return math.Abs(v) <= math.MaxFloat64 }
func validWeight(w float64) bool { return w >= 0 && w <= math.MaxFloat64 }

func weightError(row int, w float64) error {
	return &ValueError{"the weight", row, w, "a number, 0 or more"}
}

func largestValue(name string, x []float64) error {
	row := 0
	for i, v := range x {
		if math.IsNaN(v) || math.Abs(v) > math.Abs(x[row]) {
			row = i
		}
	}
	return &ValueError{name, row, x[row], wantFinite}
}

func (m *Model) names(chosen func(j int) bool) (names []string) {
	for j, name := range m.data.Names {
		if chosen(j) {
			names = append(names, name)
		}
	}
	return names
}

// T returns coefficient j with its SE and DF, for tests and Wald intervals.
func (m *Model) T(j int) means.T {
	return means.T{Estimate: m.Coefficients[j], SE: m.SE[j], DF: m.DF}
}

// Predict returns the mean, or probability, of each row of x, in dst's memory if
// that is large enough. A row with a NaN gets NaN.
func (m *Model) Predict(dst []float64, x [][]float64) []float64 {
	return m.family.Predict(dst, x, m.Coefficients)
}

// Predict is [Model.Predict] for given coefficients, one for each column of x.
func (f Family) Predict(dst []float64, x [][]float64, coefficients []float64) []float64 {
	dst = resize(dst, len(x[0]))
	combine(dst, coefficients, x)
	if f == Logistic {
		vec.Exp64(dst)
		for i, odds := range dst {
			dst[i] = odds / (1 + odds)
		}
	}
	return dst
}

// Leverage returns h = v' (X'WX)⁻¹ v for each row v of x, in dst's memory if that
// is large enough. W holds the weights, times p (1 − p) in a logistic model. So
// Sigma √h is the SE of a linear predictor, and W h is R's hatvalues.
func (m *Model) Leverage(dst []float64, x [][]float64) []float64 {
	dst, m.row = resize(dst, len(x[0])), resize(m.row, len(x[0]))
	clear(dst)
	for k, factor := range m.factor {
		combine(m.row, factor, x[:k+1])
		for i, v := range m.row {
			dst[i] += v * v
		}
	}
	return dst
}
