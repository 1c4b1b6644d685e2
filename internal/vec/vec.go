// Package vec holds the vector kernels.
package vec

// Path names the kernels in use: "avx512", "avx2" or "go".
func Path() string { return "go" }

// Lanes is the number of float32 values in the widest register.
const Lanes = 16
