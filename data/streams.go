package data

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// Streams is a family of named random streams. Each name has draws of its
// own, so one draw more from one stream moves no other.
type Streams struct{ hi, lo uint64 }

// NewStreams returns the family that belongs to an identity, such as a seed
// and a condition's levels.
func NewStreams(identity string) Streams {
	sum := sha256.Sum256([]byte(identity))
	return Streams{binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])}
}

// At returns the n-th family within s: a replication's, say.
func (s Streams) At(n uint64) Streams {
	// Three Feistel rounds permute the 128 bits, so no two n share a family.
	hi, lo := s.hi+n, s.lo
	lo ^= mix(hi)
	hi ^= mix(lo)
	lo ^= mix(hi)
	return Streams{hi, lo}
}

// Named returns the family within s that has the given name.
func (s Streams) Named(name string) Streams {
	h := uint64(14695981039346656037) // FNV-1a
	for i := range len(name) {
		h = (h ^ uint64(name[i])) * 1099511628211
	}
	return s.At(h)
}

// Stream returns the named stream, from its start.
func (s Streams) Stream(name string) *rand.PCG {
	s = s.Named(name)
	return rand.NewPCG(s.hi, s.lo)
}

// mix is the output function of SplitMix64 (Steele, Lea & Flood, 2014).
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
