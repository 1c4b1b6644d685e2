// Package vec holds the vector kernels that draw, score, fit and summarise.
//
// Each kernel has three forms: AVX-512 and AVX2, which the module in gen writes,
// and a twin in Go, whose name ends in Go. The twin states what the kernel
// computes, and serves other CPUs. Exported functions check lengths, and give
// the twin whatever doesn't fill a register.
package vec

import "golang.org/x/sys/cpu"

//go:generate go run -C gen .

const (
	// Lanes is the number of float32 values in the widest register.
	Lanes = 16
	// Width is the number of float64 values in it.
	Width = Lanes / 2
	// Block is the number of people that the scoring kernels take at once.
	Block = 64
)

const (
	plain = iota
	avx2
	avx512
)

var (
	pathNames = []string{"go", "avx2", "avx512"}
	path      = bestPath()
)

// bestPath tests each flag, since GODEBUG=cpu.avx2=off clears only the one.
func bestPath() int {
	switch x := &cpu.X86; {
	case !x.HasAVX || !x.HasAVX2 || !x.HasFMA:
		return plain
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL:
		return avx2
	}
	return avx512
}

// Path names the kernels in use: "avx512", "avx2" or "go".
func Path() string { return pathNames[path] }

// EachPath switches to each path that the CPU has, in turn, for a range loop in
// a test. No other goroutine may be using the package.
func EachPath(yield func(name string) bool) {
	defer func(old int) { path = old }(path)
	for path = bestPath(); path >= plain && yield(Path()); path-- {
	}
}

// Padded rounds n up to a multiple of Lanes.
func Padded(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }

// Bit returns 1 for true without a branch, which random data would defeat.
func Bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// Indicator is Bit as a float64.
func Indicator(b bool) float64 { return float64(Bit(b)) }
