package sheet

import (
	"math"
	"slices"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/internal/columnar"
)

// pandasIndex is the name under which pandas stores its row names.
const pandasIndex = "__index_level_0__"

// readTyped reads a Parquet or Arrow file.
func (s *Sheet) readTyped(content []byte, o Options) error {
	table, err := columnar.Read(content)
	if err != nil {
		return s.errorAt(0, "", "%w", err)
	}
	for i := range table {
		table[i].Name = trim(table[i].Name)
	}
	if err := s.checkNames(table.Names()); err != nil {
		return err
	}
	missing, kept := newCodes(o.Missing), o.keptAsText(table.Names())
	for i, c := range table {
		switch {
		case c.Name == pandasIndex || c.Name == "" && i == 0:
			s.RowNames = spell(&c, codes{})
			continue
		case c.Name == "":
			return s.errorAt(0, "", "column %d has no name", i+1)
		case kept[i]:
			c = textColumn(c.Name, spell(&c, codes{}))
		case c.Type == data.Text:
			c = textColumn(c.Name, spell(&c, missing))
		case c.Type == data.Category:
			dropLevels(&c, missing)
		case c.Type != data.Logical:
			c.Type = data.Number
			for row, v := range c.Values {
				if slices.Contains(missing.numbers, v) {
					c.Values[row] = math.NaN()
				}
			}
		}
		s.Table = append(s.Table, c)
	}
	return nil
}

// spell returns a column's trimmed cells, with "" for a missing one.
func spell(c *data.Column, missing codes) []string {
	spellings := make([]string, len(c.Values))
	for row := range spellings {
		if cell := trim(c.Cell(row)); !isMissing(cell) && !missing.match(cell) {
			spellings[row] = cell
		}
	}
	return spellings
}

// dropLevels trims a Category's levels and drops those that mean missing. The
// others keep their order.
func dropLevels(c *data.Column, missing codes) {
	each := data.Column{Type: data.Text, Levels: c.Levels}
	for i := range c.Levels {
		each.Values = append(each.Values, float64(i))
	}
	recoded := textColumn(c.Name, spell(&each, missing))
	c.Levels = recoded.Levels
	for row, v := range c.Values {
		if !math.IsNaN(v) {
			c.Values[row] = recoded.Values[int(v)]
		}
	}
}
