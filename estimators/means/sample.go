// Package means tests hypotheses about means, as R's t.test and oneway.test
// do, and holds the t distribution.
//
// Data are first reduced to a [Sample] for each group, which several tests can
// share. NaN is a missing value. Nothing here allocates.
package means

import (
	"errors"
	"math"
)

// The reasons for which a test has no result.
var (
	ErrTooFew    = errors.New("too few observations to estimate a variance")
	ErrOneGroup  = errors.New("fewer than two groups have observations")
	ErrConstant  = errors.New("the data are essentially constant, so there is no standard error")
	ErrNotFinite = errors.New("the data hold an infinite value, or one too large to square")
)

// A Sample summarises one group's observations.
type Sample struct {
	N       int
	Mean    float64 // 0 in an empty sample
	Squares float64 // Σ (y − Mean)²
}

// Variance returns Squares / (N − 1).
func (s Sample) Variance() float64 { return s.Squares / float64(s.N-1) }

// Describe summarises the values that are not missing.
func Describe(y []float64) Sample {
	var s Sample
	s.addMean(y)
	s.finishMean()
	s.addSquares(y)
	return s
}

// Differences summarises second − first over the complete pairs. The two must
// be equally long.
func Differences(first, second []float64) Sample {
	var s Sample
	var buffer [64]float64
	pass := func(from int) []float64 {
		d := buffer[:min(len(buffer), len(first)-from)]
		for i := range d {
			d[i] = second[from+i] - first[from+i]
		}
		return d
	}
	for from := 0; from < len(first); from += len(buffer) {
		s.addMean(pass(from))
	}
	s.finishMean()
	for from := 0; from < len(first); from += len(buffer) {
		s.addSquares(pass(from))
	}
	return s
}

// DescribeGroups sets groups[g] to the summary of the y whose code is g. A row
// is left out if its y is missing or its code is not an index of groups.
func DescribeGroups(groups []Sample, y, codes []float64) {
	clear(groups)
	codes, count := codes[:len(y)], float64(len(groups))
	for row, v := range y {
		if code := codes[row]; code >= 0 && code < count && !math.IsNaN(v) {
			s := &groups[int(code)]
			if s.N++; s.N == 1 { // as in addMean
				s.Mean = v
			}
			s.Squares += v - s.Mean
		}
	}
	for g := range groups {
		groups[g].finishMean()
	}
	for row, v := range y {
		if code := codes[row]; code >= 0 && code < count && !math.IsNaN(v) {
			s := &groups[int(code)]
			s.Squares += (v - s.Mean) * (v - s.Mean)
		}
	}
}

// addMean is the first of two passes. Until finishMean, Mean holds the first
// value and Squares the sum of deviations from it, so that constant data have
// exactly no variance and a large offset costs no digits.
func (s *Sample) addMean(y []float64) {
	n, origin, sum := s.N, s.Mean, s.Squares
	for _, v := range y {
		if !math.IsNaN(v) {
			if n == 0 {
				origin = v
			}
			n++
			sum += v - origin
		}
	}
	*s = Sample{n, origin, sum}
}

func (s *Sample) finishMean() {
	s.Mean += s.Squares / float64(max(s.N, 1))
	s.Squares = 0
}

func (s *Sample) addSquares(y []float64) {
	mean, sum := s.Mean, s.Squares
	for _, v := range y {
		if !math.IsNaN(v) {
			sum += (v - mean) * (v - mean)
		}
	}
	s.Squares = sum
}

// checkSE refuses a standard error that is lost in the rounding of a mean of
// the given size, by R's rule.
func checkSE(se, size float64) error {
	const epsilon = 0x1p-52
	switch {
	case !(se+size <= math.MaxFloat64):
		return ErrNotFinite
	case se <= 10*epsilon*size:
		return ErrConstant
	}
	return nil
}
