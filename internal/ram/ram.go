// Package ram says how much memory there is. Running out of it is the one
// failure that a Go program can't recover from, so large needs are checked first.
package ram

import (
	"fmt"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limit returns the least of the machine's memory, and the limits that a
// container, a Slurm job, ulimit or GOMEMLIMIT sets.
func Limit() float64 {
	limit := min(float64(debug.SetMemoryLimit(-1)), addressSpaceLimit())
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := provider(); err == nil {
			limit = min(limit, float64(bytes))
		}
	}
	return limit
}

// Check refuses a need, in bytes, that is past the Limit.
func Check(what string, need float64) error {
	if need < 1e7 { // not worth reading the system's files for
		return nil
	}
	if limit := Limit(); need > limit {
		return fmt.Errorf("%s needs about %.1f GB of memory, and there is %.1f GB", what, need/1e9, limit/1e9)
	}
	return nil
}
