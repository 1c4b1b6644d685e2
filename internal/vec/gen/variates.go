package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	seeded = "dst []float64, seeds []uint64, "
	golden = 0x9e3779b97f4a7c15
)

var variateKernels = []kernel{
	{"uniforms", seeded + "k uint64", func() { eachNumber(unit) }},
	{"inCore", seeded + "k uint64, edge *[1025]float64", func() {
		edge := integer("edge")
		eachNumber(func(bits Op) Op {
			outer, inner := neighbours(edge, binary(VANDPD, bits, pattern(1023)))
			// From 2 to 4, and then exactly the twin's odd multiple of 2⁻⁵² from −1 to 1.
			point := xor(shift(VPSRLQ, bits, 12), number(3))
			x := mul(add(sub(point, number(3)), number(0x1p-52)), outer)
			return orNaN(less(abs(x), inner), x)
		})
	}},
	{"gammas", "dst, d, t, u []float64", func() {
		byRow(func(v ...Op) Op {
			d, t, u, one := v[0], v[1], v[2], number(1)
			t2 := mul(t, t)
			bound := mul(d, madd(mul(t2, number(0.75)), t2, number(1e-14)))
			sure := less(bound, mul(sub(one, u), add(one, smaller(t, number(0)))))
			cube := mul(t, madd(t, add(t, number(3)), number(3)))
			return orNaN(both(sure, less(number(2.0/3), d)), madd(d, cube, d))
		}, "d", "t", "u")
	}},
	{"successes", seeded + "n, p []float64, most int", func() {
		byRow(func(v ...Op) Op {
			state, left, p := v[0], v[1], v[2]
			sum := mul(add(left, p), number(0))
			trial := func(bits Op) {
				increment(sum, both(less(unit(bits), p), less(number(0), left)))
				addTo(left, number(-1))
			}
			trial(state)
			trials := integer("most")
			DECQ(trials)
			loop(trials, 1, func(reg.Register) {
				VPADDQ(pattern(golden), state, state)
				trial(scramble(state))
			})
			return sum
		}, "seeds", "n", "p")
	}},
	{"quantiles", "dst, u, mass, a, b []float64", func() {
		byRow(func(v ...Op) Op {
			u, mass, a, b := v[0], v[1], v[2], v[3]
			answer, k, top, done := mul(mass, number(0)), XMM(), label(), label()
			VXORPD(k, k, k)
			Label(top)
			more := both(less(mass, u), less(number(0), mass))
			lanes := laneBits(more)
			TESTL(lanes, lanes)
			JEQ(LabelRef(done))
			increment(answer, more)
			set(u, choose(more, sub(u, mass), number(0)))
			rise := sub(a, mul(unary(VBROADCASTSD, k), b))
			one, inverse := number(1).(reg.VecVirtual).AsX(), XMM()
			VADDSD(one, k, k)
			VDIVSD(k, one, inverse)
			set(mass, mul(mass, mul(rise, unary(VBROADCASTSD, inverse))))
			JMP(LabelRef(top))
			Label(done)
			return answer
		}, "u", "mass", "a", "b")
	}},
	{"pcg", "dst []uint64, lanes *[2][16]uint64, aHigh, aLow, cHigh, cLow uint64", pcg},
	{"xoshiroRuns", fmt.Sprintf("dst *[%d]uint64, lanes *[4][8]uint64", 8*run), xoshiroRuns},
}

const run = 520

// xoshiroRuns takes two steps at a time, so that each lane has 16 bytes to store.
func xoshiroRuns() {
	m.double = true
	dst, states := integer("dst"), integer("lanes")
	rotated := func(x Op, bits int) Op {
		if wide() {
			return shift(VPROLQ, x, bits)
		}
		return xor(shift(VPSLLQ, x, bits), shift(VPSRLQ, x, 64-bits))
	}
	for first := 0; first < 8; first += lanes() {
		var s [4]Op
		for i := range s {
			s[i] = load(Mem{Base: states, Disp: 64*i + 8*first})
		}
		next := func() Op {
			number, t := binary(VPADDQ, rotated(binary(VPADDQ, s[0], s[3]), 23), s[0]), shift(VPSLLQ, s[1], 17)
			for _, pair := range [][2]Op{{s[2], s[0]}, {s[3], s[1]}, {s[1], s[2]}, {s[0], s[3]}, {s[2], t}} {
				VXORPS(pair[1], pair[0], pair[0])
			}
			set(s[3], rotated(s[3], 45))
			return number
		}
		loop(U32(run), 2, func(i reg.Register) {
			a, b := next(), next()
			pairs := [2]Op{binary(VUNPCKLPD, a, b), binary(VUNPCKHPD, a, b)}
			for lane := range lanes() {
				extract(at(dst, i, 8).Offset(8*run*(first+lane)), pairs[lane%2], lane/2)
			}
		})
	}
}

