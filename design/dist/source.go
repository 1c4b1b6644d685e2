package dist

import (
	"math"
	"math/bits"
)

// A Column has a value for each row, or one value for all rows.
type Column []float64

// At returns the value in a row.
func (c Column) At(row int) float64 { return c[min(row, len(c)-1)] }

// A Stream is the random numbers of one term of an expression: xoshiro256++
// (Blackman & Vigna, 2021). Each row takes exactly one number from it, and a
// sampler that needs more grows them from that one. So a row's draw depends on
// the seed, the row's number and its own parameters, and on no other row.
type Stream struct {
	state xoshiro
	row   source
}

// Seed starts the stream that belongs to a 128-bit seed and a term.
func (s *Stream) Seed(high, low, term uint64) {
	a, b := source{state: high ^ term}, source{state: low + term}
	s.state.a = a.bits()
	s.state.b = b.bits() + s.state.a
	s.state.c = a.bits() ^ s.state.b
	s.state.d = b.bits() + s.state.c
}

// Draw returns the next row's draw from a checked law.
func (s *Stream) Draw(law Law) float64 { return law.draw(s.nextRow()) }

// Skip passes over a row.
func (s *Stream) Skip() { s.nextRow() }

// Uniform returns the next row's draw from (0, 1).
func (s *Stream) Uniform() float64 { return s.nextRow().uniform() }

// Normals fills dst with the next row's independent standard normal draws.
func (s *Stream) Normals(dst []float64) {
	r := s.nextRow()
	for i := range dst {
		dst[i] = r.normal()
	}
}

func (s *Stream) nextRow() *source {
	var u uint64
	s.state, u = s.state.next()
	s.row = source{u, true}
	return &s.row
}

// xoshiro is passed by value so that a loop keeps it in registers.
type xoshiro struct{ a, b, c, d uint64 }

func (x xoshiro) next() (xoshiro, uint64) {
	c, d := x.c^x.a, x.d^x.b
	return xoshiro{x.a ^ d, x.b ^ c, c ^ x.b<<17, bits.RotateLeft64(d, 45)}, bits.RotateLeft64(x.a+x.d, 23) + x.a
}

// A source is the random numbers of one row: SplitMix64 (Steele, Lea & Flood, 2014).
type source struct {
	state uint64
	fresh bool
}

