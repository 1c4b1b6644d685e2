//go:build !amd64

package column

const useAVX2 = false

func dotAVX2(x, y []float64) (sum float64)                      { return }
func dot4AVX2(x, a, b, c, d []float64) (xa, xb, xc, xd float64) { return }
func addScaledAVX2(dst []float64, a float64, x []float64)       {}
func multiplyAVX2(dst, x, y []float64)                          {}
func expAVX2(x []float64)                                       {}
