// Package root finds where a monotone function reaches 0, when it can only be
// estimated by simulation.
//
// Bisection spends few replications wherever the sign is plain. Once it is not,
// the search brackets the root from both sides to get a slope, and spends the
// full number of replications at the one point where they tell the most.
package root

import "math"

// A Function estimates its value at x from the first n replications there. A
// value of at least 0 reaches the target. It is NaN where it is undefined,
// which doesn't reach it.
type Function func(x float64, n int) (value, se float64, err error)

// A Search looks for the point nearest From at which a function is at least 0.
type Search struct {
	Function     Function
	From, To     float64 // To may be the lower
	Whole        bool    // x takes whole numbers only
	Replications int     // at the last point, which sets the precision
}

// An Outcome says how a search ended.
type Outcome int

// The outcomes.
const (
	Found      Outcome = iota
	Everywhere         // already reached at From
	OutOfReach         // not reached at To
	Borderline         // within Monte Carlo error of 0 at To, or all along
)

// A Solution is the result of a search.
type Solution struct {
	Outcome Outcome

	// X is the root, and Near and Far its 95% limits on the sides of From and
	// To. For whole numbers, each is the first that reaches the target.
	X, Near, Far float64

	// Last is the point that decided the outcome.
	Last Point
}

// A Point is an estimate of the function.
type Point struct{ X, Value, SE float64 }

const (
	z95 = 1.959963984540054

	// plain is the number of standard errors at which a sign is beyond doubt,
	// allowing for the many looks that a search takes.
	plain = 4
)

// sign returns 1 or −1 where the sign is plain, and otherwise 0.
func (p Point) sign() int {
	switch {
	case math.IsNaN(p.Value) || p.Value < -plain*p.SE:
		return -1
	case p.Value >= plain*p.SE:
		return 1
	}
	return 0
}

type search struct {
	Search
	err error
}

// at estimates the function with ever more replications, up to most, until its
// sign is plain.
func (s *search) at(x float64, most int) Point {
	for n := min(most, max(10, s.Replications/256)); ; n = min(2*n, most) {
		if p := s.with(x, n); p.sign() != 0 || n == most {
			return p
		}
	}
}

func (s *search) with(x float64, n int) Point {
	p := Point{x, math.NaN(), math.NaN()}
	if s.err == nil {
		p.Value, p.SE, s.err = s.Function(x, n)
	}
	return p
}

// between returns a point between two, and whether there is one.
func (s *search) between(a, b Point) (float64, bool) {
	x := (a.X + b.X) / 2
	if s.Whole {
		x = math.Floor(x)
	}
	return x, x != a.X && x != b.X && (s.Whole || math.Abs(a.X-b.X) > 1e-6*math.Abs(s.To-s.From))
}

// Solve runs the search.
func (q Search) Solve() (Solution, error) {
	s := &search{Search: q}
	solution := s.solve()
	return solution, s.err
}

func (s *search) solve() Solution {
	nan, few := math.NaN(), max(min(s.Replications, 10), s.Replications/8)
	above := s.at(s.To, s.Replications)
	if math.IsNaN(above.Value) || above.Value < -z95*above.SE {
		return Solution{OutOfReach, nan, nan, nan, above}
	}
	below := s.at(s.From, s.Replications)
	if below.Value >= z95*below.SE {
		return Solution{Everywhere, s.From, nan, s.From, below}
	}
	if below.sign() == 0 && above.sign() == 0 && !(above.Value-below.Value > plain*math.Hypot(above.SE, below.SE)) {
		return Solution{Borderline, nan, nan, nan, above}
	}

	// narrow moves the plain ends towards a point, as far as signs stay plain,
	// and returns the first point whose sign is not.
	narrow := func(low, high *Point) (Point, bool) {
		for {
			x, ok := s.between(*low, *high)
			if !ok {
				return Point{}, false
			}
			switch p := s.at(x, few); {
			case p.sign() < 0 && low == &below:
				below = p
			case p.sign() > 0 && high == &above:
				above = p
			default:
				return p, true
			}
		}
	}
	middle, unclear := narrow(&below, &above)
	if !unclear && below.sign() < 0 && above.sign() > 0 { // a step: neighbours on either side
		return Solution{Found, above.X, above.X, above.X, above}
	}
	if unclear {
		narrow(&below, &middle)
		narrow(&middle, &above)
	} else if middle = below; below.sign() != 0 {
		middle = above
	}

	// The ends were chosen for their signs, so more replications set the slope.
	if math.IsNaN(below.Value) {
		below = middle
	}
	below, above = s.with(below.X, min(2*few, s.Replications)), s.with(above.X, min(2*few, s.Replications))
	slope := (above.Value - below.Value) / (above.X - below.X)
	slopeSE := math.Hypot(above.SE, below.SE) / math.Abs(above.X-below.X)
	if !(above.Value > below.Value) {
		return Solution{Borderline, nan, nan, nan, middle}
	}
	x := s.within(middle.X - middle.Value/slope)
	if s.Whole {
		x = math.Round(x)
	}
	last := s.with(x, s.Replications)
	step := -last.Value / slope
	margin := z95 * math.Hypot(last.SE, step*slopeSE) / slope // negative where To is the lower
	if math.IsNaN(step + margin) {
		return Solution{Borderline, nan, nan, nan, last}
	}
	solution := Solution{Found, s.first(x + step), s.first(x + step - margin), s.first(x + step + margin), last}
	if far := x + step + margin; (far-s.To)*(s.To-s.From) > 0 {
		solution.Outcome, solution.Far = Borderline, nan
	}
	return solution
}

func (s *search) within(x float64) float64 { return max(min(s.From, s.To), min(x, max(s.From, s.To))) }

// first returns the first point in range that is not short of a root.
func (s *search) first(root float64) float64 {
	switch {
	case !s.Whole:
	case s.To > s.From:
		root = math.Ceil(root)
	default:
		root = math.Floor(root)
	}
	return s.within(root)
}
