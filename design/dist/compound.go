package dist

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Affine is the law of Shift + Scale × X.
type Affine struct {
	Of           Law
	Shift, Scale float64
}

func (a Affine) Check() error {
	if math.IsInf(a.Shift, 0) || math.IsInf(a.Scale, 0) {
		return errors.New("a distribution can be shifted and scaled only by finite numbers")
	}
	return a.Of.Check()
}

// flat merges maps of maps, so that a value is rounded in one way only.
func (a Affine) flat() Affine {
	for {
		of, nested := a.Of.(*Affine)
		if !nested {
			return a
		}
		a = Affine{of.Of, a.Shift + a.Scale*of.Shift, a.Scale * of.Scale}
	}
}

func (a Affine) Support() (low, high float64) {
	a = a.flat()
	low, high = a.Of.Support()
	low, high = a.Shift+a.Scale*low, a.Shift+a.Scale*high
	return spread(a.Shift, a.Scale, min(low, high), max(low, high))
}

// inner undoes the map. Rounding must not carry x across the image of a count.
func (a Affine) inner(x float64) float64 {
	y := (x - a.Shift) / a.Scale
	k := math.Round(y)
	switch image := a.Shift + a.Scale*k; {
	case !a.Of.atoms():
		return y
	case x == image:
		return k
	case x > image == (a.Scale > 0):
		return max(y, math.Nextafter(k, inf))
	}
	return min(y, math.Nextafter(k, -inf))
}

func (a Affine) draw(r *source) float64 {
	a = a.flat()
	return a.Shift + a.Scale*a.Of.draw(r)
}

func (a Affine) atoms() bool { return a.Scale == 0 || a.Of.atoms() }

func (a Affine) logProb(x float64) float64 {
	y := a.inner(x)
	if atomAt(a.Of, y) {
		return a.Of.logProb(y)
	}
	return a.Of.logProb(y) - math.Log(math.Abs(a.Scale))
}

func atomAt(law Law, x float64) bool {
	return law.atoms() && (law.logTail(x, atMost) != law.logTail(x, below) || law.logTail(x, atLeast) != law.logTail(x, above))
}

func (a Affine) logTail(x float64, s side) float64 {
	if a = a.flat(); a.Scale == 0 {
		return Constant(a.Shift).logTail(x, s)
	}
	return a.Of.logTail(a.inner(x), side{s.upper == (a.Scale > 0), s.strict})
}

func (a Affine) moments(low, high float64) (mean, variance float64) {
	low, high = a.inner(low), a.inner(high)
	mean, variance = a.Of.moments(min(low, high), max(low, high))
	return a.Shift + a.Scale*mean, a.Scale * a.Scale * variance
}

func (a Affine) freeze() Law {
	a = a.flat()
	a.Of = a.Of.freeze()
	if low, high := a.Support(); low == high {
		return Constant(low)
	}
	if m, ok := a.Of.(Member); ok && m.Family == normal {
		return Member{normal, Values{a.Shift + a.Scale*m.Values[0], math.Abs(a.Scale) * m.Values[1]}}
	}
	if a.Shift == 0 && a.Scale == 1 {
		return a.Of
	}
	return a
}

// Weights are probabilities in proportion: they need not add up to 1.
type Weights []float64

var weight = nonNegative("weight")

// Check returns an error, in the name of the owner, unless the weights can be used.
func (w Weights) Check(owner string) error {
	for _, x := range w {
		if err := weight.check(owner, x); err != nil {
			return err
		}
	}
	if total := w.total(); total == 0 || total == inf {
		return fmt.Errorf("%s's weights add up to %v, but must have a sum above 0 and finite", owner, total)
	}
	return nil
}

func (w Weights) total() (sum float64) {
	for _, x := range w {
		sum += x
	}
	return sum
}

// Pick returns the index that a uniform draw selects, or −1 if a weight is NaN.
func (w Weights) Pick(u float64) int {
	u *= w.total()
	sum := 0.0
	for i, x := range w {
		if sum += x; u <= sum && x > 0 {
			return i
		}
	}
	return -1
}

// A Mixture draws from one of its parts, chosen by weight.
type Mixture struct {
	Weights Weights
	Parts   []Law
}

// parts yields the parts that can be chosen, with their probabilities.
func (m *Mixture) parts(yield func(float64, Law) bool) {
	total := m.Weights.total()
	for i, w := range m.Weights {
		if w != 0 && !yield(w/total, m.Parts[i]) {
			return
		}
	}
}

func (m *Mixture) Check() error {
	if err := m.Weights.Check("mixture"); err != nil {
		return err
	}
	for _, part := range m.parts {
		if err := part.Check(); err != nil {
			return err
		}
	}
	return nil
}

func (m *Mixture) Support() (low, high float64) {
	low, high = inf, -inf
	for _, part := range m.parts {
		first, last := part.Support()
		low, high = min(low, first), max(high, last)
	}
	return low, high
}

func (m *Mixture) draw(r *source) float64 {
	i := m.Weights.Pick(r.uniform())
	if i < 0 {
		return math.NaN()
	}
	return m.Parts[i].draw(r)
}

func (m *Mixture) atoms() bool {
	for _, part := range m.parts {
		if part.atoms() {
			return true
		}
	}
	return false
}