func pcg() {
	m.double = true
	dst, states := pointer("dst"), integer("lanes")
	aHigh, aLow, cHigh, cLow := scalar("aHigh"), scalar("aLow"), scalar("cHigh"), scalar("cLow")
	upper := func(x Op) Op { return shift(VPSRLQ, x, 32) }
	lower := func(x Op) Op { return binary(VANDPD, x, pattern(math.MaxUint32)) }
	plus := func(x, y Op) Op { return binary(VPADDQ, x, y) }
	a1, c0, c1 := upper(aLow), lower(cLow), upper(cLow)
	loop(length("dst"), 16, func(i reg.Register) {
		for lane := 0; lane < 16; lane += lanes() {
			state := Mem{Base: states, Disp: 8 * lane}
			high, low := load(state), load(state.Offset(128))
			z := times(xor(high, upper(high)), pattern(0xda942042e4dd58b5))
			set(at(dst, i, 8).Offset(8*lane), times(xor(z, shift(VPSRLQ, z, 48)), binary(VORPD, low, pattern(1))))

			// low·aLow + cLow in 32-bit digits, of which a product has room for two more.
			x1 := upper(low)
			first := plus(binary(VPMULUDQ, low, aLow), c0)
			second := plus(plus(binary(VPMULUDQ, x1, aLow), c1), upper(first))
			third := plus(binary(VPMULUDQ, low, a1), lower(second))
			set(state.Offset(128), binary(VORPD, shift(VPSLLQ, third, 32), lower(first)))
			carried := plus(plus(binary(VPMULUDQ, x1, a1), upper(second)), plus(upper(third), cHigh))
			set(state, plus(plus(carried, times(low, aHigh)), times(high, aLow)))
		}
	})
}

// eachNumber sets every row of dst to f of the k-th number of its seed.
func eachNumber(f func(bits Op) Op) {
	k, step := integer("k"), clone(U64(golden))
	IMULQ(k, step)
	offset := everyLane(step)
	byRow(func(v ...Op) Op {
		own := label()
		TESTQ(k, k)
		JEQ(LabelRef(own))
		set(v[0], scramble(binary(VPADDQ, v[0], offset)))
		Label(own)
		return f(v[0])
	}, "seeds")
}

// scramble is the output function of SplitMix64.
func scramble(z Op) Op {
	z = times(xor(z, shift(VPSRLQ, z, 30)), pattern(0xbf58476d1ce4e5b9))
	z = times(xor(z, shift(VPSRLQ, z, 27)), pattern(0x94d049bb133111eb))
	return xor(z, shift(VPSRLQ, z, 31))
}

// unit is the twin's Uniform, by way of a value from 1 to 2.
func unit(bits Op) Op { return sub(xor(shift(VPSRLQ, bits, 12), number(1)), number(1-0x1p-53)) }

// times multiplies whole numbers modulo 2⁶⁴.
func times(a, b Op) Op {
	if wide() {
		r := zeros(1)[0] // some CPUs wait for the old contents of this instruction's result
		VPMULLQ(b, a, r)
		return r
	}
	crossed := binary(VPADDQ, binary(VPMULUDQ, shift(VPSRLQ, a, 32), b), binary(VPMULUDQ, a, shift(VPSRLQ, b, 32)))
	return binary(VPADDQ, binary(VPMULUDQ, a, b), shift(VPSLLQ, crossed, 32))
}

// increment adds 1 to sum, in place, where c holds.
func increment(sum, c Op) {
	if wide() {
		VADDPD(number(1), sum, c, sum)
	} else {
		addTo(sum, binary(VANDPD, c, number(1)))
	}
}

// neighbours returns table[i] and table[i + 1], with an i for each lane. Loading
// them in pairs is quicker than two gathers.
func neighbours(table reg.Register, i Op) (first, second Op) {
	indices, pairs := aligned(), [2]reg.VecVirtual{vector(), vector()}
	set(indices, i.(reg.VecVirtual).AsY())
	if wide() { // a load from the upper half of a 64-byte store would stall
		VEXTRACTF64X4(U8(1), i, indices.Offset(32))
	}
	for lane := range lanes() {
		insert(pairs[lane%2], lane/2, at(table, clone(indices.Offset(8*lane)), 8))
	}
	return binary(VUNPCKLPD, pairs[0], pairs[1]), binary(VUNPCKHPD, pairs[0], pairs[1])
}
