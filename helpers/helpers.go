// Package helpers holds the R and Python code that lets a user's function
// serve as a method or a generator; see docs/own-methods.md.
package helpers

import "embed"

// Files holds deltasim.R and deltasim.py.
//
//go:embed deltasim.R deltasim.py
var Files embed.FS
