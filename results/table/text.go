package table

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/deltasim/deltasim/data"
)

// Decimals tells how many decimals to print of a cell. Each estimand has its
// own, since a rate may stand beside a score.
func (t *Table) Decimals() func(Cell) int {
	estimand := func(c Cell) string {
		if c.First == nil {
			return ""
		}
		return c.First.Estimand
	}
	groups, places := map[string][]Cell{}, map[string]int{}
	for _, c := range slices.Concat(t.Cells...) {
		groups[estimand(c)] = append(groups[estimand(c)], c)
	}
	for name, cells := range groups {
		places[name] = decimalsOf(cells)
	}
	return func(c Cell) int { return places[estimand(c)] }
}

// worstError prints the largest Monte Carlo error, or nothing if there is none.
func (t *Table) worstError(decimals func(Cell) int) (text string) {
	worst := -1.0
	for _, c := range slices.Concat(t.Cells...) {
		if c.Conditions > 0 && c.MCSE > worst {
			worst, text = c.MCSE, "Our Monte Carlo errors are at most "+errorText(c.MCSE, decimals(c))+"."
		}
	}
	return text
}

// decimalsOf goes down to the first digit of the typical Monte Carlo error or,
// without one, to four digits of the largest value.
func decimalsOf(cells []Cell) int {
	var errors []float64
	largest := 0.0
	for _, c := range cells {
		if c.MCSE > 0 {
			errors = append(errors, c.MCSE)
		}
		if math.Abs(c.Value) > largest && !math.IsInf(c.Value, 0) {
			largest = math.Abs(c.Value)
		}
	}
	place := max(cmp.Or(largest, 1), 1e-3) / 1000 // zeros are printed as rates are
	if slices.Sort(errors); len(errors) > 0 {
		place = max(errors[len(errors)/2], largest*1e-8, 1e-11)
	}
	return max(0, -int(math.Floor(math.Log10(place))))
}

// errorText prints a Monte Carlo error to a value's decimals or, rather than as
// 0, to its first digit, if that is within three more.
func errorText(mcse float64, decimals int) string {
	for more := range 4 {
		if text := Fixed(mcse, decimals+more); number(text) != 0 {
			return text
		}
	}
	return Fixed(mcse, decimals)
}

// Fixed prints a number to the given decimals, with no minus before a zero.
func Fixed(v float64, decimals int) string {
	if math.IsNaN(v) {
		return "NA"
	}
	text := strconv.FormatFloat(v, 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// WriteText prints the table for a terminal.
func (t *Table) WriteText(w io.Writer) error {
	decimals := t.Decimals()
	header, subheader := slices.Clone(t.RowNames), make([]string, len(t.RowNames))
	lines := make([][]string, len(t.Rows))
	for i := range lines {
		lines[i] = slices.Clone(t.Rows[i])
	}
	for j, heading := range t.Columns {
		// A column of the table is a few aligned parts under one heading.
		parts := make([][]string, len(t.Rows))
		for i, row := range t.Cells {
			c := row[j]
			parts[i] = []string{Fixed(c.Value, decimals(c)), c.Published}
			if t.Source == "" {
				parts[i][1] = "(" + errorText(c.MCSE, decimals(c)) + ")"
			}
			if t.Counts {
				parts[i] = append(parts[i], fmt.Sprintf("n=%d", c.Replications))
			}
			if c.Conditions == 0 {
				clear(parts[i])
			}
		}
		if t.Source != "" {
			parts = append(parts, []string{"ours", "paper", ""}[:len(parts[0])])
		}
		aligned := align(parts, " ", 0)
		for i := range lines {
			lines[i] = append(lines[i], aligned[i])
		}
		header, subheader = append(header, heading), append(subheader, aligned[len(aligned)-1])
	}
	legend := "Monte Carlo errors are in parentheses."
	if t.Source != "" {
		lines = slices.Insert(lines, 0, subheader)
		legend = "The paper: " + t.Source + strings.TrimSpace(". "+t.worstError(decimals))
	}
	if t.Counts {
		legend += " n is the number of replications that counted."
	}
	text := slices.Concat([]string{plain(t.Title), ""}, align(slices.Insert(lines, 0, header), "  ", 0), []string{"", legend}, t.Notes)
	for i := range text {
		text[i] = strings.TrimRight(plain(text[i]), " ") + "\n"
	}
	_, err := io.WriteString(w, strings.Join(text, ""))
	return err
}

// plain keeps control characters in a user's text from acting on a terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// align pads cells into columns. The first few are set left, the rest right.
func align(rows [][]string, gap string, left int) []string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for j, cell := range row {
			widths[j] = max(widths[j], uniseg.StringWidth(plain(cell)))
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			pad := strings.Repeat(" ", widths[j]-uniseg.StringWidth(plain(cell)))
			if cells[j] = pad + plain(cell); j < left {
				cells[j] = plain(cell) + pad
			}
		}
		lines[i] = strings.Join(cells, gap)
	}
	return lines
}

// WriteColumns prints any columns for a terminal, with numbers to about four digits.
func WriteColumns(w io.Writer, t data.Table) error {
	rows := [][]string{t.Names()}
	for range t.Rows() {
		rows = append(rows, make([]string, len(t)))
	}
	left := 0
	for j, c := range t {
		if c.Named() && left == j {
			left++
		}
		decimals, largest := 0, 0.0
		for _, v := range c.Values {
			if v != math.Trunc(v) && !math.IsNaN(v) {
				largest = max(largest, math.Abs(v))
				decimals = min(8, max(2, 3-int(math.Floor(math.Log10(largest)))))
			}
		}
		for i, v := range c.Values {
			if rows[i+1][j] = c.Cell(i); c.Type == data.Number && v-v == 0 {
				rows[i+1][j] = Fixed(v, decimals)
			}
		}
	}
	var text strings.Builder
	for _, line := range align(rows, "  ", left) {
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
