package columnar

import (
	"encoding/binary"
	"sync"

	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/klauspost/compress/zstd"
)

// zstdCodec replaces the Parquet library's own, which builds a new compressor
// for each page and allocates whatever size a damaged page claims. Each page
// carries zstd's checksum, so a changed byte is an error, not another number.
type zstdCodec struct{ compress.Codec }

func init() {
	standard, _ := compress.GetCodec(compress.Codecs.Zstd)
	compress.RegisterCodec(compress.Codecs.Zstd, zstdCodec{standard})
	standard, _ = compress.GetCodec(compress.Codecs.Snappy)
	compress.RegisterCodec(compress.Codecs.Snappy, snappyCodec{standard})
}

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true),
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<18))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true))
		return d
	})
)

func (zstdCodec) EncodeLevel(dst, src []byte, _ int) []byte {
	return compressor().EncodeAll(src, dst[:0])
}

func (zstdCodec) Decode(dst, src []byte) []byte {
	dst, err := decompressor().DecodeAll(src, dst[:0])
	if err != nil {
		panic(err) // the interface has no error; readers recover
	}
	return dst
}

// snappyCodec reads the pages of R, pandas and DuckDB. It refuses one that
// claims more bytes than its header made room for.
type snappyCodec struct{ compress.Codec }

func (c snappyCodec) Decode(dst, src []byte) []byte {
	if size, _ := binary.Uvarint(src); size > uint64(len(dst)) {
		panic("a page of absurd length")
	}
	return c.Codec.Decode(dst, src)
}
