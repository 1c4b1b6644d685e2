package data

import (
	"math"
	"slices"
	"strconv"
)

// Long returns the data set as one table, as it would be saved. The answers to
// a test take a row for each person and occasion, after the columns id and,
// if there are several, occasion.
func (s *Set) Long(schema *Schema) Table {
	if len(s.Responses) == 0 {
		return s.Table
	}
	n, occasions := len(s.Responses[0][0]), len(s.Responses)
	column := func(c Column, at func(row, occasion int) float64) Column {
		c.Values = make([]float64, 0, n*occasions)
		for i := range n * occasions {
			c.Values = append(c.Values, at(i/occasions, i%occasions))
		}
		return c
	}
	long := Table{column(Column{Name: "id", Type: Integer}, func(row, _ int) float64 { return float64(row + 1) })}
	if s.IDs != nil {
		long[0] = column(Column{Name: "id", Type: Text, Levels: s.IDs}, func(row, _ int) float64 { return float64(row) })
	}
	if occasions > 1 {
		long = append(long, column(Column{Name: "occasion", Type: Category, Levels: OccasionNames(occasions)}, func(_, t int) float64 { return float64(t) }))
	}
	for _, c := range s.Table {
		if long.Column(c.Name) == nil && !slices.ContainsFunc(schema.Items, func(item Item) bool { return item.Name == c.Name }) {
			long = append(long, column(c, func(row, _ int) float64 { return c.Values[row] }))
		}
	}
	for j, item := range schema.Items {
		long = append(long, column(Column{Name: item.Name, Type: Integer}, func(row, t int) float64 {
			if answer := s.Responses[t][j][row]; answer != math.MaxUint8 {
				return float64(answer)
			}
			return math.NaN()
		}))
	}
	return long
}

// OccasionNames returns pre and post for two occasions, and otherwise 1, 2, 3, …
func OccasionNames(n int) []string {
	if n == 2 {
		return []string{"pre", "post"}
	}
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}

// Stack returns the rows of several tables in one. A column that a table lacks
// is missing in its rows, and a column of length 1 holds for all of them.
func Stack(tables ...Table) Table {
	var stacked Table
	rows := 0
	for _, t := range tables {
		n := 0
		for _, c := range t {
			n = max(n, len(c.Values))
		}
		for _, c := range t {
			if stacked.Column(c.Name) == nil {
				stacked = append(stacked, Column{Name: c.Name, Type: c.Type, Values: slices.Repeat([]float64{math.NaN()}, rows)})
			}
			into := stacked.Column(c.Name)
			switch {
			case len(c.Values) == 0:
				continue
			case c.Named() || into.Named():
				*into, c = into.text(), c.text()
			case c.Type != into.Type:
				into.Type = Number
			}
			into.Values = slices.Grow(into.Values, n)
			for i := range n {
				into.Values = append(into.Values, c.Values[min(i, len(c.Values)-1)]+float64(len(into.Levels)))
			}
			into.Levels = append(into.Levels, c.Levels...)
		}
		rows += n
		for i := range stacked {
			c := &stacked[i]
			c.Values = append(c.Values, slices.Repeat([]float64{math.NaN()}, rows-len(c.Values))...)
		}
	}
	return stacked
}

// text returns the column as Text.
func (c *Column) text() Column {
	if c.Named() {
		return Column{Name: c.Name, Type: Text, Values: c.Values, Levels: c.Levels}
	}
	words := Column{Name: c.Name, Type: Text, Values: slices.Clone(c.Values)}
	for i, v := range c.Values {
		if !math.IsNaN(v) {
			words.Values[i], words.Levels = float64(len(words.Levels)), append(words.Levels, c.Cell(i))
		}
	}
	return words
}

// Word returns a Text column with one value, which is missing if it is empty.
func Word(name, value string) Column {
	if value == "" {
		return Column{Name: name, Type: Text, Values: []float64{math.NaN()}}
	}
	return Column{Name: name, Type: Text, Values: []float64{0}, Levels: []string{value}}
}

// Words returns a Text column of the given values.
func Words(name string, values []string) Column {
	c := Column{Name: name, Type: Text, Levels: values}
	for i := range values {
		c.Values = append(c.Values, float64(i))
	}
	return c
}
