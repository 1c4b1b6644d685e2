package lanes

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func random(rng *rand.Rand, rows, cols int) (m Matrix) {
	m.Reset(rows, cols)
	for i := range m.data {
		for lane := range Width {
			m.data[i][lane] = rng.NormFloat64()
		}
	}
	return m
}

func dense(m Matrix, lane int) *mat.Dense {
	d := mat.NewDense(int(m.rows), int(m.cols), nil)
	d.Apply(func(i, j int, _ float64) float64 { return m.At(i, j)[lane] }, d)
	return d
}

func TestProductsMatchGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for name, kernel := range map[string]func(c, a, b *Matrix, alpha float64, add bool){"chosen": product, "Go": productGo} {
		for trial := range 100 {
			rows, cols, inner, add := 1+rng.IntN(5), 1+rng.IntN(5), 1+rng.IntN(5), trial%2 == 0
			a, b := random(rng, 2*rows, inner).Every(1, 2), random(rng, cols, inner).T()
			framed := random(rng, rows+2, cols+2) // the frame must stay as it is
			c, lane := framed.Rows(1, rows).Cols(1, cols), trial%Width

			want := dense(framed, lane)
			var ab mat.Dense
			ab.Mul(dense(a, lane), dense(b, lane))
			inside := want.Slice(1, 1+rows, 1, 1+cols).(*mat.Dense)
			if !add {
				inside.Zero()
			}
			ab.Scale(-2, &ab)
			inside.Add(inside, &ab)

			kernel(&c, &a, &b, -2, add)
			if !mat.EqualApprox(dense(framed, lane), want, 1e-13) {
				t.Fatalf("%s kernel is wrong for %d × %d × %d, add = %v", name, rows, inner, cols, add)
			}
		}
	}
}

func TestWhiten(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for k := 1; k <= 18; k++ {
		m, root := random(rng, k+2, k), random(rng, k, k+3)
		Mul(m.Rows(0, k), root, root.T())
		v, b := dense(m.Rows(0, k), k%Width), dense(m.Rows(k, 2), k%Width)
		logDet, ok := Whiten(m)

		var solved, got, want mat.Dense
		if err := solved.Solve(v, b.T()); err != nil {
			t.Fatal(err)
		}
		want.Mul(b, &solved)
		white := dense(m.Rows(k, 2), k%Width)
		got.Mul(white, white.T())
		if !ok || !mat.EqualApprox(&got, &want, 1e-10) || math.Abs(logDet[k%Width]-math.Log(mat.Det(v))) > 1e-10 {
			t.Errorf("wrong for k = %d", k)
		}
	}
	m := random(rng, 2, 1)
	*m.At(0, 0) = Vector{1, 1, 1, 1, 1, 1, 1, 0}
	if _, ok := Whiten(m); ok {
		t.Error("accepted a singular lane")
	}
}