func (m *Mixture) logProb(x float64) float64 {
	density, mass := -inf, -inf
	for p, part := range m.parts {
		if term := math.Log(p) + part.logProb(x); atomAt(part, x) {
			mass = logAdd(mass, term)
		} else {
			density = logAdd(density, term)
		}
	}
	return either(mass > -inf, mass, density)
}

func (m *Mixture) logTail(x float64, s side) float64 {
	sum := -inf
	for p, part := range m.parts {
		sum = logAdd(sum, math.Log(p)+part.logTail(x, s))
	}
	return sum
}

func (m *Mixture) moments(low, high float64) (mean, variance float64) {
	var total sums
	whole := newWindow(m, low, high).mass
	for p, part := range m.parts {
		if share := p * math.Exp(newWindow(part, low, high).mass-whole); share > 0 {
			mean, variance := part.moments(low, high)
			total.add(share, mean, variance)
		}
	}
	return total.mean, total.variance()
}

func (m *Mixture) freeze() Law {
	frozen := new(Mixture)
	for p, part := range m.parts {
		frozen.Weights, frozen.Parts = append(frozen.Weights, p), append(frozen.Parts, part.freeze())
	}
	if !slices.ContainsFunc(frozen.Parts, func(part Law) bool { return part != frozen.Parts[0] }) {
		return frozen.Parts[0]
	}
	return frozen
}

// Truncated is the law of X given that Low ≤ X ≤ High.
type Truncated struct {
	Of        Law
	Low, High float64
}

func (t Truncated) window() window { return newWindow(t.Of, t.Low, t.High) }

// CheckRanges is the quick part of Check. Where only the rest would fail, a draw is NaN.
func (t Truncated) CheckRanges() error {
	if err := t.Of.Check(); err != nil {
		return err
	}
	if t.Low > t.High {
		return fmt.Errorf("truncate's low is %v, but must not be above its high, %v", t.Low, t.High)
	}
	return nil
}

func (t Truncated) Check() error {
	if err := t.CheckRanges(); err != nil {
		return err
	}
	if t.window().mass == -inf {
		return fmt.Errorf("truncate's distribution has no probability, or too little to compute, from %v to %v", t.Low, t.High)
	}
	return nil
}

func (t Truncated) Support() (low, high float64) {
	low, high = t.Of.Support()
	low, high = max(low, t.Low), min(high, t.High)
	if !t.atoms() {
		return low, high
	}
	// The ends move in to the nearest values that can occur.
	reached := func(a, b float64) float64 { return either(newWindow(t.Of, a, b).mass > -inf, 1, -1) }
	first, last := low, high
	if low == t.Low && low > -inf {
		first = root(func(x float64) float64 { return reached(low, x) }, low, high)
	}
	if high == t.High && high < inf {
		last = 0 - root(func(x float64) float64 { return reached(-x, high) }, -high, -low)
	}
	return first, last
}

// draw tries a few plain draws, which is quickest unless the window is small,
// and then inverts the CDF. Either way the value has the truncated law.
func (t Truncated) draw(r *source) float64 {
	for range 8 {
		if x := t.Of.draw(r); x >= t.Low && x <= t.High || math.IsNaN(x) {
			return x
		}
	}
	w := t.window()
	if !(w.mass > -inf) || math.IsNaN(t.Low) || math.IsNaN(t.High) {
		return math.NaN()
	}
	return inWindow(t.Of, w, r.uniform())
}

func (t Truncated) atoms() bool { return t.Of.atoms() }

func (t Truncated) logProb(x float64) float64 {
	if x < t.Low || x > t.High {
		return -inf
	}
	return t.Of.logProb(x) - t.window().mass
}

func (t Truncated) logTail(x float64, s side) float64 {
	if x < t.Low || x > t.High {
		return logOf(s.upper == (x < t.Low))
	}
	// The event, less what is cut off on its side; or the rest of the window,
	// less what is beyond x, whichever subtracts the smaller probabilities.
	end, cut, rest := t.Low, t.Of.logTail(t.Low, below), t.Of.logTail(t.Low, atLeast)
	if s.upper {
		end, cut, rest = t.High, t.Of.logTail(t.High, above), t.Of.logTail(t.High, atMost)
	}
	more, less := t.Of.logTail(x, s), cut
	if more >= rest {
		more, less = rest, t.Of.logTail(x, side{!s.upper, !s.strict})
	}
	// Over a sliver the subtraction keeps few digits, and the midpoint rule all.
	if width := math.Abs(x - end); !t.atoms() && width > 0 && width < 1e-9*math.Abs(end) && more-less < 1e-6 {
		return min(0, t.Of.logProb((x+end)/2)+math.Log(width)-t.window().mass)
	}
	return min(0, logSub(more, less)-t.window().mass)
}

func (t Truncated) moments(low, high float64) (mean, variance float64) {
	return t.Of.moments(max(low, t.Low), min(high, t.High))
}

func (t Truncated) freeze() Law {
	t.Of = t.Of.freeze()
	if low, high := t.Of.Support(); t.Low <= low && high <= t.High {
		return t.Of
	}
	if low, high := t.Support(); low == high {
		return Constant(low)
	}
	return t
}
