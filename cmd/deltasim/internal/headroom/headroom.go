// Package headroom puts off the first garbage collection until the heap holds
// 32 MB. The libraries' own tables take most of the usual 4 MB before main
// begins, so even the shortest command would pay for a collection.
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
