package columnar

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/deltasim/deltasim/data"
)

// A chunk is one column of a row group, as compressed data pages (version 1 of
// the Parquet format). Names are stored as indices into a dictionary, and so
// are numbers if those of the first page repeat: a run of one value then takes
// a few bytes, and a small count a few bits.
type chunk struct {
	schema *data.Column
	pages  []page

	plain      bool   // the pages hold values, not indices
	dictionary []byte // in the plain encoding
	entries    int
	names      map[string]uint32
	numbers    numberSet
}

type page struct {
	rows     int
	size     int // before compression
	from, to int // in workspace.compressed
}

// A workspace is the memory that a row group's chunks share.
type workspace struct {
	compressed []byte // all their pages

	// The page being filled.
	page    []byte
	present []float64
	codes   []uint32
}

// start empties the chunk, for the next row group.
func (c *chunk) start(schema *data.Column) {
	c.schema, c.plain = schema, schema.Type == data.Logical
	c.pages, c.dictionary, c.entries = c.pages[:0], c.dictionary[:0], 0
	c.names, c.numbers.values = map[string]uint32{}, c.numbers.values[:0]
	clear(c.numbers.slots)
	if schema.Type == data.Category {
		for _, level := range schema.Levels {
			c.addName(level)
		}
	}
}

// addPage encodes which of the column's values are present, and then those.
func (c *chunk) addPage(column *data.Column, s *workspace) {
	rows := len(column.Values)
	s.codes = data.Resize(s.codes, rows)
	values := column.Values
	b := append(s.page[:0], 0, 0, 0, 0) // room for the length of what follows
	if !slices.ContainsFunc(values, math.IsNaN) {
		b = appendRun(b, 1, rows, 1)
	} else {
		s.present = data.Resize(s.present, rows)
		values = dropMissing(s.present, s.codes, values)
		b = appendHybrid(b, s.codes, 1)
	}
	binary.LittleEndian.PutUint32(b, uint32(len(b)-4))

	codes := s.codes[:len(values)]
	switch {
	case column.Type == data.Text:
		c.codeNames(codes, values, column.Levels)
	case column.Type == data.Category || column.Type == data.Logical:
		for i, v := range values {
			codes[i] = uint32(v)
		}
	case !c.plain:
		c.codeNumbers(codes, values)
	}
	switch {
	case column.Type == data.Logical:
		b = appendPacked(b, codes, 1)
	case c.plain:
		b = appendNumbers(b, values, column.Type)
	default:
		width := bits.Len(uint(max(c.entries-1, 1)))
		b = appendHybrid(append(b, byte(width)), codes, width)
	}

	from := len(s.compressed)
	s.compressed = compressor().EncodeAll(b, s.compressed)
	c.pages = append(c.pages, page{rows, len(b), from, len(s.compressed)})
	s.page = b
}

// dropMissing returns the values that aren't NaN, in the memory of present,
// and sets defined to 1 for those and 0 for the others.
func dropMissing(present []float64, defined []uint32, values []float64) []float64 {
	n := 0
	for i, v := range values {
		var d uint32
		if !math.IsNaN(v) {
			d = 1
		}
		present[n], defined[i] = v, d
		n += int(d)
	}
	return present[:n]
}

func (c *chunk) addName(name string) uint32 {
	c.dictionary = append(binary.LittleEndian.AppendUint32(c.dictionary, uint32(len(name))), name...)
	c.entries++
	return uint32(c.entries - 1)
}

func (c *chunk) codeNames(codes []uint32, values []float64, levels []string) {
	last, code := -1.0, uint32(0)
	for i, v := range values {
		if v != last {
			name, known := levels[int(v)], false
			if code, known = c.names[name]; !known {
				code = c.addName(validText(name))
				c.names[name] = code
			}
			last = v
		}
		codes[i] = code
	}
}

