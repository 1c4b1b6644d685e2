package means

import "math"

// An Alternative is the hypothesis that a test can accept.
type Alternative int

const (
	TwoSided Alternative = iota
	Less                 // the true value is below the null value
	Greater              // the true value is above it
)

// A T is an estimate for which (Estimate − truth) / SE follows Student's t on
// DF degrees of freedom, or the normal distribution if DF is infinite.
type T struct {
	Estimate, SE, DF float64
}

// Statistic returns (Estimate − null) / SE.
func (t T) Statistic(null float64) float64 { return (t.Estimate - null) / t.SE }

// P returns the p-value of the hypothesis that the true value is null.
func (t T) P(null float64, alternative Alternative) float64 {
	switch statistic := t.Statistic(null); alternative {
	case Less:
		return TTail(-statistic, t.DF)
	case Greater:
		return TTail(statistic, t.DF)
	default:
		return 2 * TTail(math.Abs(statistic), t.DF)
	}
}

// Critical returns the size that the statistic must exceed at level alpha.
func (t T) Critical(alpha float64, alternative Alternative) float64 {
	if alternative == TwoSided {
		alpha /= 2
	}
	return TCritical(alpha, t.DF)
}

// Interval returns the 1 − alpha confidence interval, which excludes exactly
// the null values that the test rejects. A one-sided one has an infinite end.
func (t T) Interval(alpha float64, alternative Alternative) (lower, upper float64) {
	margin := t.Critical(alpha, alternative) * t.SE
	lower, upper = t.Estimate-margin, t.Estimate+margin
	switch alternative {
	case Less:
		lower = math.Inf(-1)
	case Greater:
		upper = math.Inf(1)
	}
	return lower, upper
}

// OneSample estimates the mean, with SE = s / √n on n − 1 degrees of freedom.
func OneSample(s Sample) (T, error) {
	if s.N < 2 {
		return T{}, ErrTooFew
	}
	n := float64(s.N)
	t := T{s.Mean, math.Sqrt(s.Variance() / n), n - 1}
	return t, checkSE(t.SE, math.Abs(s.Mean))
}

// Paired estimates the mean of second − first over the complete pairs.
func Paired(first, second []float64) (T, error) {
	return OneSample(Differences(first, second))
}

// Student estimates the second mean minus the first, with a pooled variance on
// n₁ + n₂ − 2 degrees of freedom.
func Student(first, second Sample) (T, error) {
	if first.N < 1 || second.N < 1 || first.N+second.N < 3 {
		return T{}, ErrTooFew
	}
	n1, n2 := float64(first.N), float64(second.N)
	df := n1 + n2 - 2
	return difference(first, second, (first.Squares+second.Squares)/df*(1/n1+1/n2), df)
}

// Welch estimates the second mean minus the first. With v = s² / n for each
// group, SE² = v₁ + v₂ and 1 / DF = Σ (v / SE²)² / (n − 1).
func Welch(first, second Sample) (T, error) {
	if first.N < 2 || second.N < 2 {
		return T{}, ErrTooFew
	}
	n1, n2 := float64(first.N), float64(second.N)
	v1, v2 := first.Variance()/n1, second.Variance()/n2
	share1, share2 := v1/(v1+v2), v2/(v1+v2)
	return difference(first, second, v1+v2, 1/(share1*share1/(n1-1)+share2*share2/(n2-1)))
}

func difference(first, second Sample, variance, df float64) (T, error) {
	t := T{second.Mean - first.Mean, math.Sqrt(variance), df}
	return t, checkSE(t.SE, max(math.Abs(first.Mean), math.Abs(second.Mean)))
}
