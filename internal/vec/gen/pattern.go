package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var patternKernels = []kernel{
	{"appendDigit", "codes, answers []uint8, radix int", func() {
		codes, answers := pointer("codes"), pointer("answers")
		r, x := integer("radix"), XMM()
		VMOVQ(r, x)
		radix := unary(VPBROADCASTW, x)
		last := binary(VPSUBB, unary(VPBROADCASTB, x), pattern(0x01010101))
		loop(length("codes"), m.bytes, func(i reg.Register) {
			// No product exceeds a byte, so pairs of bytes can be multiplied as one.
			code := at(codes, i, 1)
			set(code, binary(VPADDB, binary(VPMULLW, radix, code), binary(VPMINUB, last, at(answers, i, 1))))
		})
	}},
	{"pack", "keys []uint32, codes []uint8, stride int, radices []uint32", func() {
		keys, codes, stride := pointer("keys"), pointer("codes"), integer("stride")
		radices, n := pointer("radices"), length("radices")
		loop(length("keys"), block, func(i reg.Register) {
			code, key := address(at(codes, i, 1)), zeros(block/lanes())
			loop(n, 1, func(g reg.Register) {
				radix := broadcast(at(radices, g, 4))
				for v := range key {
					VPADDD(unary(VPMOVZXBD, Mem{Base: code, Disp: v * lanes()}), binary(VPMULLD, key[v], radix), key[v])
				}
				ADDQ(stride, code)
			})
			for v := range key {
				set(at(keys, i, 4).Offset(v*m.bytes), key[v])
			}
		})
	}},
	{"expand", "first, second []float64, pairs [][2]float64, index []uint16", func() {
		m.double = true
		first, second, pairs, index := pointer("first"), pointer("second"), pointer("pairs"), pointer("index")
		loop(length("index"), lanes(), func(i reg.Register) {
			v := [2]reg.VecVirtual{vector(), vector()}
			for p := range lanes() {
				r := GP64()
				MOVWQZX(at(index, i, 2).Offset(2*p), r)
				ADDQ(r, r)
				insert(v[p%2], p/2, at(pairs, r, 8))
			}
			set(at(first, i, 8), binary(VUNPCKLPD, v[0], v[1]))
			set(at(second, i, 8), binary(VUNPCKHPD, v[0], v[1]))
		})
	}},
	{"sumRows", "dst, table []float32, width, stride, groupSize int, codes []uint8, codeStride int, who *[64]uint16", func() {
		width := integer("width")
		for nodes := 16; nodes <= 64; nodes += 16 {
			when(width, nodes, func() { sumRows(nodes / lanes()) })
		}
	}},
}

func zeros(n int) []Op {
	v := make([]Op, n)
	for i := range v {
		v[i] = load(number(0))
	}
	return v
}

func sumRows(vectors int) {
	dst, stride, groupSize := pointer("dst"), integer("stride"), integer("groupSize")
	codeStride, end := integer("codeStride"), length("codes")
	ADDQ(pointer("codes"), end)
	loop(U32(block), 1, func(p reg.Register) {
		code, group, sum := GP64(), pointer("table"), zeros(vectors)
		MOVWQZX(at(integer("who"), p, 2), code)
		ADDQ(pointer("codes"), code)
		next, row := label(), GP64()
		Label(next)
		MOVBQZX(Mem{Base: code}, row)
		IMULQ(stride, row)
		for v := range sum {
			addTo(sum[v], at(group, row, 4).Offset(v*m.bytes))
		}
		LEAQ(at(group, groupSize, 4), group)
		ADDQ(codeStride, code)
		CMPQ(code, end)
		JCS(LabelRef(next))
		for v := range sum {
			set(Mem{Base: dst, Disp: v * m.bytes}, sum[v])
		}
		LEAQ(at(dst, stride, 4), dst)
	})
}
