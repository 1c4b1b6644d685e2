// Gen writes the AVX2 kernels of package column. Each takes as many values as x
// has, which is a multiple of 4.
package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	build.ConstraintExpr("amd64")
	dot()
	dot4()
	addScaled()
	multiply()
	exp()
	build.Generate()
}

// A walk goes along slices with one index.
type walk struct{ index, length reg.Register }

func kernel(name, signature string) walk {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
	w := walk{build.GP64(), build.Load(build.Param("x").Len(), build.GP64())}
	build.XORQ(w.index, w.index)
	return w
}

// at returns the address of a slice parameter's current value.
func (w walk) at(name string) operand.Mem {
	return operand.Mem{Base: build.Load(build.Param(name).Base(), build.GP64()), Index: w.index, Scale: 8}
}

// each runs body while step more values remain.
func (w walk) each(step int, body func()) {
	loop, test, last := fmt.Sprint("loop", step), fmt.Sprint("test", step), build.GP64()
	build.LEAQ(operand.Mem{Base: w.length, Disp: -step}, last)
	build.JMP(operand.LabelRef(test))
	build.Label(loop)
	body()
	build.ADDQ(operand.U8(step), w.index)
	build.Label(test)
	build.CMPQ(w.index, last)
	build.JLE(operand.LabelRef(loop))
}

func load(from operand.Op) reg.VecVirtual {
	v := build.YMM()
	build.VMOVUPD(from, v)
	return v
}

func zeros(n int) (sums []reg.VecVirtual) {
	for range n {
		v := build.YMM()
		build.VXORPD(v, v, v)
		sums = append(sums, v)
	}
	return sums
}

// total adds up a register's four values.
func total(v reg.VecVirtual) reg.Register {
	sum := build.XMM()
	build.VEXTRACTF128(operand.U8(1), v, sum)
	build.VADDPD(v.AsX(), sum, sum)
	build.VHADDPD(sum, sum, sum)
	return sum
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func dot() {
	w := kernel("dotAVX2", "func(x, y []float64) float64")
	x, y, sums := w.at("x"), w.at("y"), zeros(4)
	for _, used := range []int{4, 1} {
		w.each(4*used, func() {
			for k, sum := range sums[:used] {
				build.VFMADD231PD(y.Offset(32*k), load(x.Offset(32*k)), sum)
			}
		})
	}
	for _, sum := range sums[1:] {
		build.VADDPD(sum, sums[0], sums[0])
	}
	build.Store(total(sums[0]), build.ReturnIndex(0))
	finish()
}

func dot4() {
	w := kernel("dot4AVX2", "func(x, a, b, c, d []float64) (xa, xb, xc, xd float64)")
	x, ys, sums := w.at("x"), []operand.Mem{w.at("a"), w.at("b"), w.at("c"), w.at("d")}, zeros(8)
	for _, used := range []int{2, 1} {
		w.each(4*used, func() {
			for k := range used {
				v := load(x.Offset(32 * k))
				for j, y := range ys {
					build.VFMADD231PD(y.Offset(32*k), v, sums[4*k+j])
				}
			}
		})
	}
	for j := range ys {
		build.VADDPD(sums[4+j], sums[j], sums[j])
		build.Store(total(sums[j]), build.ReturnIndex(j))
	}
	finish()
}

func addScaled() {
	w := kernel("addScaledAVX2", "func(dst []float64, a float64, x []float64)")
	dst, x, a := w.at("dst"), w.at("x"), build.YMM()
	parameter, _ := build.Param("a").Resolve()
	build.VBROADCASTSD(parameter.Addr, a)
	w.each(4, func() {
		v := build.YMM()
		build.VMULPD(x, a, v) // not fused, so that it rounds as its twin does
		build.VADDPD(dst, v, v)
		build.VMOVUPD(v, dst)
	})
	finish()
}

func multiply() {
	w := kernel("multiplyAVX2", "func(dst, x, y []float64)")
	dst, x, y := w.at("dst"), w.at("x"), w.at("y")
	w.each(4, func() {
		v := load(x)
		build.VMULPD(y, v, v)
		build.VMOVUPD(v, dst)
	})
	finish()
}

// exp takes x = k log 2 + r with |r| ≤ ½ log 2, sums the Taylor series of e^r, and
// builds 2^k from its bits.
func exp() {
	const (
		degree  = 13
		shifter = 0x1.8p52 + 1023 // adding it leaves k + 1023 in the lowest bits
	)
	build.GLOBL("expConstants", build.RODATA|build.NOPTR)
	table, size := operand.NewDataAddr(operand.NewStaticSymbol("expConstants"), 0), 0
	constant := func(v float64) operand.Mem {
		for range 4 {
			build.DATA(size, operand.U64(math.Float64bits(v)))
			size += 8
		}
		return table.Offset(size - 32)
	}
	w := kernel("expAVX2", "func(x []float64)")
	x, low, high, shift := w.at("x"), load(constant(-700)), load(constant(700)), load(constant(shifter))
	w.each(4, func() {
		r, k := load(x), build.YMM()
		build.VMAXPD(r, low, r) // in this order, a NaN stays
		build.VMINPD(r, high, r)
		power := load(constant(math.Log2E))
		build.VFMADD213PD(shift, r, power)
		build.VSUBPD(shift, power, k)
		build.VPSLLQ(operand.U8(52), power, power)
		build.VFNMADD231PD(constant(0x1.62e42feep-1), k, r)
		build.VFNMADD231PD(constant(math.Ln2-0x1.62e42feep-1), k, r)
		sum := load(constant(1 / math.Gamma(degree+1)))
		for n := degree - 1; n >= 0; n-- {
			build.VFMADD213PD(constant(1/math.Gamma(float64(n+1))), r, sum)
		}
		build.VMULPD(power, sum, sum)
		build.VMOVUPD(sum, x)
	})
	finish()
}
