//go:build !unix

package ram

import "math"

func addressSpaceLimit() float64 { return math.Inf(1) }
