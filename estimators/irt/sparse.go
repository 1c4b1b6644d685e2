package irt

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// An adaptive test answers few of a large bank's items. The work on such sparse
// patterns goes by their answers, and not by the size of the bank.
const (
	sparseShare = 8  // patterns are sparse if at most one group in so many is answered
	sparseBank  = 48 // the fewest items for which that saves time
	fewAnswers  = 3  // patterns of no more than this often repeat
	entryBits   = 63 / fewAnswers
	codeBits    = 8 // of an entry, whose other bits are its group's number
)

// list sets each person's entries, one for every group in which they answered,
// if the chunk's patterns are sparse. Otherwise it leaves no lists.
func (p *patterns) list(n int, b Bank, c *coding) {
	if p.entries = p.entries[:0]; !p.missing || len(b) < sparseBank || len(c.groups)<<codeBits >= 1<<entryBits {
		return
	}
	answered := 0
	for i, g := range c.groups {
		answered += n - bytes.Count(p.codes[i*p.stride:][:n], []byte{g.blank})
	}
	if answered*sparseShare > n*len(c.groups) {
		return
	}
	p.entries = buffer.Resize(p.entries, n)
	for person := range p.entries {
		p.entries[person] = p.entries[person][:0]
	}
	for i, g := range c.groups {
		codes, blanks := p.codes[i*p.stride:][:p.stride], uint64(g.blank)*0x0101010101010101
		for from := 0; from < n; from += 8 {
			for word := binary.LittleEndian.Uint64(codes[from:]) ^ blanks; word != 0; {
				k := bits.TrailingZeros64(word) / 8
				if word &^= 0xff << (8 * k); from+k < n {
					p.entries[from+k] = append(p.entries[from+k], uint32(i<<codeBits)|uint32(codes[from+k]))
				}
			}
		}
	}
}

// packEntries gives equal keys to equal patterns of a few entries. Any other
// pattern has a key of its own.
func (p *patterns) packEntries() {
	for person, entries := range p.entries {
		key := 1<<63 | uint64(person)
		if len(entries) <= fewAnswers {
			key = 0
			for _, entry := range entries {
				key = key<<entryBits | uint64(entry+1)
			}
		}
		p.keys[person] = key
	}
}

// sumEntries is vec.SumRows for listed patterns. It gives the same bits, since
// the rows that it skips are zeros.
func (s *Batch) sumEntries(dst []float32, t *table, groups []float32) {
	b := &s.block
	for lane, person := range b.who {
		row := dst[lane*b.width:][:b.width]
		clear(row)
		for _, entry := range s.patterns.entries[person] {
			vec.Add(row, row, groups[int(entry>>codeBits)*t.groupSize+int(uint8(entry))*t.pitch():])
		}
	}
}

// settle scores in float64 a pattern that the kernel couldn't. One of a few answers
// is scored on its own items, to spare laying nodes for the whole bank.
func (p *plan) settle(pattern []uint8) (theta, se float64) {
	answered := len(pattern) - bytes.Count(pattern, []byte{Missing})
	if len(pattern) < sparseBank || answered > fewAnswers {
		return p.score(pattern)
	}
	own, answers := exact{bank: make(Bank, 0, answered), Scorer: p.Scorer, density: p.density}, make([]uint8, 0, answered)
	for j, x := range pattern {
		if x != Missing {
			own.bank, answers = append(own.bank, p.bank[j]), append(answers, x)
		}
	}
	return own.score(answers)
}
