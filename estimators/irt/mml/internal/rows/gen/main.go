// Command gen generates the AVX2 versions of package rows' loops.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	product()
	add()
	build.Generate()
}

func product() {
	build.TEXT("productAVX", build.NOSPLIT, "func(dst, src, table []float64, rows []int32, stride int) float64")
	build.Pragma("noescape")
	dst, sum := base("dst"), build.YMM()
	build.VXORPD(sum, sum, sum)
	sweep(
		func(v reg.VecVirtual, src operand.Mem) { build.VMOVUPD(src, v) },
		func(v reg.VecVirtual, cell operand.Mem) { build.VMULPD(cell, v, v) },
		func(v reg.VecVirtual) {
			build.VMOVUPD(v, operand.Mem{Base: dst})
			build.ADDQ(operand.U8(32), dst)
			build.VADDPD(v, sum, sum)
		})
	half := build.XMM()
	build.VEXTRACTF128(operand.U8(1), sum, half)
	build.VADDPD(sum.AsX(), half, half)
	build.VHADDPD(half, half, half)
	build.VZEROUPPER()
	build.Store(half, build.ReturnIndex(0))
	build.RET()
}

func add() {
	build.TEXT("addAVX", build.NOSPLIT, "func(table, src []float64, scale float64, rows []int32, stride int)")
	build.Pragma("noescape")
	scale := build.YMM()
	build.VBROADCASTSD(build.Load(build.Param("scale"), build.XMM()), scale)
	sweep(
		func(v reg.VecVirtual, src operand.Mem) { build.VMULPD(src, scale, v) },
		func(v reg.VecVirtual, cell operand.Mem) {
			t := build.YMM()
			build.VADDPD(cell, v, t)
			build.VMOVUPD(t, cell)
		},
		func(reg.VecVirtual) {})
	build.VZEROUPPER()
	build.RET()
}

// sweep walks along src, holding as much of it in registers as fits. For each
// register it emits load, then visit for each row, then store.
func sweep(load, visit func(reg.VecVirtual, operand.Mem), store func(reg.VecVirtual)) {
	src, table, rows := base("src"), base("table"), base("rows")
	left := build.Load(build.Param("src").Len(), build.GP64())
	count := build.Load(build.Param("rows").Len(), build.GP64())
	stride := build.Load(build.Param("stride"), build.GP64())
	for width := 32; width > 0; width -= 8 {
		label := func(name string) string { return fmt.Sprint(name, width) }
		build.Label(label("block"))
		build.CMPQ(left, operand.U8(width))
		build.JL(operand.LabelRef(label("done")))
		held := make([]reg.VecVirtual, width/4)
		for k := range held {
			held[k] = build.YMM()
			load(held[k], operand.Mem{Base: src, Disp: 32 * k})
		}
		i, row := build.GP64(), build.GP64()
		build.XORQ(i, i)
		build.JMP(operand.LabelRef(label("test")))
		build.Label(label("row"))
		build.MOVLQSX(operand.Mem{Base: rows, Index: i, Scale: 4}, row)
		build.IMULQ(stride, row)
		build.LEAQ(operand.Mem{Base: table, Index: row, Scale: 8}, row)
		for k, v := range held {
			visit(v, operand.Mem{Base: row, Disp: 32 * k})
		}
		build.INCQ(i)
		build.Label(label("test"))
		build.CMPQ(i, count)
		build.JL(operand.LabelRef(label("row")))
		for _, v := range held {
			store(v)
		}
		build.ADDQ(operand.U32(8*width), src)
		build.ADDQ(operand.U32(8*width), table)
		build.SUBQ(operand.U8(width), left)
		build.JMP(operand.LabelRef(label("block")))
		build.Label(label("done"))
	}
}

func base(slice string) reg.Register {
	return build.Load(build.Param(slice).Base(), build.GP64())
}
