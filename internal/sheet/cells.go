package sheet

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/deltasim/deltasim/data"
)

// cells is a column whose type isn't known yet. Most cells are counts or empty,
// and are kept as numbers from which their spelling can be had again.
type cells struct {
	values []float64 // a count, NaN for an empty cell, or pending
	others []string  // the pending cells, in order
}

const pending = -1

func (c *cells) add(cell string) {
	v := float64(pending)
	if len(cell) == 1 && cell[0]-'0' <= 9 {
		v = float64(cell[0] - '0')
	} else if isMissing(cell) {
		v = math.NaN()
	} else if n, ok := parseCount(cell); ok {
		v = float64(n)
	} else {
		c.others = append(c.others, cell)
	}
	c.values = append(c.values, v)
}

// parseCount reads up to 15 digits that have no leading zero.
func parseCount(cell string) (n int64, ok bool) {
	for _, digit := range []byte(cell) {
		if digit-'0' > 9 {
			return 0, false
		}
		n = 10*n + int64(digit-'0')
	}
	return n, len(cell) <= 15 && cell[0] != '0'
}

func isMissing(cell string) bool { return cell == "" || cell == "NA" || cell == "NaN" || cell == "nan" }

func parseLogical(cell string) (v float64, ok bool) {
	if strings.EqualFold(cell, "true") {
		return 1, true
	}
	return 0, strings.EqualFold(cell, "false")
}

// resolve sets the pending values, the ith to value(i).
func (c *cells) resolve(value func(i int) float64) []float64 {
	for row, i := 0, 0; i < len(c.others); row++ {
		if c.values[row] == pending {
			c.values[row] = value(i)
			i++
		}
	}
	return c.values
}

// row returns the row of the ith pending cell.
func (c *cells) row(i int) int {
	for row, v := range c.values {
		if v == pending {
			if i--; i < 0 {
				return row
			}
		}
	}
	return Header
}

// spellings returns the cells as typed, with "" for a missing one.
func (c *cells) spellings() []string {
	spellings, others := make([]string, len(c.values)), c.others
	for row, v := range c.values {
		if v == pending {
			spellings[row], others = others[0], others[1:]
		} else if !math.IsNaN(v) {
			spellings[row] = strconv.FormatInt(int64(v), 10)
		}
	}
	return spellings
}

// textColumn returns a Text column of the cells, in which "" is missing.
func textColumn(name string, spellings []string) data.Column {
	c := data.Column{Name: name, Type: data.Text, Values: make([]float64, len(spellings))}
	index := make(map[string]int, min(len(spellings), 1<<17)) // ids are all different, and growing is slow
	for row, cell := range spellings {
		if cell == "" {
			c.Values[row] = math.NaN()
			continue
		}
		i, known := index[cell]
		if !known {
			i, index[cell] = len(c.Levels), len(c.Levels)
			c.Levels = append(c.Levels, cell)
		}
		c.Values[row] = float64(i)
	}
	return c
}

// codes are the user's own ways to write a missing value. One that is a number
// matches it however it is spelled: -99 is also -99.0.
type codes struct {
	spellings []string
	numbers   []float64
}

func newCodes(spellings []string) (m codes) {
	for _, code := range spellings {
		m.spellings = append(m.spellings, trim(code))
		if n := parseNumber(trim(code)); n.form != notNumber && n.form != grouped {
			m.numbers = append(m.numbers, n.value)
		}
	}
	return m
}

func (m codes) match(cell string) bool {
	if len(m.numbers) > 0 {
		if n := parseNumber(cell); n.form != grouped && n.form != notNumber && slices.Contains(m.numbers, n.value) {
			return true
		}
	}
	return slices.Contains(m.spellings, cell)
}

// blank sets the cells that hold a code to missing.
func (m codes) blank(c *cells) {
	if len(m.spellings) == 0 {
		return
	}
	others := c.others
	c.others = c.others[:0]
	for row, v := range c.values {
		if v != pending && slices.Contains(m.numbers, v) || v == pending && m.match(others[0]) {
			c.values[row] = math.NaN()
		} else if v == pending {
			c.others = append(c.others, others[0])
		}
		if v == pending {
			others = others[1:]
		}
	}
}

// setColumns gives each column its type. Numbers come last, because any column
// may show which decimal mark the file uses.
func (s *Sheet) setColumns(names []string, columns []cells, separator byte, o Options) error {
	missing, kept := newCodes(o.Missing), o.keptAsText(names)
	table := make(data.Table, len(names))
	numbers := make([][]number, len(names))
	var fileMarks marks
	for i, name := range names {
		c := &columns[i]
		if name == "" {
			row := slices.IndexFunc(c.values, func(v float64) bool { return !math.IsNaN(v) })
			if row >= 0 && i > 0 {
				return s.unnamed(int(s.lines[row]), i+1)
			} else if row >= 0 {
				s.RowNames = c.spellings()
			}
			continue
		}
		if kept[i] {
			table[i] = textColumn(name, c.spellings())
			continue
		}
		missing.blank(c)
		var ok bool
		if numbers[i], ok = parseNumbers(c.others); ok {
			table[i] = data.Column{Name: name, Type: data.Number, Values: c.values}
			fileMarks |= marksOf(numbers[i])
		} else if c.isLogical() {
			values := c.resolve(func(i int) float64 { v, _ := parseLogical(c.others[i]); return v })
			table[i] = data.Column{Name: name, Type: data.Logical, Values: values}
		} else {
			table[i] = textColumn(name, c.spellings())
		}
	}
	for i, column := range numbers {
		if len(column) == 0 {
			continue
		}
		c := &columns[i]
		if j := firstDoubt(column, fileMarks, separator); j >= 0 {
			return s.Errorf(c.row(j), names[i], "%s", explainDoubt(c.others[j]))
		}
		c.resolve(func(j int) float64 { return column[j].value })
	}
	s.Table = slices.DeleteFunc(table, func(c data.Column) bool { return c.Name == "" })
	return nil
}

func (c *cells) isLogical() bool {
	return !slices.ContainsFunc(c.others, func(cell string) bool { _, ok := parseLogical(cell); return !ok }) &&
		!slices.ContainsFunc(c.values, func(v float64) bool { return v >= 0 })
}
