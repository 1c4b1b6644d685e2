package bankfile

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/sheet"
	"github.com/deltasim/deltasim/internal/suggest"
)

// A file is a bank's sheet, with its parameters under their names in lower case.
type file struct {
	*sheet.Sheet
	given      irt.Model
	parameters map[string][]float64
	last       map[string]int // the highest number among the columns b1, b2, …, and likewise for d and ak

	// mirt's default is a₁θ + d, with the slope in a1. Otherwise it is a(θ − b).
	intercepts      bool
	slope, location string // "a1" and "d", or "a" and "b"
}

const ourColumns = "item, model, a, b1, b2, … and c"

func newFile(s *sheet.Sheet, given irt.Model) (*file, error) {
	f := &file{Sheet: s, given: given, parameters: map[string][]float64{}, last: map[string]int{}, slope: "a", location: "b"}
	if f.intercepts = s.Find("a1") != nil && s.Find("a") == nil; f.intercepts {
		f.slope, f.location = "a1", "d"
	}
	var seen []string
	for _, column := range s.Names() {
		name := strings.ToLower(column)
		if slices.Contains(seen, name) {
			return nil, s.Errorf(sheet.Header, column, "this column is there twice, in different letter case")
		}
		if seen = append(seen, name); name == "item" || name == "model" {
			continue
		}
		series, k := splitNumber(name)
		if !f.isParameter(series, k) {
			if isRemark(s.Column(column)) {
				continue // such as the item's wording
			}
			return nil, s.Errorf(sheet.Header, column, "unknown column; %s", f.advice(name))
		}
		values, err := s.Numbers(column)
		if err != nil {
			return nil, err
		}
		if row := slices.IndexFunc(values, func(v float64) bool { return math.IsInf(v, 0) }); row >= 0 {
			return nil, s.Errorf(row, column, "a parameter must be finite")
		}
		f.parameters[name], f.last[series] = values, max(f.last[series], k)
	}
	switch {
	case s.Find("item") == nil && s.RowNames == nil && s.Rows() > 0:
		return nil, s.Errorf(sheet.Header, "", `no column "item" to name the items; a bank has %s`, ourColumns)
	case f.parameters[f.location] == nil && f.last[f.location] == 0:
		return nil, s.Errorf(sheet.Header, "", "no column %q; a bank has %s", f.location+"1", ourColumns)
	case f.parameters["c"] != nil && f.parameters["g"] != nil:
		return nil, s.Errorf(sheet.Header, "g", "c and g are both the guessing parameter; keep one")
	case s.Rows() == 0:
		return nil, s.Errorf(sheet.Header, "", "the bank has no items")
	case s.Rows() > maxItems:
		return nil, s.Errorf(sheet.Header, "", "the bank has %d items, and the limit is %d", s.Rows(), maxItems)
	case given == "" && s.Find("model") == nil && f.last["b"] > 1:
		return nil, s.Errorf(sheet.Header, "", "these columns fit both graded and gpcm items; give `model`, or add a column of that name")
	}
	return f, nil
}

// splitNumber undoes numbered. Without a number below 1000, k is −1.
func splitNumber(name string) (series string, k int) {
	series = strings.TrimRight(name, "0123456789")
	if k, _ = strconv.Atoi(name[len(series):]); k < 1000 && numbered(series, k) == name {
		return series, k
	}
	return name, -1
}

func (f *file) isParameter(series string, k int) bool {
	switch series {
	case "g", "u":
		return k < 0
	case "a":
		return f.intercepts && k == 1 || !f.intercepts && k < 0
	case "b":
		return !f.intercepts && k != 0
	case "c":
		return !f.intercepts && k < 0
	case "d":
		return f.intercepts
	}
	return f.intercepts && series == "ak" && k >= 0
}

// isRemark reports whether a column is text in which no cell could be a parameter or a model.
func isRemark(c *data.Column) bool {
	return c.Named() && !slices.ContainsFunc(c.Levels, func(cell string) bool {
		_, err := parseModel(cell)
		return err == nil || !strings.ContainsFunc(cell, unicode.IsLetter)
	})
}

// advice says what would be right in place of an unknown column.
func (f *file) advice(name string) string {
	switch nearest := suggest.Instead(name, []string{"item", "model", "a", "b1", "b2", "b3", "b4", "c"}); {
	case name == "a2":
		return "items must measure one dimension"
	case f.intercepts:
		return "beside mirt's a1 there can be d, g and u; d1, d2, …; or ak0, ak1, … and d0, d1, …"
	case len(name) > 2 && strings.HasSuffix(nearest, "?"):
		return nearest
	}
	return "a bank has " + ourColumns
}

// value returns a parameter, or NaN if its cell is empty or it has no column.
func (f *file) value(row int, name string) float64 {
	if values := f.parameters[name]; values != nil {
		return values[row]
	}
	return math.NaN()
}

func (f *file) has(row int, name string) bool { return !math.IsNaN(f.value(row, name)) }

// series returns a row's values of prefix1, prefix2, … up to its last.
func (f *file) series(row int, prefix string) ([]float64, error) {
	var values []float64
	for k := 1; k <= f.last[prefix]; k++ {
		name := numbered(prefix, k)
		if !f.has(row, name) {
			continue
		}
		if len(values) < k-1 {
			return nil, f.errorf(row, numbered(prefix, len(values)+1), "there is no value here, but %s has one; leave no gaps", name)
		}
		values = append(values, f.value(row, name))
	}
	return values, nil
}

// text returns a cell, or "" if there is no such column.
func (f *file) text(row int, name string) string {
	if c := f.Find(name); c != nil {
		return c.Cell(row)
	}
	return ""
}

// errorf names the column as the file spells it.
func (f *file) errorf(row int, name, format string, args ...any) error {
	if c := f.Find(name); c != nil {
		name = c.Name
	}
	return f.Errorf(row, name, format, args...)
}
