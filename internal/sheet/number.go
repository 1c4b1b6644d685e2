package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A number is a cell's value, if its mark is a decimal mark.
type number struct {
	value float64
	form  form
}

// A form is how a number is spelled.
type form uint8

const (
	notNumber     form = iota
	unmarked           // 12, 1e-3, Inf
	point              // 0.5
	comma              // 0,5
	doubtfulPoint      // 1.234, which is 1234 in Berlin
	doubtfulComma      // 1,234, which is 1234 in Boston
	grouped            // 1,234.5 or 1 234
)

var (
	minusSigns    = strings.NewReplacer("−", "-", "–", "-", "‐", "-", "‑", "-")
	groupedNumber = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d{3})+(\.\d+)?|(\.\d{3})+(,\d+)?|([ '’\x{a0}\x{202f}]\d{3})+([.,]\d+)?)$`)
)

func parseNumber(cell string) number {
	mark, at := unmarked, 0
	for i := range len(cell) {
		switch b := cell[i]; {
		case b-'0' <= 9:
		case b == '.':
			mark, at = point, i
		case b == ',':
			mark, at = comma, i
		case b == 'x' || b == 'X' || b == '_' || b == 'a' || b == 'A': // ParseFloat takes 0x1p3, 1_0 and NaN
			return number{}
		case b == "−"[0]:
			if ascii := minusSigns.Replace(cell); ascii != cell {
				return parseNumber(ascii)
			}
		}
	}
	spelled := cell
	if mark == comma {
		spelled = cell[:at] + "." + cell[at+1:]
	}
	v, err := strconv.ParseFloat(spelled, 64)
	if err != nil {
		if groupedNumber.MatchString(cell) {
			return number{form: grouped}
		}
		return number{}
	}
	if mark != unmarked && len(cell)-at == 4 && !strings.ContainsAny(cell[at:], "eE") {
		if before := strings.TrimLeft(cell[:at], "+-"); before != "" && len(before) <= 3 && before[0] != '0' {
			mark += doubtfulPoint - point
		}
	}
	return number{v, mark}
}

// parseNumbers returns the cells as numbers, if all are. A whole number that a
// float64 would round is a label, which must not become its neighbour.
func parseNumbers(cells []string) (numbers []number, ok bool) {
	for i, cell := range cells {
		n := parseNumber(cell)
		if n.form == notNumber || n.form == unmarked && n.value >= 1<<53 && strings.Trim(cell, "0123456789") == "" {
			return nil, false
		}
		if i == 0 {
			numbers = make([]number, len(cells))
		}
		numbers[i] = n
	}
	return numbers, true
}

// marks is a set of the decimal marks that numbers use beyond doubt.
type marks uint8

const (
	points marks = 1 << point
	commas marks = 1 << comma
)

func marksOf(numbers []number) (m marks) {
	for _, n := range numbers {
		m |= 1 << n.form
	}
	return m & (points | commas)
}

// firstDoubt returns the first of a column's numbers whose mark may separate
// thousands, or -1. The decimal mark is the one that the column's other
// numbers use, or else the file's, or else the one that goes with its separator.
func firstDoubt(column []number, file marks, separator byte) int {
	usual := points
	if separator == ';' {
		usual = commas
	}
	own := marksOf(column)
	if own == 0 && (separator == ',' || separator == 0) && file != commas {
		own = points
	}
	decimal := cmp.Or(own, file, usual)
	for i, n := range column {
		if n.form == grouped || n.form == doubtfulPoint && decimal != points || n.form == doubtfulComma && decimal != commas {
			return i
		}
	}
	return -1
}

func explainDoubt(cell string) string {
	if parseNumber(cell).form == grouped {
		return fmt.Sprintf("%q has a thousands separator; save the numbers without one", cell)
	}
	whole := strings.NewReplacer(",", "", ".", "").Replace(cell)
	return fmt.Sprintf("%q is ambiguous, as its mark may separate thousands or decimals; write %s or %s0", cell, whole, cell)
}
