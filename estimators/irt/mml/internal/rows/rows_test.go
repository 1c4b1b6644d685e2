package rows

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Both versions are compared with the definition, at every length and
// alignment, and must leave the values around their target alone.
func TestLoopsMatchTheirDefinition(t *testing.T) {
	const stride, height = 91, 7
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(n int) []float64 {
		v := make([]float64, n)
		for i := range v {
			v[i] = rng.Float64()
		}
		return v
	}
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-14*b }
	for n := 0; n <= 80; n += Width {
		for _, chosen := range [][]int32{nil, {3}, {6, 0, 2, 2, 5}} {
			at := rng.IntN(8)
			table, src, before := random(stride*height), random(n), random(stride)
			wantDst, wantTable, wantSum := slices.Clone(before), slices.Clone(table), 0.0
			for q, v := range src {
				for _, r := range chosen {
					v *= table[int(r)*stride+at+q]
					wantTable[int(r)*stride+at+q] += 0.3 * src[q]
				}
				wantDst[at+q] = v
				wantSum += v
			}
			for _, f := range []func(_, _, _ []float64, _ []int32, _ int) float64{Product, product} {
				dst := slices.Clone(before)
				if sum := f(dst[at:], src, table[at:], chosen, stride); !near(sum, wantSum) || !slices.Equal(dst, wantDst) {
					t.Errorf("product of %d values in rows %v is wrong", n, chosen)
				}
			}
			for _, f := range []func(_, _ []float64, _ float64, _ []int32, _ int){Add, add} {
				got := slices.Clone(table)
				if f(got[at:], src, 0.3, chosen, stride); !slices.EqualFunc(got, wantTable, near) {
					t.Errorf("adding %d values to rows %v is wrong", n, chosen)
				}
			}
		}
	}
}
