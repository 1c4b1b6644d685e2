package irt

import (
	"bytes"
	"math/bits"

	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// A coding turns a pattern into a one-byte code for each group of consecutive
// items. An answer is a digit of its group's code, and Missing is the top digit.
type coding struct {
	groups   []group
	maxCodes int
	bits     []uint64 // in each group's code
	keyBits  uint64   // in all
}

type group struct {
	from, to int
	blank    uint8 // the code of no answers
}

// groupCodes limits a group, so that its rows stay in cache: two items of five
// categories, or four of two.
const groupCodes = 81

func (c *coding) set(b Bank) {
	*c = coding{groups: c.groups[:0], bits: c.bits[:0]}
	for from := 0; from < len(b); {
		to, codes := from+1, b[from].Categories()+1
		for ; to < len(b) && codes*(b[to].Categories()+1) <= groupCodes; to++ {
			codes *= b[to].Categories() + 1
		}
		width := uint64(bits.Len(uint(codes - 1)))
		c.groups, c.bits = append(c.groups, group{from, to, uint8(codes - 1)}), append(c.bits, width)
		c.maxCodes, c.keyBits, from = max(c.maxCodes, codes), c.keyBits+width, to
	}
}

const (
	chunk    = 1 << 13 // the most people in hand at once
	hashBits = 13
)

// patterns holds the distinct patterns among a chunk of people.
type patterns struct {
	columns Responses // the chunk's part of each column
	missing bool      // whether any answer is

	codes  []uint8 // by group, then person
	stride int
	who    []uint16 // a person with each distinct pattern
	index  []uint16 // for each person, the one in who with the same pattern

	entries [][]uint32 // by person, if the patterns are sparse

	keys    []uint64
	slots   []uint16
	pattern []uint8
}

// read takes people from to to−1.
func (p *patterns) read(r Responses, from, to int, b Bank, c *coding) {
	n := to - from
	p.columns, p.missing = p.columns[:0], false
	p.stride = (n+vec.Block-1)&^(vec.Block-1) | vec.Block // an odd number of cache lines
	p.codes = buffer.Resize(p.codes, len(c.groups)*p.stride)
	clear(p.codes)
	for i, g := range c.groups {
		for j := g.from; j < g.to; j++ {
			column := r[j][from:to]
			p.columns = append(p.columns, column)
			p.missing = p.missing || bytes.IndexByte(column, Missing) >= 0
			vec.AppendDigit(p.codes[i*p.stride:][:n], column, b[j].Categories()+1)
		}
	}
	p.who, p.index = buffer.Resize(p.who, chunk)[:n], buffer.Resize(p.index, chunk)[:n]
	if p.list(n, b, c); c.keyBits <= 64 || len(p.entries) > 0 {
		p.keys, p.slots = buffer.Resize(p.keys, chunk+vec.Block), buffer.Resize(p.slots, 1<<hashBits)
		if c.keyBits <= 64 {
			vec.Pack(p.keys[:p.stride], p.codes, p.stride, c.bits)
		} else {
			p.packEntries()
		}
		index, who := (*[chunk]uint16)(p.index[:chunk]), (*[chunk]uint16)(p.who[:chunk])
		p.who = who[:deduplicate(n, (*[chunk]uint64)(p.keys), (*[1 << hashBits]uint16)(p.slots), index, who)]
		return
	}
	// The patterns of so long a test seldom repeat.
	for i := range p.who {
		p.who[i], p.index[i] = uint16(i), uint16(i)
	}
}

// deduplicate sets index and who, and returns the length of who. Each slot of a
// hash table goes to the first person who wants it, and others share that
// person's pattern or stand alone. A few repeats are missed, but nothing
// branches, and the table needs no clearing.
func deduplicate(n int, keys *[chunk]uint64, slots *[1 << hashBits]uint16, index, who *[chunk]uint16) (distinct int) {
	const golden = 0x9e3779b97f4a7c15
	n = min(n, chunk)
	_, _, _, _ = keys[0], slots[0], index[0], who[0] // with the masks below, this spares all checks
	for i := n - 1; i >= 0; i-- {
		slots[keys[i]*golden>>(64-hashBits)] = uint16(i)
	}
	for i, key := range keys[:n] {
		first := int(slots[key*golden>>(64-hashBits)])
		if keys[first&(chunk-1)] != key {
			first = i
		}
		index[i], who[distinct&(chunk-1)] = uint16(first), uint16(i)
		distinct += 1 + (first-i)>>63
	}
	return distinct
}

// get returns a person's pattern, valid until the next call.
func (p *patterns) get(person uint16) []uint8 {
	p.pattern = buffer.Resize(p.pattern, len(p.columns))
	for j, column := range p.columns {
		p.pattern[j] = column[person]
	}
	return p.pattern
}

// blank reports whether a person has no answers.
func (p *patterns) blank(person uint16) bool {
	if len(p.entries) > 0 {
		return len(p.entries[person]) == 0
	}
	for _, column := range p.columns {
		if column[person] != Missing {
			return false
		}
	}
	return true
}
