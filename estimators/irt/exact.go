package irt

import (
	"bytes"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/deltasim/deltasim/internal/vec"
)

// exact scores patterns in float64, for one bank and one resolved scorer. It
// tabulates an item on the nodes of a rule when it first needs it.
type exact struct {
	bank Bank
	Scorer
	density *density // of the prior, if there is one
	sums    []SumScore

	rule
	tables   []itemTable
	complete []float64 // the penalty at each node, when every item is answered

	values, info, drift []float64 // scratch, by node
	at                  []category
}

// An itemTable holds an item's functions at each node.
type itemTable struct {
	logP  [][]float64 // by category
	info  []float64
	drift []float64 // J − I′
}

func (e *exact) score(pattern []uint8) (theta, se float64) {
	answered, sum := 0, 0
	for _, x := range pattern {
		if x != Missing {
			answered++
			sum += int(x)
		}
	}
	complete := answered == len(e.bank)
	if answered == 0 || e.Estimator == EAPSum && !complete {
		return math.NaN(), math.NaN()
	}
	if e.Estimator == EAPSum {
		row := e.sumTable()[sum]
		return row.Theta, row.SE
	}
	if e.Estimator == ML {
		for _, sign := range [...]float64{-1, 1} {
			if e.bank.limit(pattern, sign) == 0 {
				return math.Inf(int(sign)), math.NaN()
			}
		}
	}
	if e.tables == nil {
		e.layNodes()
	}
	switch {
	case e.Estimator == EAP:
		copy(e.values, e.logWeights)
	case complete || e.Estimator != WML:
		if e.complete == nil {
			e.complete = make([]float64, len(e.nodes))
			e.penalise(e.complete, pattern)
		}
		copy(e.values, e.complete)
	default:
		e.penalise(e.values, pattern)
	}
	for j, x := range pattern {
		if x != Missing {
			vec.AddScaled(e.values, 1, e.item(j).logP[x])
		}
	}
	if e.Estimator == EAP {
		return posterior(e.nodes, e.values)
	}
	return e.maximise(pattern, e.nodes, e.values, 1)
}

// sumTable returns the look-up table of EAPSum.
func (e *exact) sumTable() []SumScore {
	if e.sums == nil {
		e.sums = e.bank.SumScoreTable(e.density.Prior)
	}
	return e.sums
}

func (e *exact) layNodes() {
	e.rule = newRule(e.bank, e.density)
	n := len(e.nodes)
	e.tables = make([]itemTable, len(e.bank))
	e.values, e.info, e.drift = make([]float64, n), make([]float64, n), make([]float64, n)
}

// item returns item j's table.
func (e *exact) item(j int) *itemTable {
	it, t, n := &e.bank[j], &e.tables[j], len(e.nodes)
	if t.logP != nil {
		return t
	}
	rows := matrix(it.Categories()+2, n)
	t.info, t.drift, t.logP = rows[0], rows[1], rows[2:]
	for q, theta := range e.nodes {
		e.at = it.categories(e.at, theta)
		for k, row := range t.logP {
			row[q] = it.logProbability(e.at, k, theta)
		}
		var info information
		info.add(e.at)
		t.info[q], t.drift[q] = info.i, info.j-info.i1
	}
	return t
}

// penalise sets dst to what a modal estimator adds to the log-likelihood.
func (e *exact) penalise(dst []float64, pattern []uint8) {
	switch e.Estimator {
	case MAP:
		for q, theta := range e.nodes {
			dst[q] = e.density.LogProb(theta)
		}
	case WML:
		clear(e.info)
		clear(e.drift)
		for j, x := range pattern {
			if x != Missing {
				floats.Add(e.info, e.item(j).info)
				if e.Warm {
					floats.Add(e.drift, e.item(j).drift)
				}
			}
		}
		// Warm's penalty ∫ J/2I is ½ log I + ∫ (J − I′)/2I. Trapezoids are
		// good enough to find its peaks.
		var integral, last float64
		for q, info := range e.info {
			if e.Warm && q > 0 && info > 0 {
				slope := e.drift[q] / (2 * info)
				integral += (last + slope) / 2 * (e.nodes[q] - e.nodes[q-1])
				last = slope
			}
			dst[q] = math.Log(info)/2 + integral
		}
	}
}

// posterior returns the mean and standard deviation of the distribution with
// these unnormalised log masses.
func posterior(nodes, logMass []float64) (mean, sd float64) {
	peak := floats.MaxIdx(logMass)
	var m0, m1, m2 float64
	for q, l := range logMass {
		// A node far out in a heavy tail can add to the variance with little mass.
		if l -= logMass[peak]; l > -30 || l > -90 && math.Abs(nodes[q]-nodes[peak]) > 30 {
			w, d := math.Exp(l), nodes[q]-nodes[peak]
			m0, m1, m2 = m0+w, m1+w*d, m2+w*d*d
		}
	}
	m1 /= m0
	return nodes[peak] + m1, math.Sqrt(max(0, m2/m0-m1*m1))
}

// A pattern is sparse if it has at most fewAnswers to a bank of at least sparseBank items.
const fewAnswers, sparseBank = 3, 48

// settle scores in float64 a pattern that the kernel couldn't. One of a few answers
// is scored on its own items, to spare laying nodes for the whole bank.
func (e *exact) settle(pattern []uint8) (theta, se float64) {
	answered := len(pattern) - bytes.Count(pattern, []byte{Missing})
	if len(pattern) < sparseBank || answered > fewAnswers {
		return e.score(pattern)
	}
	own, answers := exact{bank: make(Bank, 0, answered), Scorer: e.Scorer, density: e.density}, make([]uint8, 0, answered)
	for j, x := range pattern {
		if x != Missing {
			own.bank, answers = append(own.bank, e.bank[j]), append(answers, x)
		}
	}
	return own.score(answers)
}
