//go:build unix

package ram

import (
	"math"
	"syscall"
)

// addressSpaceLimit returns what `ulimit -v` leaves for data. The Go runtime
// reserves about 1.5 GB of addresses for itself.
func addressSpaceLimit() float64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil {
		return math.Inf(1)
	}
	return max(float64(limit.Cur)-1.5e9, 1e8)
}
