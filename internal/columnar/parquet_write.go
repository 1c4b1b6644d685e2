package columnar

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/deltasim/deltasim/data"
)

const (
	parquetMagic   = "PAR1"
	arrowSchemaKey = "ARROW:schema" // how R and pandas know that a column is a factor

	// A row group is held in memory until it reaches one of these sizes.
	groupBytes   = 8 << 20
	groupRows    = 1 << 20
	groupEntries = 1 << 18 // in all its dictionaries
)

// A parquetEncoder fills pages itself (see chunk), and has the library frame
// them and write the footer. The library's column writers spend several calls
// on each value, and fix a column's encoding before they have seen any.
type parquetEncoder struct {
	out    *sink
	footer *metadata.FileMetaDataBuilder
	chunks []chunk
	work   workspace
	rows   int // in the open row group
	groups int16
}

func newParquetEncoder(out *sink, t data.Table, pairs map[string]string) (encoder, error) {
	e := &parquetEncoder{out: out, chunks: make([]chunk, len(t))}
	fields := make(schema.FieldList, len(t))
	for i := range t {
		e.chunks[i].start(&t[i])
		switch name, optional := t[i].Name, parquet.Repetitions.Optional; t[i].Type {
		case data.Number:
			fields[i] = schema.NewFloat64Node(name, optional, -1)
		case data.Integer:
			fields[i] = schema.NewInt64Node(name, optional, -1)
		case data.Logical:
			fields[i] = schema.NewBooleanNode(name, optional, -1)
		default:
			fields[i] = schema.MustPrimitive(schema.NewPrimitiveNodeLogical(name, optional, schema.StringLogicalType{}, parquet.Types.ByteArray, -1, -1))
		}
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)
	if err != nil {
		return nil, err
	}

	var stream bytes.Buffer
	err = ipc.NewWriter(&stream, ipc.WithSchema(arrowSchema(t, pairs))).Close()
	var stored metadata.KeyValueMetadata
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		err = errors.Join(err, stored.Append(key, pairs[key]))
	}
	err = errors.Join(err, stored.Append(arrowSchemaKey, base64.StdEncoding.EncodeToString(stream.Bytes())))

	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Zstd))
	e.footer = metadata.NewFileMetadataBuilder(schema.NewSchema(root), properties, stored)
	io.WriteString(out, parquetMagic)
	return e, err
}

func (e *parquetEncoder) write(batch data.Table) error {
	size, entries := 0, 0
	for i := range batch {
		c := &e.chunks[i]
		c.addPage(&batch[i], &e.work)
		size += len(c.dictionary)
		entries += c.entries
	}
	e.rows += batch.Rows()
	if size+len(e.work.compressed) < groupBytes && e.rows < groupRows && entries < groupEntries {
		return nil
	}
	return e.endGroup()
}

func (e *parquetEncoder) endGroup() error {
	if e.rows == 0 {
		return nil
	}
	group := e.footer.AppendRowGroup()
	group.SetNumRows(e.rows)
	var size int64
	for i := range e.chunks {
		c := &e.chunks[i]
		n, err := e.writeChunk(c, group.NextColumnChunk())
		if err != nil {
			return err
		}
		size += n
		c.start(c.schema)
	}
	e.rows, e.work.compressed = 0, e.work.compressed[:0]
	e.groups++
	return group.Finish(size, e.groups-1)
}

// writeChunk writes a chunk's pages, and returns their size before compression.
func (e *parquetEncoder) writeChunk(c *chunk, meta *metadata.ColumnChunkMetaDataBuilder) (int64, error) {
	pager, err := file.NewPageWriter(e.out, compress.Codecs.Zstd, 0, meta, -1, -1, memory.DefaultAllocator, false, nil, nil)
	if err != nil {
		return 0, err
	}
	start := e.out.offset
	info := metadata.ChunkMetaInfo{NumValues: int64(e.rows), IndexPageOffset: -1}
	var counts metadata.EncodingStats
	encoding := parquet.Encodings.Plain
	if !c.plain {
		if _, err := pager.WriteDictionaryPage(file.NewDictionaryPage(memory.NewBufferBytes(c.dictionary), int32(c.entries), encoding)); err != nil {
			return 0, err
		}
		info.DictPageOffset, info.UncompressedSize = start, int64(len(c.dictionary))
		counts.DictEncodingStats = map[parquet.Encoding]int32{encoding: 1}
		encoding = parquet.Encodings.RLEDict
	}
	info.DataPageOffset = e.out.offset
	counts.DataEncodingStats = map[parquet.Encoding]int32{encoding: int32(len(c.pages))}
	for _, p := range c.pages {
		body, levels := e.work.compressed[p.from:p.to], parquet.Encodings.RLE
		n, err := pager.WriteDataPage(file.NewDataPageV1(memory.NewBufferBytes(body), int32(p.rows), encoding, levels, levels, int32(p.size)))
		if err != nil {
			return 0, err
		}
		info.UncompressedSize += n + int64(p.size-len(body))
	}
	info.CompressedSize = e.out.offset - start
	return info.UncompressedSize, meta.Finish(info, !c.plain, false, counts, nil)
}

func (e *parquetEncoder) close() error {
	if err := e.endGroup(); err != nil {
		return err
	}
	footer, err := e.footer.Finish()
	if err != nil {
		return err
	}
	n, err := footer.WriteTo(e.out, nil)
	e.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(n)), parquetMagic...))
	return err
}
