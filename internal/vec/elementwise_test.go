package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// awkward returns values of every size and sign, with the special ones among them.
func awkward(r *rand.Rand, n int) Column {
	special := []float64{0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, math.Sqrt2, 709.5, 709.79, -745.1, -745.2}
	c := make(Column, n)
	for i := range c {
		c[i] = []float64{special[r.IntN(len(special))], math.Float64frombits(r.Uint64()), 3 * r.NormFloat64(), 1500*r.Float64() - 750, r.Float64()}[r.IntN(5)]
	}
	return c
}

func sameBits(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

func TestColumnsRoundAsPlainArithmeticDoes(t *testing.T) {
	pick := func(test bool, yes, no float64) float64 { return map[bool]float64{true: yes, false: no}[test] }
	for name, c := range map[string]struct {
		column func(dst, x, y, z Column)
		scalar func(x, y, z float64) float64
	}{
		"MulAdd": {Column.MulAdd, func(x, y, z float64) float64 { return float64(x*y) + z }},
		"Add":    {func(c, x, y, _ Column) { c.Add(x, y) }, func(x, y, _ float64) float64 { return x + y }},
		"Sub":    {func(c, x, y, _ Column) { c.Sub(x, y) }, func(x, y, _ float64) float64 { return x - y }},
		"Div":    {func(c, x, y, _ Column) { c.Div(x, y) }, func(x, y, _ float64) float64 { return x/y + 0 }},
		"Sqrt":   {func(c, x, _, _ Column) { c.Sqrt(x) }, func(x, _, _ float64) float64 { return math.Sqrt(x) }},
		"Exp":    {func(c, x, _, _ Column) { c.Exp(x) }, func(x, _, _ float64) float64 { return math.Exp(x) }},
		"Log":    {func(c, x, _, _ Column) { c.Log(x) }, func(x, _, _ float64) float64 { return math.Log(x) }},
		"Round":  {func(c, x, _, _ Column) { c.Round(x) }, func(x, _, _ float64) float64 { return math.RoundToEven(x) + 0 }},
		"Clamp":  {func(c, x, _, _ Column) { c.Clamp(x, -1, 2) }, func(x, _, _ float64) float64 { return min(max(x, -1), 2) }},
		"Compare": {func(c, x, y, _ Column) { c.Compare(x, y, 4, 5, 6) }, func(x, y, _ float64) float64 {
			return pick(x < y, 4, pick(x == y, 5, pick(x > y, 6, math.NaN())))
		}},
		"Choose": {Column.Choose, func(x, y, z float64) float64 { return pick(math.IsNaN(x), x, pick(x == 0, z, y)) }},
	} {
		for path := range EachPath {
			r := rand.New(rand.NewPCG(1, 2))
			for trial := range 2000 {
				n := trial % 43
				argument := func() Column { return awkward(r, []int{1, n, n}[r.IntN(3)]) }
				x, y, z := argument(), argument(), argument()
				guarded := slices.Repeat(Column{77}, n+9)
				c.column(guarded[1:n+1], x, y, z)
				for i, got := range guarded[1 : n+1] {
					if want := c.scalar(x.At(i), y.At(i), z.At(i)); !sameBits(got, want) {
						t.Fatalf("%s on %s of %v, %v, %v = %v, want %v", name, path, x.At(i), y.At(i), z.At(i), got, want)
					}
				}
				if guarded[0] != 77 || guarded[n+1] != 77 {
					t.Fatalf("%s on %s wrote outside %d rows", name, path, n)
				}
			}
		}
	}
}

func TestOutside(t *testing.T) {
	for path := range EachPath {
		r := rand.New(rand.NewPCG(3, 4))
		for trial := range 2000 {
			c, low, high := awkward(r, trial%43), []float64{math.Inf(-1), -800, 0.25}[trial%3], []float64{math.Inf(1), 1}[trial%2]
			var want []int
			for i, x := range c {
				if !(x >= low && x <= high) {
					want = append(want, i)
				}
			}
			if got := slices.Collect(c.Outside(low, high)); !slices.Equal(got, want) || c.Within(low, high) != (want == nil) {
				t.Fatalf("on %s, rows %v of %v are outside [%v, %v], not %v", path, want, c, low, high, got)
			}
		}
	}
}
