package vec

import (
	"math/bits"
	"sync"
)

// A Xoshiro is xoshiro256++ (Blackman & Vigna, 2021). Once it has proved to be
// in demand, it makes its numbers ahead: eight consecutive runs, side by side.
type Xoshiro struct {
	state  xoshiro // after the numbers made so far
	made   int
	ahead  []uint64
	buffer *[Width * runLength]uint64
}

// runLength is no power of two, so that the runs
// don't compete for the same sets of the cache.
const runLength = 520

// Seed sets the state.
func (x *Xoshiro) Seed(a, b, c, d uint64) { *x = Xoshiro{state: xoshiro{a, b, c, d}, buffer: x.buffer} }

// Fill fills dst with the next numbers.
func (x *Xoshiro) Fill(dst []uint64) {
	if x.made < Width*runLength/4 || path == plain && len(x.ahead) == 0 {
		x.state, x.made = x.state.fill(dst), x.made+len(dst)
		return
	}
	for len(dst) > 0 {
		if len(x.ahead) == 0 {
			x.makeRuns()
		}
		n := copy(dst, x.ahead)
		dst, x.ahead = dst[n:], x.ahead[n:]
	}
}

func (x *Xoshiro) makeRuns() {
	if x.buffer == nil {
		x.buffer = new([Width * runLength]uint64)
	}
	var lanes [4][Width]uint64
	for i := range Width {
		lanes[0][i], lanes[1][i], lanes[2][i], lanes[3][i] = x.state.a, x.state.b, x.state.c, x.state.d
		x.state = x.state.afterRun()
	}
	x.ahead = x.buffer[:]
	xoshiroRuns(x.buffer, &lanes)
}

func xoshiroRunsGo(dst *[Width * runLength]uint64, lanes *[4][Width]uint64) {
	for i := range Width {
		xoshiro{lanes[0][i], lanes[1][i], lanes[2][i], lanes[3][i]}.fill(dst[i*runLength:][:runLength])
	}
}

// xoshiro is passed by value so that a loop keeps it in registers.
type xoshiro struct{ a, b, c, d uint64 }

func (x xoshiro) fill(dst []uint64) xoshiro {
	for i := range dst {
		c, d := x.c^x.a, x.d^x.b
		dst[i] = bits.RotateLeft64(x.a+x.d, 23) + x.a
		x = xoshiro{x.a ^ d, x.b ^ c, c ^ x.b<<17, bits.RotateLeft64(d, 45)}
	}
	return x
}

func (x xoshiro) xor(y xoshiro) xoshiro { return xoshiro{x.a ^ y.a, x.b ^ y.b, x.c ^ y.c, x.d ^ y.d} }

// afterRun jumps ahead. A step is linear in the bits of the state, so the state
// after a run is the sum of what each hexadecimal digit alone becomes.
func (x xoshiro) afterRun() (sum xoshiro) {
	images := digitImages()
	for w, word := range [4]uint64{x.a, x.b, x.c, x.d} {
		for place := range 16 {
			sum, word = sum.xor(images[w][place][word%16]), word/16
		}
	}
	return sum
}

var digitImages = sync.OnceValue(func() *[4][16][16]xoshiro {
	images, numbers := new([4][16][16]xoshiro), make([]uint64, runLength)
	for bit := range 256 {
		var words [4]uint64
		words[bit/64] = 1 << (bit % 64)
		image := xoshiro{words[0], words[1], words[2], words[3]}.fill(numbers)
		digits, value := &images[bit/64][bit%64/4], 1<<(bit%4)
		for lower := range value {
			digits[value+lower] = image.xor(digits[lower])
		}
	}
	return images
})
