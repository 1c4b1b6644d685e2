//go:build !amd64

package lanes

func product(c, a, b *Matrix, alpha float64, add bool) { productGo(c, a, b, alpha, add) }
