package program

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/internal/columnar"
)

// Whatever a program sends is refused, or gives each of its data sets whole tables.
func FuzzReply(f *testing.F) {
	var stream bytes.Buffer
	err := columnar.WriteStream(&stream, data.Table{
		{Name: "estimand", Type: data.Text, Values: []float64{0, 1, 0}, Levels: []string{"a", "b"}},
		{Name: "estimate", Values: []float64{0.5, 1, 2}},
	}, nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add([]byte(`{"sets": [1, 2], "tables": [{"name": "estimates", "rows": [2, 1]}]}`), stream.Bytes())
	f.Add([]byte(`{"sets": [1], "error": "no", "warning": "careful"}`), []byte{})
	f.Add([]byte(`{"protocol": 1}`), []byte("[1] 42\n"))
	f.Fuzz(func(t *testing.T, head, table []byte) {
		var message []byte
		for _, frame := range [][]byte{head, table} {
			message = append(binary.LittleEndian.AppendUint32(message, uint32(len(frame))), frame...)
		}
		r, err := readReply(bytes.NewReader(message))
		if err != nil || r.check(map[int]data.Streams{1: {}, 2: {}}) != nil {
			return
		}
		for _, l := range r.Tables {
			for i := range r.Sets {
				for _, c := range r.parts[i][l.Name] {
					if len(c.Values) != l.Rows[i] {
						t.Fatalf("%s has %d of %d rows", c.Name, len(c.Values), l.Rows[i])
					}
					for row := range c.Values {
						c.Cell(row)
					}
				}
			}
		}
	})
}
