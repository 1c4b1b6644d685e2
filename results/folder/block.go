package folder

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/deltasim/deltasim/results"
)

// A block is one record in the log. docs/run-folder.md gives the layout.
//
//	marker, length of the body, CRC-32C of the body (4 bytes each), body
const (
	marker     = "\x89DS1"
	headerSize = 12

	hasStatistics = 1 << 31 // in a row's mask
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	little     = binary.LittleEndian
)

// appendBlock encodes a record. Most fields repeat from row to row, so a row
// is a mask of the fields that changed, followed by their values.
func appendBlock(b []byte, r *results.Record) []byte {
	start := len(b)
	b = append(b, marker+"sizecrc."...)
	b = little.AppendUint64(b, uint64(r.Key))
	b = appendInts(b, r.First, r.Last, len(r.Series))
	for _, s := range r.Series {
		b = appendString(b, s.Name)
	}
	b = appendInts(b, len(r.Problems))
	for _, p := range r.Problems {
		failed := 0
		if p.Failed {
			failed = 1
		}
		b = appendString(appendInts(b, p.Replication, failed), p.Message)
	}
	for _, s := range r.Series {
		b = appendInts(b, len(s.Rows))
		previous := &results.BlankRow
		for i := range s.Rows {
			b = slices.Grow(b, 4+8*results.RowFields)
			room := b[len(b) : len(b)+4+8*results.RowFields]
			mask, n := uint32(0), 4
			for f, v := range s.Rows[i].Fields() {
				if v := math.Float64bits(v); v != math.Float64bits(previous.Fields()[f]) {
					little.PutUint64(room[n:], v)
					mask, n = mask|1<<f, n+8
				}
			}
			b, previous = b[:len(b)+n], &s.Rows[i]
			if little.PutUint32(room, mask); previous.Statistics != "" {
				little.PutUint32(room, mask|hasStatistics)
				b = appendString(b, previous.Statistics)
			}
		}
	}
	body := b[start+headerSize:]
	little.PutUint32(b[start+4:], uint32(len(body)))
	little.PutUint32(b[start+8:], crc32.Checksum(body, castagnoli))
	return b
}

func appendInts(b []byte, values ...int) []byte {
	for _, v := range values {
		b = binary.AppendUvarint(b, uint64(v))
	}
	return b
}

func appendString(b []byte, s string) []byte { return append(appendInts(b, len(s)), s...) }

// intact reports whether b is one whole block with the right checksum.
func intact(b []byte) bool {
	return len(b) > headerSize && string(b[:4]) == marker && int(little.Uint32(b[4:])) == len(b)-headerSize &&
		little.Uint32(b[8:]) == crc32.Checksum(b[headerSize:], castagnoli)
}

// A cursor reads a block's body. Past the end it yields zeros and sets short.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if n > len(c.rest) {
		c.rest, c.short = nil, true
		return make([]byte, 8*results.RowFields)
	}
	b := c.rest[:n]
	c.rest = c.rest[n:]
	return b
}

func (c *cursor) int() int {
	v, n := binary.Uvarint(c.rest)
	if n <= 0 || v > math.MaxInt32 {
		c.rest, c.short = nil, true
		return 0
	}
	c.rest = c.rest[n:]
	return int(v)
}

// count reads the length of a list, each of whose entries takes a byte at least.
func (c *cursor) count() int {
	n := c.int()
	c.short = c.short || n > len(c.rest)
	return min(n, len(c.rest))
}

// decodeHead reads an intact block's record into r, but for its rows.
func decodeHead(r *results.Record, block []byte) cursor {
	c := cursor{rest: block[headerSize:]}
	r.Reset(results.Key(little.Uint64(c.take(8))), c.int())
	r.Last = c.int()
	for range c.count() {
		r.Rows(string(c.take(c.count())))
	}
	for range c.count() {
		r.Problems = append(r.Problems, results.Problem{Replication: c.int(), Failed: c.int() == 1, Message: string(c.take(c.count()))})
	}
	return c
}

// decodeBlock reads an intact block into r, and reports whether it could. It
// leaves out the replications before from.
func decodeBlock(r *results.Record, block []byte, from int) bool {
	c := decodeHead(r, block)
	r.First = max(r.First, from)
	r.Problems = slices.DeleteFunc(r.Problems, func(p results.Problem) bool { return p.Replication < from })
	for i := range r.Series {
		row, rows := results.BlankRow, r.Series[i].Rows
		for range c.count() {
			flags := little.Uint32(c.take(4))
			mask := flags & (1<<results.RowFields - 1)
			for values := c.take(8 * bits.OnesCount32(mask)); mask != 0; mask, values = mask&(mask-1), values[8:] {
				row.Fields()[bits.TrailingZeros32(mask)] = math.Float64frombits(little.Uint64(values))
			}
			if row.Statistics = ""; flags&hasStatistics != 0 {
				row.Statistics = string(c.take(c.count()))
			}
			if row.Replication >= float64(from) {
				rows = append(rows, row)
			}
		}
		r.Series[i].Rows = rows
	}
	return !c.short
}
