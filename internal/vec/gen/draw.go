package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const stream = "state *[4][16]uint32, answers []uint8, "

var drawKernels = []kernel{
	{"draw", stream + "cuts []int32", func() {
		cuts, n := pointer("cuts"), length("cuts")
		eachDraw(block, func(next func() Op, answers Mem, _ reg.Register) {
			var u, x [block / 16]Op
			for v := range u {
				u[v], x[v] = next(), load(number(0))
			}
			loop(n, 1, func(k reg.Register) {
				cut := broadcast(at(cuts, k, 4))
				for v := range u {
					count(x[v], lessInt(u[v], cut))
				}
			})
			for v := range x {
				storeBytes(answers.Offset(16*v), x[v])
			}
		})
	}},
	{"drawCumulative", stream + "theta, steps []float32, slope, c float32", func() {
		m.unfused = true
		steps, n := pointer("steps"), length("steps")
		slope, guess := scalar("slope"), mul(scalar("c"), number(1<<31))
		eachTheta(func(bits Op, theta Mem) Op {
			u, rest := uniform(bits)
			u = larger(sub(u, guess), number(1e-25))
			z := sub(mul(slope, theta), logarithm(div(u, rest)))
			x := number(0)
			loop(n, 1, func(k reg.Register) { count(x, less(broadcast(at(steps, k, 4)), z)) })
			return x
		})
	}},
	{"drawAdjacent", stream + "theta, steps, scratch []float32, slope float32", func() {
		m.unfused = true
		steps, n, scratch := pointer("steps"), length("steps"), pointer("scratch")
		eachStep := func(body func(step, below Mem)) {
			below := address(Mem{Base: scratch})
			loop(n, 1, func(k reg.Register) {
				body(at(steps, k, 4), Mem{Base: below})
				ADDQ(U8(m.bytes), below)
			})
		}
		eachTheta(func(bits Op, theta Mem) Op {
			_, rest := uniform(bits)
			t := mul(scalar("slope"), theta)
			z, top := number(0), number(0)
			eachStep(func(step, _ Mem) {
				addTo(z, sub(t, broadcast(step)))
				set(top, larger(top, z))
			})
			z = sub(number(0), top)
			total := exp(z)
			eachStep(func(step, below Mem) {
				set(below, total)
				addTo(z, sub(t, broadcast(step)))
				addTo(total, exp(z))
			})
			cut := mul(mul(rest, number(1.0/(1<<31))), total)
			x := number(0)
			eachStep(func(_, below Mem) { count(x, less(below, cut)) })
			return x
		})
	}},
}

// eachDraw runs body for every so many people, of whom the first is person i.
// Each call of next gives the bits of the people 16 further on. AVX2 takes the
// sixteen generators in two passes.
func eachDraw(people int, body func(next func() Op, answers Mem, i reg.Register)) {
	if wide() {
		m.kept = map[uint64]Op{1: pattern(1)}
	}
	loop(U32(16), lanes(), func(lane reg.Register) {
		state, answers := at(integer("state"), lane, 4), pointer("answers")
		var s [4]Op
		for i := range s {
			s[i] = load(state.Offset(64 * i))
		}
		next := func() Op {
			bits := binary(VPADDD, rotate(binary(VPADDD, s[0], s[3]), 7), s[0])
			t := shift(VPSLLD, s[1], 9)
			for _, pair := range [][2]int{{2, 0}, {3, 1}, {1, 2}, {0, 3}} {
				VXORPS(s[pair[1]], s[pair[0]], s[pair[0]])
			}
			VXORPS(t, s[2], s[2])
			set(s[3], rotate(s[3], 11))
			return bits
		}
		loop(length("answers"), people, func(i reg.Register) {
			first := address(at(i, lane, 1))
			body(next, at(answers, first, 1), first)
		})
		for i := range s {
			set(state.Offset(64*i), s[i])
		}
	})
}

// eachTheta sets the answers from each person's random bits and θ.
func eachTheta(answer func(bits Op, theta Mem) Op) {
	theta := pointer("theta")
	eachDraw(16, func(next func() Op, answers Mem, i reg.Register) {
		storeBytes(answers, answer(next(), at(theta, i, 4)))
	})
}

func uniform(bits Op) (u, rest Op) {
	n := binary(VPADDD, shift(VPSRAD, bits, 1), pattern(1<<30))
	return add(unary(VCVTDQ2PS, n), number(0.5)), add(unary(VCVTDQ2PS, xor(n, pattern(math.MaxInt32))), number(0.5))
}
