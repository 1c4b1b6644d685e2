package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A row is the trimmed cells of a line of text or a row of a workbook.
type row struct {
	line  int
	cells []string
}

// A rowSource returns the next row, whose cells last until the next call, or
// io.EOF. With any other error the row has its line.
type rowSource func() (row, error)

// A layout is what is known of a file before its rows are read.
type layout struct {
	separator    byte // 0 in a workbook, whose rows end at their last value
	lines, bytes int  // to size the columns by, or 0
}

// width returns the number of cells up to the last that isn't empty.
func (r row) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// sample returns the first rows that aren't empty, and a source of the rest.
func sample(next rowSource) (rows []row, rest rowSource) {
	for len(rows) < 50 {
		r, err := next()
		if err != nil {
			return rows, func() (row, error) { return r, err }
		}
		if r.width() > 0 {
			rows = append(rows, row{r.line, slices.Clone(r.cells)})
		}
	}
	return rows, next
}

// findHeader returns the index of the row of names. That is the first row,
// unless those above a later one can only be a title, that row can't be data,
// and the rows below it are. In any doubt it is the first, and the rows that
// don't fit it are reported, so that data never passes for a title.
func findHeader(rows []row) int {
	for i := 1; i < len(rows)-1; i++ {
		header := rows[i]
		spaced := func(j int) bool { return header.line-rows[j].line > i-j } // an empty line follows row j
		titled := header.width() > 1 && !slices.ContainsFunc(header.cells, isValue)
		for j, r := range rows[:i] {
			titled = titled && isTitle(r, header.width(), spaced(j))
		}
		if titled && isBody(rows[i+1:], header) {
			return i
		}
	}
	return 0
}

func isTitle(r row, headerWidth int, spaced bool) bool {
	filled := slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" })
	switch {
	case strings.HasPrefix(filled[0], "# "):
		return true
	case isValue(filled[0]) || r.width() >= headerWidth:
		return false
	}
	return len(filled) == 1 || spaced || 2*r.width() <= headerWidth && !slices.ContainsFunc(filled, isValue)
}

// isBody reports whether most rows fit the header, and in some named column
// the first row has a value and no row has text.
func isBody(rows []row, header row) bool {
	fit := 0
	for _, r := range rows {
		if r.width() <= header.width() {
			fit++
		}
	}
	for i, cell := range rows[0].cells[:min(len(rows[0].cells), header.width())] {
		hasText := func(r row) bool { return i < len(r.cells) && r.cells[i] != "" && !isValue(r.cells[i]) }
		if isValue(cell) && !slices.ContainsFunc(rows, hasText) {
			return 2*fit > len(rows)
		}
	}
	return false
}

// isValue reports whether a cell is a number, NA, TRUE or FALSE, as no name is.
func isValue(cell string) bool {
	_, logical := parseLogical(cell)
	return cell != "" && (logical || isMissing(cell) || parseNumber(cell).form != notNumber)
}

var (
	errEmpty    = errors.New("there is nothing in it")
	errTooLarge = fmt.Errorf("the table has more than %d cells, which is the limit", maxCells)
)

// readRows finds the header among the rows, and makes a table of those below.
func (s *Sheet) readRows(next rowSource, l layout, o Options) error {
	first, rest := sample(next)
	if len(first) == 0 {
		if r, err := rest(); err != io.EOF {
			return s.errorAt(r.line, "", "%w", err)
		}
		return s.errorAt(0, "", "%w", errEmpty)
	}
	first = first[findHeader(first):]
	header := first[0]
	s.headerLine = header.line
	names := header.cells[:header.width()]
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" && !isValue(name) }) {
		return s.Errorf(Header, "", "this line holds values, but the first should name the columns")
	}
	if len(names) == 1 && strings.Contains(names[0], `" "`) { // R's write.table
		return s.Errorf(Header, "", "there are only spaces between these names; save the table as CSV")
	}
	if err := s.checkNames(names); err != nil {
		return err
	}

	capacity := min(l.lines, min(l.bytes, maxCells)/len(names))
	s.lines = make([]int32, 0, capacity)
	columns := make([]cells, len(names))
	for i := range columns {
		columns[i].values = make([]float64, 0, capacity)
	}
	for n := 1; ; n++ {
		var r row
		var err error
		if n < len(first) {
			r = first[n]
		} else if r, err = rest(); err == io.EOF {
			return cmp.Or(s.checkTotals(columns[0]), s.setColumns(names, columns, l.separator, o))
		} else if err != nil {
			return s.errorAt(r.line, "", "%w", err)
		}
		if r.width() == 0 {
			continue
		}
		if err := s.checkShape(r, header, first[1], l); err != nil {
			return err
		}
		if len(s.lines) == maxCells/len(names) {
			return s.errorAt(r.line, "", "%w", errTooLarge)
		}
		s.lines = append(s.lines, int32(r.line))
		for len(r.cells) < len(names) {
			r.cells = append(r.cells, "")
		}
		for i := range columns {
			columns[i].add(r.cells[i])
		}
	}
}

// checkShape refuses a row whose cells may not be under their names. Empty
// cells past the last name are harmless only if every row has as many.
func (s *Sheet) checkShape(r, header, first row, l layout) error {
	named := header.width()
	if r.width() > named && (l.separator == 0 || len(r.cells) == len(header.cells)) {
		return s.unnamed(r.line, r.width())
	}
	if l.separator == 0 || r.width() <= named && len(r.cells) >= named && len(r.cells) == len(first.cells) {
		return nil
	}
	if len(r.cells) == len(header.cells) {
		r = first
	}
	advice := "give a missing value an empty cell, and delete any notes"
	if len(r.cells) > len(header.cells) {
		advice = fmt.Sprintf("put quotes around a cell that contains %q", string(l.separator))
		if r.line == first.line {
			advice += fmt.Sprintf(", name every column (R's write.table needs row.names = FALSE), or delete line %d if it is a title", header.line)
		}
	}
	return s.errorAt(r.line, "", "this row has %s, but the header on line %d has %d; %s", countCells(len(r.cells)), header.line, len(header.cells), advice)
}

var totals = regexp.MustCompile(`(?i)^((grand )?totals?|sum|mean|average):?$`)

// checkTotals refuses a spreadsheet's closing row of totals, which would pass
// for one more person or item. A word that other rows begin with too is data.
func (s *Sheet) checkTotals(first cells) error {
	last, n := len(first.values)-1, len(first.others)-1
	if last > 0 && first.values[last] == pending && totals.MatchString(first.others[n]) && slices.Index(first.others, first.others[n]) == n {
		return s.Errorf(last, "", "this row, %q, looks like a summary of the others; delete it, or rename it if it is data", first.others[n])
	}
	return nil
}

func countCells(n int) string {
	if n == 1 {
		return "1 cell"
	}
	return fmt.Sprint(n, " cells")
}

func (s *Sheet) unnamed(line, column int) error {
	return s.errorAt(line, "", "column %d has a value here, but no name on line %d; name it, or delete that line if it is a title", column, s.headerLine)
}
