// Gen writes the AVX2 kernel of package lanes.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// matrix has the layout of lanes.Matrix.
const matrix = "*struct{ data [][8]float64; rows, cols, rowStep, colStep uint16 }"

// A view is a Matrix in registers, with its steps in bytes.
type view struct{ at, rowStep, colStep reg.Register }

func field(param, name string) reg.Register {
	r := build.GP64()
	f := build.Param(param).Dereference(build.Load(build.Param(param), r)).Field(name)
	if name == "data" {
		f = f.Base()
	}
	return build.Load(f, r)
}

func load(param string) view {
	v := view{field(param, "data"), field(param, "rowStep"), field(param, "colStep")}
	build.SHLQ(operand.U8(6), v.rowStep)
	build.SHLQ(operand.U8(6), v.colStep)
	return v
}

// spill moves a register to the stack, to leave enough for the inner loop.
func spill(r reg.Register) operand.Mem {
	m := build.AllocLocal(8)
	build.MOVQ(r, m)
	return m
}

func clone(from operand.Op) reg.Register {
	r := build.GP64()
	build.MOVQ(from, r)
	return r
}

// loop repeats body count times, and at least once.
func loop(label string, count operand.Op, body func()) {
	left := clone(count)
	build.Label(label)
	body()
	build.DECQ(left)
	build.JNZ(operand.LabelRef(label))
}

// halves calls f for the two YMM registers' worth of a Vector.
func halves(sums [2]reg.VecVirtual, f func(sum reg.VecVirtual, offset int)) {
	f(sums[0], 0)
	f(sums[1], 32)
}

func main() {
	build.TEXT("productAVX2", build.NOSPLIT, "func(c, a, b "+matrix+", alpha float64, add bool)")
	rows, cols, inner := spill(field("c", "rows")), spill(field("c", "cols")), spill(field("a", "cols"))
	c, a, b := load("c"), load("a"), load("b")
	cRowStep, aRowStep, bStart := spill(c.rowStep), spill(a.rowStep), spill(b.at)
	alpha := build.YMM()
	alphaParam, _ := build.Param("alpha").Resolve()
	addParam, _ := build.Param("add").Resolve()
	build.VBROADCASTSD(alphaParam.Addr, alpha)

	loop("row", rows, func() {
		z, column := clone(c.at), clone(bStart)
		loop("column", cols, func() {
			sums := [2]reg.VecVirtual{build.YMM(), build.YMM()}
			halves(sums, func(sum reg.VecVirtual, _ int) { build.VXORPD(sum, sum, sum) })
			x, y := clone(a.at), clone(column)
			loop("term", inner, func() {
				halves(sums, func(sum reg.VecVirtual, offset int) {
					t := build.YMM()
					build.VMOVUPD(operand.Mem{Base: x, Disp: offset}, t)
					build.VFMADD231PD(operand.Mem{Base: y, Disp: offset}, t, sum)
				})
				build.ADDQ(a.colStep, x)
				build.ADDQ(b.rowStep, y)
			})
			halves(sums, func(sum reg.VecVirtual, _ int) { build.VMULPD(alpha, sum, sum) })
			build.CMPB(addParam.Addr, operand.U8(0))
			build.JEQ(operand.LabelRef("store"))
			halves(sums, func(sum reg.VecVirtual, offset int) { build.VADDPD(operand.Mem{Base: z, Disp: offset}, sum, sum) })
			build.Label("store")
			halves(sums, func(sum reg.VecVirtual, offset int) { build.VMOVUPD(sum, operand.Mem{Base: z, Disp: offset}) })
			build.ADDQ(c.colStep, z)
			build.ADDQ(b.colStep, column)
		})
		build.ADDQ(cRowStep, c.at)
		build.ADDQ(aRowStep, a.at)
	})
	build.VZEROUPPER()
	build.RET()
	build.Generate()
}
