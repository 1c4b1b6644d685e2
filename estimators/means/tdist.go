package means

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// TTail returns P(T > t) for Student's t on df > 0 degrees of freedom, with a
// relative error of about 1e-13. An infinite df gives the normal distribution.
func TTail(t, df float64) float64 {
	switch {
	case !(df > 0) || math.IsNaN(t):
		return math.NaN()
	case math.IsInf(t, 0) || df > normalDF:
		return math.Erfc(t/math.Sqrt2) / 2
	}
	tail, _ := newStudent(df).tail(math.Abs(t))
	if t < 0 {
		return 1 - tail
	}
	return tail
}

// TCritical returns the t that is exceeded with probability p, so that
// TTail(t, df) = p. It is R's qt(p, df, lower.tail = FALSE).
func TCritical(p, df float64) float64 {
	switch {
	case !(df > 0 && p >= 0 && p <= 1):
		return math.NaN()
	case p == 0.5:
		return 0
	case p > 0.5:
		return -TCritical(1-p, df)
	case p == 0 || df > normalDF:
		return -mathext.NormalQuantile(p)
	}
	s := newStudent(df)
	t := s.guess(p)
	for range 100 {
		if math.IsInf(t, 1) {
			break
		}
		tail, slope := s.tail(t)
		// Near the root, three terms of the inverse's Taylor series are exact
		// to rounding. The step d is relative to t, and psi = -t f'(t) / f(t).
		d := (tail - p) / slope
		y := 1 / (1 + df/t/t)
		psi := (df + 1) * y
		if d*d*psi*(1+psi) < 1e-7 {
			return t + t*d*(1+d*psi*(0.5+d*(2*psi+1-2*y)/6))
		}
		// Newton's method, which converges as log tail is concave in log t.
		t *= math.Exp(math.Log(tail/p) * tail / slope)
	}
	return t
}

// FTail returns P(F > f) on df1 and df2 degrees of freedom.
func FTail(f, df1, df2 float64) float64 {
	if !(df1 > 0 && df2 > 0 && f >= 0) {
		return math.NaN()
	}
	return mathext.RegIncBeta(df2/2, df1/2, df2/(df2+df1*f))
}

const (
	normalDF = 1e22 // beyond it, t and normal tails agree to rounding
	largeA   = 8    // from this a = df/2, the expansion in 1/a is exact to rounding
	sqrtPi   = math.SqrtPi
)

// sinhSeries holds the c[k] of (sinh(s/2) / (s/2))^(-1/2) = Σ c[k] s^(2k), and
// gammaSeries the c[k] Γ(2k + ½) / Γ(½).
var sinhSeries, gammaSeries = func() (c [20]float64, g [10]float64) {
	var sinh [len(c)]float64
	sinh[0], c[0], g[0] = 1, 1, 1
	gamma := 1.0
	for k := 1; k < len(c); k++ {
		n := float64(k)
		sinh[k] = sinh[k-1] / (8 * n * (2*n + 1))
		for j := 1; j <= k; j++ { // Miller's recurrence for a power of a series
			c[k] += (float64(j)/2 - n) * sinh[j] * c[k-j] / n
		}
		gamma *= (2*n - 1.5) * (2*n - 0.5)
		if k < len(g) {
			g[k] = c[k] * gamma
		}
	}
	return c, g
}()

// student holds what a t distribution's tails share.
type student struct {
	df      float64
	large   float64 // df/2, raised in steps of 1 to at least largeA
	norm    float64 // B(large, ½) √((large − ¼) / π)
	invBeta float64 // 1 / B(df/2, ½)
}

func newStudent(df float64) student {
	a, up, down := df/2, 1.0, 1.0
	for ; a < largeA; a++ {
		up *= a
		down *= a + 0.5
	}
	r := 1 / ((a - 0.25) * (a - 0.25))
	r2, g := r*r, &gammaSeries
	norm := g[0] + g[1]*r + r2*(g[2]+g[3]*r+r2*(g[4]+g[5]*r+r2*(g[6]+g[7]*r+r2*(g[8]+g[9]*r))))
	return student{df, a, norm, math.Sqrt(a-0.25) * up / (sqrtPi * norm * down)}
}

// tail returns P(T > t) and t f(t), for finite t ≥ 0 and the density f.
//
// The tail is I_x(a, ½) / 2 with x = df / (df + t²) and a = df/2. The recurrence
// I_x(a, ½) = x^a √(1−x) / (a B(a, ½)) + I_x(a+1, ½) runs until its terms vanish
// or a is large. Then, with h = a − ¼ and u = −h log x,
//
//	I_x(a, ½) B(a, ½) = Σ c[k] Γ(2k + ½, u) / h^(2k + ½),
//
// which is DiDonato & Morris's expansion (1992, ACM TOMS 18:360) for b = ½.
func (s student) tail(t float64) (tail, slope float64) {
	a, odds := s.df/2, t*t/s.df
	x := 1 / (1 + odds)
	minusLogX, root := math.Log1p(odds), t*math.Sqrt(x/s.df)
	if odds > 1e300 {
		minusLogX, root = 2*math.Log(t)-math.Log(s.df), 1
	}
	slope = math.Exp(-a*minusLogX) * root * s.invBeta
	term, sum := slope/a, 0.0
	small := x < 0.25
	for ; a < largeA || small; a++ {
		sum += term
		term *= x * ((a + 0.5) / (a + 1))
		if small && term <= 1e-16*sum {
			return sum / 2, slope
		}
	}

	h := s.large - 0.25
	u := h * minusLogX
	rootU, r := math.Sqrt(u), 1/(h*h)
	gamma := math.Erfc(rootU)             // Γ(b, u) / (√π h^(2k)), with b = 2k + ½
	edge := rootU * math.Exp(-u) / sqrtPi // u^b e^(−u) / (√π h^(2k))
	series, b := gamma, 0.5
	for _, c := range sinhSeries[1:] {
		gamma = b*(b+1)*r*gamma + (u+b+1)*r*edge
		series += c * gamma
		if math.Abs(c*gamma) <= 1e-15*series {
			break
		}
		edge *= minusLogX * minusLogX
		b += 2
	}
	return (sum + series/s.norm) / 2, slope
}

// guess approximates the t that is exceeded with probability p < ½.
func (s student) guess(p float64) float64 {
	if z := -mathext.NormalQuantile(p); s.df >= 2 && z*z < 2*s.df {
		// The inverse of Hill's normalising transform (1970, CACM 13:617).
		h, z2 := s.df-0.5, z*z
		b := 1 / (48 * h * h)
		w := z * (1 - b*(z2+3) + b*b*(((0.4*z2+6.3)*z2+36)*z2+94.5))
		return math.Sqrt(s.df * math.Expm1(w*w/h))
	}
	// The larger of two lower bounds: the tangent at 0, and the tail's first term.
	t := (0.5 - p) / s.invBeta
	if minusLogX := (math.Log(s.invBeta/s.df) - math.Log(p)) * 2 / s.df; minusLogX > 0 {
		t = max(t, math.Exp(minusLogX/2)*math.Sqrt(-math.Expm1(-minusLogX)))
	}
	return t * math.Sqrt(s.df)
}
