package dist

import (
	"encoding/binary"
	"testing"

	"gonum.org/v1/gonum/mathext/prng"
)

func TestGeneratorsMatchGonum(t *testing.T) {
	row, splitMix := source{state: 7}, prng.NewSplitMix64(7)
	state, theirs := xoshiro{1, 2, 3, 4}, new(prng.Xoshiro256plusplus)
	words, _ := binary.Append(nil, binary.BigEndian, []uint64{1, 2, 3, 4})
	if err := theirs.UnmarshalBinary(words); err != nil {
		t.Fatal(err)
	}
	for i := range 1000 {
		var u uint64
		if state, u = state.next(); u != theirs.Uint64() || row.bits() != splitMix.Uint64() {
			t.Fatalf("number %d differs", i)
		}
	}
}
