package vec

import "math"

// These kernels turn random bits into variates. In package dist each row has a
// number of its own, from which a sampler that needs more grows them.

// SplitMix returns the k-th number of SplitMix64 (Steele, Lea & Flood, 2014),
// where the seed itself is number 0.
func SplitMix(seed, k uint64) uint64 {
	if k == 0 {
		return seed
	}
	z := seed + k*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Uniform returns a value between 0 and 1, and never either.
func Uniform(bits uint64) float64 { return (float64(int64(bits>>12)) + 0.5) * 0x1p-52 }

// Uniform sets each row from the k-th number of its seed.
func (c Column) Uniform(seeds []uint64, k uint64) { uniforms(c, seeds[:len(c)], k) }

func uniformsGo(dst Column, seeds []uint64, k uint64) {
	for i, seed := range seeds {
		dst[i] = Uniform(SplitMix(seed, k))
	}
}

// Layers is the number of layers in a ziggurat.
const Layers = 1024

// Edges holds how far each layer of a ziggurat reaches. Layer i lies wholly
// under the curve as far as the edge of the next, which bounds its core.
type Edges = [Layers + 1]float64

// InLayer picks a layer with the low bits, and a point in it with the high ones.
func InLayer(bits uint64, edge *Edges) (x float64, layer uint64) {
	layer = bits % Layers
	return float64(int64(bits)>>11|1) * 0x1p-52 * edge[layer], layer
}

// InCore sets each row to the point that the k-th number of its seed picks, or
// to NaN if that is outside its layer's core.
func (c Column) InCore(seeds []uint64, k uint64, edge *Edges) { inCore(c, seeds[:len(c)], k, edge) }

func inCoreGo(dst Column, seeds []uint64, k uint64, edge *Edges) {
	dst = dst[:len(seeds)]
	for i, seed := range seeds {
		x, layer := InLayer(SplitMix(seed, k), edge)
		if math.Abs(x) >= edge[layer+1] {
			x = math.NaN()
		}
		dst[i] = x
	}
}

// Gamma sets each row to the proposal d(1 + t)³ of Marsaglia and Tsang (2000)
// where it is sure to be accepted, and otherwise to NaN. They accept if
//
//	log u < 3d (log(1 + t) − t + t²/2 − t³/3),
//
// whose right side is at least −¾ d t⁴ / min(1, 1 + t), while log u ≤ u − 1.
// The margin covers the rounding of their test. The shape, d + ⅓, must be 1 or more.
func (c Column) Gamma(d, t, u Column) { gammas(c, c.fit(d), c.fit(t), c.fit(u)) }

func gammasGo(dst, d, t, u Column) {
	for i := range dst {
		d, t := d.At(i), t.At(i)
		dst[i] = math.NaN()
		if d > 2.0/3 && d*(0.75*(t*t)*(t*t)+1e-14) < (1-u.At(i))*(1+(t-math.Abs(t))/2) {
			dst[i] = d + float64(d*Cube(t))
		}
	}
}

// Cube returns (1 + t)³ − 1, which keeps its digits at a small t.
func Cube(t float64) float64 { return t * (3 + float64(t*(3+t))) }

// Successes sets each row to how many of the first n uniforms of its seed are
// below p, or to NaN if n or p is. No n may exceed most.
func (c Column) Successes(seeds []uint64, n, p Column, most int) {
	successes(c, seeds[:len(c)], c.fit(n), c.fit(p), most)
}

func successesGo(dst Column, seeds []uint64, n, p Column, most int) {
	for i, seed := range seeds {
		n, p, sum := n.At(i), p.At(i), uint64(0)
		for k := range uint64(max(0, min(int(n), most))) {
			sum += math.Float64bits(Uniform(SplitMix(seed, k))-p) >> 63 // the sign, without a branch
		}
		dst[i] = float64(int64(sum)) + 0*(n+p)
	}
}

// Quantile returns the u quantile of a count with the given mass at 0 and
//
//	P(k + 1) / P(k) = (a − k·b) / (k + 1).
//
// A Poisson count has a = λ and b = 0, and a binomial one a = n·b with b its odds.
func Quantile(u, mass, a, b float64) float64 {
	k := 0 * mass
	for ; u > mass && mass > 0; k++ {
		u -= mass
		mass *= (a - float64(k*b)) * (1 / (k + 1))
	}
	return k
}

// Quantile sets each row to the Quantile of its arguments.
func (c Column) Quantile(u, mass, a, b Column) {
	quantiles(c, c.fit(u), c.fit(mass), c.fit(a), c.fit(b))
}

func quantilesGo(dst, u, mass, a, b Column) {
	for i := range dst {
		dst[i] = Quantile(u.At(i), mass.At(i), a.At(i), b.At(i))
	}
}
