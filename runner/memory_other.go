//go:build !unix

package runner

import "math"

func addressSpaceLimit() float64 { return math.Inf(1) }
