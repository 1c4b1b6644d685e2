// Package column does a regression's arithmetic on columns of float64.
//
// The Go loops say what each function computes. With AVX2, kernels take all but
// the last few values. Equal inputs give equal outputs wherever they stand in a
// column, so that tied rows stay tied.
package column

import "math"

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg column

// head returns how many of n values a kernel takes.
func head(n int) int {
	if !useAVX2 {
		return 0
	}
	return n &^ 3
}

// Dot returns Σ x y.
func Dot(x, y []float64) (sum float64) {
	y, i := y[:len(x)], head(len(x))
	if i > 0 {
		sum = dotAVX2(x[:i], y)
	}
	for ; i < len(x); i++ {
		sum += x[i] * y[i]
	}
	return sum
}

// Dots sets dst[j] to Dot(x, columns[j]), reading x once for four columns.
func Dots(dst, x []float64, columns [][]float64) {
	n := len(x)
	for ; len(columns) >= 4; dst, columns = dst[4:], columns[4:] {
		a, b, c, d, i := columns[0][:n], columns[1][:n], columns[2][:n], columns[3][:n], head(n)
		var xa, xb, xc, xd float64
		if i > 0 {
			xa, xb, xc, xd = dot4AVX2(x[:i], a, b, c, d)
		}
		for ; i < n; i++ {
			xa, xb, xc, xd = xa+x[i]*a[i], xb+x[i]*b[i], xc+x[i]*c[i], xd+x[i]*d[i]
		}
		dst[0], dst[1], dst[2], dst[3] = xa, xb, xc, xd
	}
	for j, y := range columns {
		dst[j] = Dot(x, y)
	}
}

// AddScaled adds a x to dst.
func AddScaled(dst []float64, a float64, x []float64) {
	x, i := x[:len(dst)], head(len(dst))
	if i > 0 {
		addScaledAVX2(dst, a, x[:i])
	}
	for ; i < len(dst); i++ {
		dst[i] += float64(a * x[i])
	}
}

// Multiply sets dst to x y.
func Multiply(dst, x, y []float64) {
	x, y, i := x[:len(dst)], y[:len(dst)], head(len(dst))
	if i > 0 {
		multiplyAVX2(dst, x[:i], y)
	}
	for ; i < len(dst); i++ {
		dst[i] = x[i] * y[i]
	}
}

// Exp replaces x by e^x, after limiting x to ±700.
func Exp(x []float64) {
	if useAVX2 {
		var last [4]float64
		i := head(len(x))
		copy(last[:], x[i:])
		expAVX2(x[:i])
		expAVX2(last[:])
		copy(x[i:], last[:])
		return
	}
	for i, v := range x {
		x[i] = math.Exp(max(-700, min(v, 700)))
	}
}
