package means

import "math"

// An F is a test that several groups have one mean. The tests ignore empty
// groups, and need two observations in each of the others.
type F struct {
	Statistic, DF1, DF2 float64
}

// P returns the test's p-value.
func (f F) P() float64 { return FTail(f.Statistic, f.DF1, f.DF2) }

// OneWay is the analysis of variance, which assumes equal variances.
func OneWay(groups []Sample) (F, error) {
	l, err := newLayout(groups)
	if err != nil {
		return F{}, err
	}
	return F{l.between / (l.k - 1) / (l.within / (l.n - l.k)), l.k - 1, l.n - l.k}, nil
}

// WelchOneWay is Welch's test (1951, Biometrika 38:330). With weights w = n / s²,
// their weighted mean m of the k means, and L = Σ (1 − w/Σw)² / (n − 1) / (k² − 1),
//
//	F = Σ w (mean − m)² / ((k − 1) (1 + 2 (k − 2) L)),  DF2 = 1 / (3 L).
//
// One constant group is enough for ErrConstant, as its weight is infinite.
func WelchOneWay(groups []Sample) (F, error) {
	l, err := newLayout(groups)
	if err != nil {
		return F{}, err
	}
	var total, shift float64
	for _, g := range groups {
		if g.N > 0 {
			w := float64(g.N) / g.Variance()
			if err := checkSE(1/math.Sqrt(w), math.Abs(g.Mean)); err != nil {
				return F{}, err
			}
			total += w
			shift += w * (g.Mean - l.mean)
		}
	}
	var between, lambda float64
	for _, g := range groups {
		if g.N > 0 {
			w, d := float64(g.N)/g.Variance(), g.Mean-l.mean-shift/total
			between += w * d * d
			lambda += (1 - w/total) * (1 - w/total) / float64(g.N-1)
		}
	}
	lambda /= l.k*l.k - 1
	return F{between / ((l.k - 1) * (1 + 2*(l.k-2)*lambda)), l.k - 1, 1 / (3 * lambda)}, nil
}

// BrownForsythe is the F* test of means (1974, Technometrics 16:129). With
// c = (1 − n/N) s² for each group,
//
//	F* = Σ n (mean − grand mean)² / Σ c,  1 / DF2 = Σ (c / Σc)² / (n − 1).
func BrownForsythe(groups []Sample) (F, error) {
	l, err := newLayout(groups)
	if err != nil {
		return F{}, err
	}
	var total, squares float64
	for _, g := range groups {
		if g.N > 0 {
			c := (1 - float64(g.N)/l.n) * g.Variance() / l.within // scaled, so that c² is finite
			total += c
			squares += c * c / float64(g.N-1)
		}
	}
	return F{l.between / l.within / total, l.k - 1, total * total / squares}, nil
}

// A layout holds the totals of a one-way design.
type layout struct {
	k, n            float64 // groups and observations
	mean            float64
	between, within float64 // sums of squares
}

func newLayout(groups []Sample) (l layout, err error) {
	for _, g := range groups {
		if g.N == 1 {
			return l, ErrTooFew
		}
		if g.N > 0 {
			l.k++
			l.n += float64(g.N)
			l.mean += float64(g.N) * g.Mean
			l.within += g.Squares
		}
	}
	if l.k < 2 {
		return l, ErrOneGroup
	}
	l.mean /= l.n
	for _, g := range groups {
		l.between += float64(g.N) * (g.Mean - l.mean) * (g.Mean - l.mean)
	}
	return l, checkSE(math.Sqrt(l.within/(l.n-l.k)/l.n), math.Abs(l.mean))
}
