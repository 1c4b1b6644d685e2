package columnar

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"

	"github.com/deltasim/deltasim/data"
)

// checkedPages passes a chunk's pages on to the library, which allocates
// whatever a dictionary claims, and loops for ever on a page that has fewer
// rows than it claims. Like the library, it panics at damage.
//
// It also takes a Category's levels, in order and used or not, from the
// dictionary page.
type checkedPages struct {
	file.PageReader
	column   *column
	nullable bool
}

func (p checkedPages) Next() bool {
	if !p.PageReader.Next() {
		return false
	}
	b, n := p.Page().Data(), int(p.Page().NumValues())
	switch page := p.Page().(type) {
	case *file.DictionaryPage:
		if n > len(b) {
			panic("a dictionary of absurd length")
		}
		for i := 0; p.column.Type == data.Category && i < n; i++ {
			end := 4 + binary.LittleEndian.Uint32(b)
			level(p.column, b[4:end])
			b = b[end:]
		}
	case *file.DataPageV1:
		if p.nullable && page.DefinitionLevelEncoding() == parquet.Encodings.RLE {
			checkDefined(b[4:][:binary.LittleEndian.Uint32(b)], n)
		}
	case *file.DataPageV2:
		if p.nullable {
			checkDefined(b[page.RepetitionLevelByteLen():][:page.DefinitionLevelByteLen()], n)
		}
	}
	return true
}

// checkDefined checks that b says of each row whether it is null, in Parquet's
// hybrid of runs and bit-packed groups of eight.
func checkDefined(b []byte, rows int) {
	for rows > 0 {
		header, size := binary.Uvarint(b)
		if size <= 0 || header < 2 || header > math.MaxInt32/4 {
			panic("a page lacks rows")
		}
		count, length := int(header>>1), 1
		if header&1 == 1 {
			count, length = 8*count, count
		}
		rows, b = rows-count, b[size+length:]
	}
}
