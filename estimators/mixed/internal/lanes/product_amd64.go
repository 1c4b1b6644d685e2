package lanes

import "golang.org/x/sys/cpu"

//go:generate go run -C gen . -out ../product_amd64.s

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func product(c, a, b *Matrix, alpha float64, add bool) {
	if !hasAVX2 {
		productGo(c, a, b, alpha, add)
		return
	}
	// The kernel checks no bounds, so reach for the last entries that it will.
	i, j, k := int(c.rows)-1, int(c.cols)-1, int(a.cols)-1
	_, _, _ = c.At(i, j), a.At(i, k), b.At(k, j)
	productAVX2(c, a, b, alpha, add)
}

// productAVX2 is productGo for matrices that are not empty.
//
//go:noescape
func productAVX2(c, a, b *Matrix, alpha float64, add bool)