// bits returns the row's own number first.
func (r *source) bits() uint64 {
	if r.fresh {
		r.fresh = false
		return r.state
	}
	r.state += 0x9e3779b97f4a7c15
	z := (r.state ^ r.state>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// uniform is never 0 or 1.
func (r *source) uniform() float64 { return (float64(int64(r.bits()>>12)) + 0.5) * 0x1p-52 }

// The ziggurat (Marsaglia & Tsang, 2000) covers the half-normal curve with
// layers of equal area. Layer i reaches out to edge[i], and lies wholly under
// the curve as far as edge[i+1]; layer 0 includes the tail beyond edge[1].
const layers = 1024

var edge, height = ziggurat()

// tailStart is where the tail must begin for the top layer to end at the peak.
const tailStart = 4.038849846109505

func ziggurat() (x, y [layers + 1]float64) {
	x[1], y[1] = tailStart, math.Exp(-tailStart*tailStart/2)
	area := x[1]*y[1] + math.Sqrt(math.Pi/2)*math.Erfc(x[1]/math.Sqrt2)
	x[0] = area / y[1]
	for i := 2; i < layers; i++ {
		y[i] = y[i-1] + area/x[i-1]
		x[i] = math.Sqrt(-2 * math.Log(y[i]))
	}
	x[layers], y[layers] = 0, 1
	return x, y
}

// inLayer picks a layer with the low bits of u, and a point in it with the high ones.
func inLayer(u uint64) (x float64, layer uint64) {
	layer = u % layers
	return float64(int64(u)>>11|1) * 0x1p-52 * edge[layer], layer
}

func (r *source) normal() float64 {
	for {
		x, i := inLayer(r.bits())
		switch {
		case math.Abs(x) < edge[i+1]:
			return x
		case i == 0:
			for {
				excess := -math.Log(r.uniform()) / edge[1]
				if -2*math.Log(r.uniform()) > excess*excess {
					return math.Copysign(edge[1]+excess, x)
				}
			}
		case height[i]+r.uniform()*(height[i+1]-height[i]) < math.Exp(-x*x/2):
			return x
		}
	}
}

// fillNormal is the one sampler with a loop of its own, as most draws are normal.
func fillNormal(dst []float64, mean, sd Column, s *Stream) {
	for i := 0; i < len(dst); i++ {
		if i += s.easyNormals(dst[i:]); i < len(dst) {
			dst[i] = s.row.normal()
		}
	}
	if len(mean) == 1 && len(sd) == 1 {
		mean, sd := mean[0], sd[0]
		for i, z := range dst {
			dst[i] = mean + float64(sd*z)
		}
		return
	}
	for i, z := range dst {
		dst[i] = mean.At(i) + float64(sd.At(i)*z)
	}
}

// easyNormals fills dst up to the first row that falls outside its layer's core,
// about 1 in 240, and returns that row. With no calls it stays in registers.
func (s *Stream) easyNormals(dst []float64) int {
	state := s.state
	for i := range dst {
		var u uint64
		state, u = state.next()
		z, layer := inLayer(u)
		if dst[i] = z; math.Abs(z) >= edge[layer+1] {
			s.state, s.row = state, source{u, true}
			return i
		}
	}
	s.state = state
	return len(dst)
}

// gamma draws with rate 1 (Marsaglia & Tsang, 2000).
func (r *source) gamma(shape float64) float64 {
	if shape < 1 {
		return r.gamma(shape+1) * math.Exp(math.Log(r.uniform())/shape)
	}
	d := shape - 1.0/3
	c := 1 / math.Sqrt(9*d)
	for {
		z, u := r.normal(), r.uniform()
		t := c * z
		w := t * (3 + t*(3+t)) // (1 + t)³ − 1, which keeps its digits at a large shape
		if t > -1 && (u < 1-0.0331*z*z*z*z || math.Log(u) < z*z/2+d*(math.Log1p(w)-w)) {
			return d + d*w
		}
	}
}

func (r *source) beta(a, b float64) float64 {
	if a >= 1 && b >= 1 {
		x := r.gamma(a)
		return x / (x + r.gamma(b))
	}
	// In logs, since gamma draws of small shapes can both underflow.
	logRatio := math.Log(r.gamma(b+1)/r.gamma(a+1)) + math.Log(r.uniform())/b - math.Log(r.uniform())/a
	return 1 / (1 + math.Exp(logRatio))
}

// Counts with a mean below this are drawn by adding up their probabilities.
const smallMean = 32

// binomial counts those of n uniform draws that fall below p. Where they are
// many it draws the order statistic nearest to p, which leaves a much smaller
// problem on one side of it (Devroye, 1986, X.4.3).
func (r *source) binomial(n, p float64) float64 {
	if n <= 2*smallMean {
		var k uint64
		for range int(n) {
			k += math.Float64bits(r.uniform()-p) >> 63 // the sign, without a branch
		}
		return float64(int64(k))
	}
	if p > 0.5 {
		return n - r.binomial(n, 1-p)
	}
	if n*p >= smallMean {
		i := math.Floor(n * p)
		x := r.beta(i, n+1-i)
		if x <= p {
			return i + r.binomial(n-i, (p-x)/(1-x))
		}
		return r.binomial(i-1, p/x)
	}
	k, odds, mass := 0.0, p/(1-p), math.Exp(n*math.Log1p(-p))
	for u := r.uniform(); u > mass && mass > 0 && k < n; k++ {
		u -= mass
		mass *= odds * (n - k) / (k + 1)
	}
	return k
}

// poisson counts the arrivals before time lambda, leaping to the time of the
// arrival expected last where they are many.
func (r *source) poisson(lambda float64) float64 {
	if lambda >= smallMean {
		i := math.Floor(lambda)
		x := r.gamma(i)
		if x <= lambda {
			return i + r.poisson(lambda-x)
		}
		return r.binomial(i-1, lambda/x)
	}
	k, mass := 0.0, math.Exp(-lambda)
	for u := r.uniform(); u > mass && mass > 0; k++ {
		u -= mass
		mass *= lambda / (k + 1)
	}
	return k
}
