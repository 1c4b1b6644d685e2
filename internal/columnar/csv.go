package columnar

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"

	"github.com/deltasim/deltasim/data"
)

type csvEncoder struct {
	out    io.Writer
	csv    *csv.Writer
	record []string
}

func newCSVEncoder(out io.Writer, schema data.Table) (encoder, error) {
	e := &csvEncoder{out: out, csv: csv.NewWriter(out)}
	for _, c := range schema {
		e.record = append(e.record, asText(c.Name))
	}
	return e, e.csv.Write(e.record)
}

func (e *csvEncoder) write(batch data.Table) error {
	for row := range batch.Rows() {
		for i := range batch {
			c := &batch[i]
			switch {
			case row > 0 && c.Values[row] == c.Values[row-1]: // the record has it already
			case c.Named():
				e.record[i] = asText(c.Cell(row))
			case c.Type == data.Logical:
				e.record[i] = strings.ToUpper(c.Cell(row)) // R reads "true" as text
			default:
				e.record[i] = strings.TrimPrefix(c.Cell(row), "+") // +Inf
			}
		}
		if len(e.record) == 1 && e.record[0] == "" { // readers would skip an empty line
			e.csv.Flush()
			io.WriteString(e.out, "\"\"\n")
		} else if err := e.csv.Write(e.record); err != nil {
			return err
		}
	}
	return nil
}

func (e *csvEncoder) close() error {
	e.csv.Flush()
	return e.csv.Error()
}

// asText puts an apostrophe before text that a spreadsheet would run as a
// formula. A level such as -0.5 is a number, and stays one.
func asText(s string) string {
	if s == "" || !strings.Contains("=+-@\t\r", s[:1]) || signedNumber.MatchString(s) {
		return s
	}
	return "'" + s
}

var signedNumber = regexp.MustCompile(`^[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
