package vec

import "math"

// The conversions to float32 in this file forbid fused multiply-adds, so that
// draws are the same on every CPU.

// exp returns eˣ for x ≤ 0, to a relative 3·10⁻⁷ near 0. It never goes below
// e⁻⁶⁰, so that its products stay clear of denormals.
func exp(x float32) float32 {
	if !(x > -60) {
		x = -60
	}
	const round = 3 << 22 // adding it leaves an integer in the low bits
	x = float32(x * math.Log2E)
	n := x + round
	f := x - (n - round)
	p := float32(f*1.3264727e-3) + 9.6715129e-3
	p = float32(f*p) + 5.5507337e-2
	p = float32(f*p) + 2.4022242e-1
	p = float32(f*p) + 6.9314698e-1
	p = float32(f*p) + 1
	return math.Float32frombits(math.Float32bits(p) + math.Float32bits(n)<<23)
}

// log returns the logarithm of a positive x: with x = 2ⁿ m and m near 1, it is
// n log 2 + 2 artanh((m − 1)/(m + 1)).
func log(x float32) float32 {
	const rootHalf = 0x3f3504f3
	bits := int32(math.Float32bits(x))
	n := (bits - rootHalf) >> 23
	m := math.Float32frombits(uint32(bits - n<<23))
	z := (m - 1) / (m + 1)
	y := float32(z * z)
	p := float32(y*0.2987173) + 0.3997754
	p = float32(y*p) + 0.6666678
	p = float32(y*p) + 2
	return float32(z*p) + float32(float32(n)*math.Ln2)
}
