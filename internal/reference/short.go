package reference

import "testing"

// Size returns how many cases, or how large a one, a slow test takes: all, or
// few under -short, which is how the tests run on an emulated processor.
func Size(all, few int) int {
	if testing.Short() {
		return few
	}
	return all
}
