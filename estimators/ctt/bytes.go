package ctt

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Missing marks a missing answer in a column of bytes.
const Missing = 255

// A ByteScale finds alpha for answers held as bytes. The zero value is ready, and
// reuses its memory.
type ByteScale struct {
	keep   []uint64 // a byte for each person: 255 if they answered every item, or 0
	totals []uint64 // 16 bits for each person

	scale Scale
	items [][]float64
}

// Alpha returns Cronbach's alpha for the items, which are columns of one length.
// It takes time in proportion to the number of answers, unless there are missing
// ones to delete pairwise, or an answer is above 127, or a total could pass 65,535.
func (s *ByteScale) Alpha(items [][]uint8, deletion Deletion) (Alpha, error) {
	if len(items) < 2 {
		return Alpha{}, ErrTooFewItems
	}
	n, bound := s.survey(items)
	if bound > 127 || bound*len(items) > math.MaxUint16 || deletion == Pairwise && n < len(items[0]) {
		scale, err := s.Fit(items, deletion)
		return scale.Alpha, err
	}
	s.totals = resize(s.totals, 2*len(s.keep))
	clear(s.totals)
	var trace float64
	var sum, squares uint64
	for _, item := range items {
		itemSum, itemSquares := s.add(item)
		trace += spread(n, itemSum, itemSquares)
		sum += itemSum
	}
	for _, t := range s.totals {
		a, b, c, d := t&0xffff, t>>16&0xffff, t>>32&0xffff, t>>48
		squares += a*a + b*b + c*c + d*d
	}
	return newAlpha(len(items), n, trace, spread(n, sum, squares))
}

// Fit returns the items' whole analysis, in memory that the next call reuses.
func (s *ByteScale) Fit(items [][]uint8, deletion Deletion) (*Scale, error) {
	s.items = resize(s.items, len(items))
	for j, item := range items {
		x := resize(s.items[j], len(item))
		for i, answer := range item {
			if x[i] = float64(answer); answer == Missing {
				x[i] = math.NaN()
			}
		}
		s.items[j] = x
	}
	return &s.scale, s.scale.Fit(s.items, deletion)
}

// spread returns n Σx² − (Σx)², which is n (n − 1) times the variance, from
// exact 128-bit products.
func spread(n int, sum, squares uint64) float64 {
	high1, low1 := bits.Mul64(uint64(n), squares)
	high2, low2 := bits.Mul64(sum, sum)
	low, borrow := bits.Sub64(low1, low2, 0)
	return float64(high1-high2-borrow)*0x1p64 + float64(low)
}

// The loops below take eight people at a time, as the bytes of one word.
const (
	lowBits   = 0x0101010101010101
	evenBytes = 0x00ff00ff00ff00ff
	lowLanes  = 0x0001000100010001
)

// word returns the answers of people 8w to 8w + 7, with Missing past the end.
func word(item []uint8, w int) uint64 {
	if rest := item[8*w:]; len(rest) >= 8 {
		return binary.LittleEndian.Uint64(rest)
	}
	x := ^uint64(0)
	for i := len(item) - 1; i >= 8*w; i-- {
		x = x<<8 | uint64(item[i])
	}
	return x
}

// survey fills keep. It returns the number of people kept, and a bound on the
// answers that are not missing; keep is right only if that is at most 127.
func (s *ByteScale) survey(items [][]uint8) (n, bound int) {
	people := len(items[0])
	keep := resize(s.keep, (people+7)/8)
	clear(keep)
	var small, large uint64
	for _, item := range items {
		item = item[:people]
		for w := range keep {
			x := word(item, w)
			high := x >> 7 & lowBits * Missing
			keep[w] |= high
			small |= x &^ high
			large |= high &^ x
		}
	}
	for w := range keep {
		keep[w] = ^keep[w]
		n += bits.OnesCount64(keep[w]) / 8
	}
	s.keep = keep
	if large != 0 {
		return n, Missing
	}
	small |= small >> 32
	small |= small >> 16
	return n, int(uint8(small | small>>8))
}

// add adds an item to the totals of the people kept, and returns Σx and Σx².
//
// With four answers in 16-bit lanes, the top lane of their product with the same
// four in reverse is their sum of squares. No lane overflows, as 4 × 127² < 2¹⁶.
func (s *ByteScale) add(item []uint8) (sum, squares uint64) {
	even, odd := s.totals[:len(s.keep)], s.totals[len(s.keep):][:len(s.keep)]
	for w, keep := range s.keep {
		x := word(item, w) & keep
		reverse := bits.ReverseBytes64(x)
		e, o := x&evenBytes, x>>8&evenBytes
		even[w] += e
		odd[w] += o
		sum += (e + o) * lowLanes >> 48
		squares += e*(reverse>>8&evenBytes)>>48 + o*(reverse&evenBytes)>>48
	}
	return sum, squares
}
