package dist

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

const logRoot2Pi = 0.918938533204672741780329736406

func square(x float64) float64 { return x * x }

func either(first bool, a, b float64) float64 {
	if first {
		return a
	}
	return b
}

// timesLog is a log x, with 0 log 0 = 0.
func timesLog(a, x float64) float64 { return either(a == 0, 0, a*math.Log(x)) }

// logAdd is log(eᵃ + eᵇ).
func logAdd(a, b float64) float64 {
	a, b = max(a, b), min(a, b)
	if b == -inf {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}

// logSub is log(eᵃ − eᵇ), and −∞ where b ≥ a.
func logSub(a, b float64) float64 {
	switch {
	case b >= a:
		return -inf
	case b-a > -math.Ln2:
		return a + math.Log(-math.Expm1(b-a))
	}
	return a + math.Log1p(-math.Exp(b-a))
}

// normalLogTail is log P(Z > z). Where erfc would underflow it uses the
// asymptotic series of Mills' ratio (Abramowitz & Stegun, 26.2.12).
func normalLogTail(z float64) float64 {
	switch {
	case z < 0:
		return math.Log1p(-math.Erfc(-z/math.Sqrt2) / 2)
	case z < 35:
		return math.Log(math.Erfc(z/math.Sqrt2) / 2)
	}
	w := 1 / (z * z)
	return -z*z/2 - logRoot2Pi + math.Log((1-w*(1-3*w*(1-5*w*(1-7*w*(1-9*w)))))/z)
}

// normalInvert is the inverse of normalLogTail.
func normalInvert(logP float64) float64 {
	switch {
	case math.IsNaN(logP) || logP == -inf:
		return -logP
	case logP > -math.Ln2:
		return mathext.NormalQuantile(max(0, -math.Expm1(logP)))
	case logP > -600:
		return -mathext.NormalQuantile(math.Exp(logP))
	}
	// Newton's method; the slope is −(z + 1/z) to six digits.
	z := math.Sqrt(-2*logP - math.Log(-4*math.Pi*logP))
	for range 2 {
		z += (normalLogTail(z) - logP) / (z + 1/z)
	}
	return z
}

// poissonLogProb is log(λᵏ exp(−λ) / k!) for any real k ≥ 0. At large k it takes
// the saddle-point form, whose terms do not cancel (Loader, 2000).
func poissonLogProb(lambda, k float64) float64 {
	if k < 30 {
		logFactorial, _ := math.Lgamma(k + 1)
		return timesLog(k, lambda) - lambda - logFactorial
	}
	w := 1 / (k * k)
	stirling := (1.0/12 - w*(1.0/360-w*(1.0/1260-w/1680))) / k
	t := (lambda - k) / k
	logRatio := either(t > -0.5, math.Log1p(t), math.Log(lambda/k))
	return k*(logRatio-t) - stirling - logRoot2Pi - math.Log(k)/2
}

// gammaLogProb is the log density of the gamma with rate 1.
func gammaLogProb(shape, x float64) float64 {
	if shape >= 1 {
		return poissonLogProb(max(x, 0), shape-1)
	}
	logGamma, _ := math.Lgamma(shape)
	return (shape-1)*math.Log(max(x, 0)) - x - logGamma
}

func gammaLogTail(shape, x float64, upper bool) float64 {
	switch {
	case x <= 0 || x == inf:
		return logOf(upper == (x <= 0))
	case upper:
		return math.Log(mathext.GammaIncRegComp(shape, x))
	}
	return math.Log(mathext.GammaIncReg(shape, x))
}

// betaLogTail takes y = 1 − x too, which the caller may know more exactly.
func betaLogTail(a, b, x, y float64, upper bool) float64 {
	if upper {
		a, b, x, y = b, a, y, x
	}
	if y < 1e-4 && y*(a+b+2) < b+1 {
		// x has lost y's digits, and the other tail is the smaller one.
		return math.Log1p(-mathext.RegIncBeta(b, a, y))
	}
	return math.Log(mathext.RegIncBeta(a, b, x))
}

func tLogProb(df, x float64) float64 {
	// The constant is Γ((df+1)/2) / Γ(df/2) / √(π df), from two stable densities.
	h := df / 2
	constant := gammaLogProb(h, h) - gammaLogProb(h+0.5, h) - logRoot2Pi
	return constant - (h+0.5)*math.Log1p(x*x/df)
}

// tLogTail is log P(T > x).
func tLogTail(df, x float64) float64 {
	half := betaLogTail(df/2, 0.5, 1/(1+x*x/df), 1/(1+df/(x*x)), false) - math.Ln2
	if x < 0 {
		return logSub(0, half)
	}
	return half
}
