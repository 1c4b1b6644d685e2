// Package columnar writes and reads tables as Parquet, Arrow and CSV. It is
// the only user of the Arrow library.
//
// NaN is written as null and null is read as NaN. An Integer is stored as an
// int64, a Logical as a bool, a Category as a dictionary of strings (a factor,
// to R and pandas) and Text as plain strings.
package columnar

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/deltasim/deltasim/data"
)

// A Format is a kind of file, named as its extension.
type Format string

// The formats that a Writer writes.
const (
	Parquet Format = "parquet"
	Arrow   Format = "arrow" // an Arrow IPC file, also known as Feather
	CSV     Format = "csv"
)

// batchRows is the most rows that are encoded at a time.
const batchRows = 1 << 15

// An encoder writes checked batches of 1 to batchRows rows in one format.
type encoder interface {
	write(batch data.Table) error
	close() error
}

// A Writer writes one table, batch by batch. The same batches always give the
// same bytes.
type Writer struct {
	out     *sink
	encoder encoder
	schema  data.Table
	part    data.Table // the rows being encoded, under the schema's levels
	err     error      // the first failure, after which nothing is written
}

var errClosed = errors.New("the table is already closed")

// NewWriter starts a table with the schema's names, types and Category levels;
// the schema's values are ignored. CSV has no place for the metadata.
func NewWriter(w io.Writer, f Format, schema data.Table, metadata map[string]string) (*Writer, error) {
	if len(schema) == 0 {
		return nil, errors.New("a table needs a column")
	}
	writer := &Writer{out: &sink{buffer: bufio.NewWriterSize(w, 1<<16)}}
	for _, c := range schema {
		if writer.schema.Column(c.Name) != nil {
			return nil, fmt.Errorf("two columns are named %q", c.Name)
		}
		writer.schema = append(writer.schema, data.Column{Name: c.Name, Type: c.Type, Levels: slices.Clone(c.Levels)})
	}
	writer.part = slices.Clone(writer.schema)

	var err error
	switch f {
	case Parquet:
		writer.encoder, err = newParquetEncoder(writer.out, writer.schema, metadata)
	case Arrow:
		writer.encoder, err = newArrowEncoder(writer.out, writer.schema, metadata)
	case CSV:
		writer.encoder, err = newCSVEncoder(writer.out, writer.schema)
	default:
		err = fmt.Errorf("unknown format %q; use parquet, arrow or csv", f)
	}
	if err != nil {
		return nil, err
	}
	return writer, nil
}

// Write adds the batch's rows, and keeps none of its memory. A Category's
// values index the schema's levels, and a Text column's the batch's own.
func (w *Writer) Write(batch data.Table) error {
	if w.err == nil {
		w.err = w.out.cause(w.write(batch))
	}
	return w.err
}

func (w *Writer) write(batch data.Table) error {
	if len(batch) != len(w.schema) {
		return fmt.Errorf("a batch has %d columns, but the table has %d", len(batch), len(w.schema))
	}
	rows := batch.Rows()
	for i, c := range batch {
		if want := w.schema[i]; c.Name != want.Name || c.Type != want.Type || len(c.Values) != rows {
			return fmt.Errorf("column %q of a batch isn't %d rows of the table's column %q", c.Name, rows, want.Name)
		}
	}
	defer copy(w.part, w.schema)
	for from := 0; from < rows; from += batchRows {
		for i, c := range batch {
			w.part[i].Values = c.Values[from:min(rows, from+batchRows)]
			if c.Type == data.Text {
				w.part[i].Levels = c.Levels
			}
			if err := checkValues(&w.part[i]); err != nil {
				return err
			}
		}
		if err := w.encoder.write(w.part); err != nil {
			return err
		}
	}
	return nil
}

// Close finishes the table. It doesn't close the underlying writer.
func (w *Writer) Close() error {
	if w.err != nil {
		return w.err
	}
	w.err = errClosed
	return w.out.cause(errors.Join(w.encoder.close(), w.out.buffer.Flush()))
}

// checkValues refuses a value that the column's type would store as another.
func checkValues(c *data.Column) error {
	low, high := -0x1p63, 0x1p63
	switch c.Type {
	case data.Number:
		return nil
	case data.Logical:
		low, high = 0, 2
	case data.Category, data.Text:
		low, high = 0, float64(len(c.Levels))
	}
	for _, v := range c.Values {
		if !math.IsNaN(v) && (v < low || v >= high || v != float64(int64(v))) {
			return fmt.Errorf("column %q holds %v, not a whole number from %v to %v", c.Name, v, low, high-1)
		}
	}
	return nil
}

// A sink counts the bytes written, and keeps the first error to itself: the
// Arrow library panics at some failed writes and ignores others.
type sink struct {
	buffer *bufio.Writer
	offset int64
	err    error
}

func (s *sink) Write(p []byte) (int, error) {
	_, s.err = s.buffer.Write(p) // a bufio.Writer repeats its first error
	s.offset += int64(len(p))
	return len(p), nil
}

// Seek is how the Arrow writer asks for the offset.
func (s *sink) Seek(int64, int) (int64, error) { return s.offset, nil }

// cause returns the failed write if there was one, and otherwise err.
func (s *sink) cause(err error) error {
	if s.err != nil {
		return s.err
	}
	return err
}
