// Package headroom puts off the first garbage collection until the heap holds
// 32 MB. The libraries' own tables come to the usual 4 MB before main begins,
// and collecting then takes a quarter of a short command's time.
//
// It is a package of its own, with no other imports, so that it is initialised
// before those libraries.
package headroom

import (
	"runtime"
	"runtime/debug"
)

func init() {
	usual := debug.SetGCPercent(800)
	// The first collection finds this garbage, and so restores the usual pace.
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
