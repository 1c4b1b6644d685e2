package column

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/deltasim/deltasim/internal/reference"
)

func TestKernelsEqualTheirTwins(t *testing.T) {
	if !useAVX2 {
		t.Skip("this CPU has no AVX2")
	}
	defer func() { useAVX2 = true }()
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 70 {
		columns := make([][]float64, 7)
		for j := range columns {
			for range n + j {
				columns[j] = append(columns[j], r.Float64())
			}
			columns[j] = columns[j][j:] // at varied alignments
		}
		powers := []float64{0, -800, 800, math.NaN(), math.Inf(-1)}
		for range n {
			powers = append(powers, 1400*r.Float64()-700)
		}
		var results [2][]float64
		for path := range results {
			useAVX2 = path == 0
			dots, guarded, exps := make([]float64, 7), slices.Repeat([]float64{9}, n+8), slices.Clone(powers)
			Dots(dots, columns[0], columns)
			Multiply(guarded[4:4+n], columns[1], columns[2])
			AddScaled(guarded[4:4+n], 0.3, columns[3])
			Exp(exps)
			results[path] = slices.Concat(dots, guarded, exps)
		}
		for i, want := range results[1] {
			reference.Near(t, "kernel", results[0][i], want, 1e-15*want)
		}
	}
}