// codeNumbers looks the values up in the dictionary, or makes the chunk plain
// if over a quarter of its first page are distinct.
func (c *chunk) codeNumbers(codes []uint32, values []float64) {
	most := math.MaxInt
	if len(c.pages) == 0 {
		most = len(values) / 4
	}
	if c.plain = !c.numbers.code(codes, values, most); !c.plain {
		c.dictionary = appendNumbers(c.dictionary, c.numbers.values[c.entries:], c.schema.Type)
		c.entries = len(c.numbers.values)
	}
}

// A numberSet numbers distinct values in order of appearance. It is a hash
// table with linear probing, at a fraction of the cost of a map.
type numberSet struct {
	values []float64
	slots  []uint32 // 1 + an index into values, or 0; at most a quarter full
}

// code sets each value's number, and gives up at more than most distinct values.
func (s *numberSet) code(codes []uint32, values []float64, most int) bool {
	if s.slots == nil {
		s.slots = make([]uint32, 64)
	}
	last, code := math.Float64bits(math.NaN()), uint32(0)
	for i, v := range values {
		if key := math.Float64bits(v); key != last {
			if code = *s.slot(key); code == 0 {
				if len(s.values) == most {
					return false
				}
				code = s.add(v)
			}
			last = key
		}
		codes[i] = code - 1
	}
	return true
}

func (s *numberSet) slot(key uint64) *uint32 {
	for i := (key ^ key>>32) * 0x9e3779b97f4a7c15 >> 40; ; i++ {
		slot := &s.slots[i&uint64(len(s.slots)-1)]
		if *slot == 0 || math.Float64bits(s.values[*slot-1]) == key {
			return slot
		}
	}
}

func (s *numberSet) add(v float64) uint32 {
	from := len(s.values)
	s.values = append(s.values, v)
	if 4*len(s.values) > len(s.slots) {
		s.slots, from = make([]uint32, 2*len(s.slots)), 0
	}
	for i := from; i < len(s.values); i++ {
		*s.slot(math.Float64bits(s.values[i])) = uint32(i + 1)
	}
	return uint32(len(s.values))
}

// appendNumbers appends doubles or int64s in the plain encoding.
func appendNumbers(b []byte, values []float64, t data.Type) []byte {
	for _, v := range values {
		word := math.Float64bits(v)
		if t == data.Integer {
			word = uint64(int64(v))
		}
		b = binary.LittleEndian.AppendUint64(b, word)
	}
	return b
}

// appendHybrid appends codes of the given width in bits, in Parquet's hybrid
// of runs and bit-packed groups of eight.
func appendHybrid(b []byte, codes []uint32, width int) []byte {
	for len(codes) > 0 {
		mixed, run := 0, 0
		for ; mixed < len(codes); mixed += 8 {
			if run = runLength(codes[mixed:]); run >= 16 {
				break
			}
		}
		if mixed > 0 {
			b = binary.AppendUvarint(b, uint64(mixed/8)<<1|1)
			b = appendPacked(b, codes[:min(mixed, len(codes))], width)
		}
		if mixed >= len(codes) {
			break
		}
		b = appendRun(b, codes[mixed], run, width)
		codes = codes[mixed+run:]
	}
	return b
}

func runLength(codes []uint32) int {
	first := codes[0]
	for i, code := range codes {
		if code != first {
			return i
		}
	}
	return len(codes)
}

func appendRun(b []byte, code uint32, n, width int) []byte {
	b = binary.AppendUvarint(b, uint64(n)<<1)
	return binary.LittleEndian.AppendUint32(b, code)[:len(b)+(width+7)/8]
}

// appendPacked appends codes from the lowest bit up, with zeros to fill the
// last group of eight.
func appendPacked(b []byte, codes []uint32, width int) []byte {
	end := len(b) + (len(codes)+7)/8*width
	word, filled := uint64(0), 0
	for _, code := range codes {
		word |= uint64(code) << (filled & 63)
		if filled += width; filled >= 32 {
			b = binary.LittleEndian.AppendUint32(b, uint32(word))
			word, filled = word>>32, filled-32
		}
	}
	for ; len(b) < end; word >>= 8 {
		b = append(b, byte(word))
	}
	return b
}
