package irt

import (
	"bytes"
	"math"

	"github.com/deltasim/deltasim/internal/vec"
)

// A coding turns a pattern into a one-byte code for each group of consecutive
// items. An answer is a digit of its group's code, and Missing is the top digit.
type coding struct {
	groups   []group
	radices  []uint32 // the number of codes in each group
	maxCodes int
	split    int // the groups before and after it each fit in 32 bits; −1 if there is no such place
}

type group struct{ from, to int }

// groupCodes limits a group, so that its rows stay in cache: two items of five
// categories, or four of two.
const groupCodes = 81

func (c *coding) set(b Bank) {
	c.groups, c.radices, c.maxCodes = c.groups[:0], c.radices[:0], 0
	for j := range b {
		radix := uint32(b[j].Categories() + 1)
		if j == 0 || c.radices[len(c.radices)-1]*radix > groupCodes {
			c.groups, c.radices = append(c.groups, group{from: j}), append(c.radices, 1)
		}
		g := len(c.groups) - 1
		c.groups[g].to, c.radices[g] = j+1, c.radices[g]*radix
		c.maxCodes = max(c.maxCodes, int(c.radices[g]))
	}
	fitting := func(from int) (to int) {
		size := uint64(1)
		for to = from; to < len(c.radices) && size*uint64(c.radices[to]) <= math.MaxUint32; to++ {
			size *= uint64(c.radices[to])
		}
		return to
	}
	if c.split = fitting(0); fitting(c.split) < len(c.radices) {
		c.split = -1
	}
}

const (
	chunk    = 1 << 13 // the most people in hand at once
	hashBits = 14
)

// patterns holds the distinct patterns among a chunk of people.
type patterns struct {
	columns Responses // the chunk's part of each column
	missing bool      // whether any answer is

	codes  []uint8 // by group, then person
	stride int
	who    []uint16 // a person with each distinct pattern
	index  []uint16 // each person's place in who

	keys    [2][]uint32
	hashes  []uint16
	slots   []uint16
	pattern []uint8
}

// read takes people from to to−1.
func (p *patterns) read(r Responses, from, to int, b Bank, c *coding) {
	n := to - from
	p.columns, p.missing = p.columns[:0], false
	p.stride = (n+vec.Block-1)&^(vec.Block-1) | vec.Block // an odd number of cache lines
	p.codes = resize(p.codes, len(c.groups)*p.stride)
	clear(p.codes)
	for i, g := range c.groups {
		for j := g.from; j < g.to; j++ {
			column := r[j][from:to]
			p.columns = append(p.columns, column)
			p.missing = p.missing || bytes.IndexByte(column, Missing) >= 0
			vec.AppendDigit(p.codes[i*p.stride:][:n], column, b[j].Categories()+1)
		}
	}
	p.who, p.index = resize(p.who, chunk)[:n], resize(p.index, chunk)[:n]
	if c.split >= 0 {
		p.deduplicate(c)
		return
	}
	// The patterns of so long a test seldom repeat.
	for i := range p.who {
		p.who[i], p.index[i] = uint16(i), uint16(i)
	}
}

// deduplicate gives each slot of a hash table to the first person who wants it.
// Others share that person's pattern or stand alone: a few repeats are missed,
// but nothing branches, and the table needs no clearing.
func (p *patterns) deduplicate(c *coding) {
	p.keys = [2][]uint32{resize(p.keys[0], chunk+vec.Block), resize(p.keys[1], chunk+vec.Block)}
	p.hashes, p.slots = resize(p.hashes, chunk), resize(p.slots, 1<<hashBits)
	vec.Pack(p.keys[0][:p.stride], p.codes, p.stride, c.radices[:c.split])
	vec.Pack(p.keys[1][:p.stride], p.codes[c.split*p.stride:], p.stride, c.radices[c.split:])

	// Arrays, and masks on their indices, spare the bounds checks.
	low, high, slots := (*[chunk]uint32)(p.keys[0]), (*[chunk]uint32)(p.keys[1]), (*[1 << hashBits]uint16)(p.slots)
	hashes, who, index := (*[chunk]uint16)(p.hashes), (*[chunk]uint16)(p.who[:chunk]), (*[chunk]uint16)(p.index[:chunk])
	n := min(len(p.index), chunk)
	for i := n - 1; i >= 0; i-- {
		h := (low[i]*0x9e3779b1 + high[i]*0x85ebca6b) >> (32 - hashBits)
		hashes[i], slots[h] = uint16(h), uint16(i)
	}
	distinct := 0
	for i := range n {
		first := int(slots[hashes[i]%(1<<hashBits)]) % chunk
		if low[first]^low[i]|(high[first]^high[i]) != 0 {
			first = i
		}
		who[distinct&(chunk-1)], index[i] = uint16(i), uint16(distinct)
		index[i] = index[first]
		distinct += 1 + (first-i)>>63
	}
	p.who = p.who[:distinct]
}

// block returns a block of people from who[from] on, made up with person 0, and
// how many of them count.
func (p *patterns) block(from int) (*[vec.Block]uint16, int) {
	n, who := min(vec.Block, len(p.who)-from), p.who[from:from+vec.Block]
	clear(who[n:])
	return (*[vec.Block]uint16)(who), n
}

// get returns the i'th distinct pattern, valid until the next call.
func (p *patterns) get(i int) []uint8 {
	p.pattern = resize(p.pattern, len(p.columns))
	for j, column := range p.columns {
		p.pattern[j] = column[p.who[i]]
	}
	return p.pattern
}

// blank reports whether the i'th distinct pattern has no answers.
func (p *patterns) blank(i int) bool {
	for _, column := range p.columns {
		if column[p.who[i]] != Missing {
			return false
		}
	}
	return true
}
