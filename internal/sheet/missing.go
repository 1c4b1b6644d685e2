package sheet

import "slices"

func isMissing(cell string) bool { return cell == "" || cell == "NA" || cell == "NaN" || cell == "nan" }

// codes are the user's own ways to write a missing value. One that is a number
// matches it however it is spelled: -99 is also -99.0.
type codes struct {
	numbers []float64
	words   []string
}

func newCodes(spellings []string) (m codes) {
	for _, code := range spellings {
		if n := parseNumber(trim(code)); n.hasValue() {
			m.numbers = append(m.numbers, n.value)
		} else {
			m.words = append(m.words, trim(code))
		}
	}
	return m
}

// match reports whether a cell, which parses as n, is one of the codes.
func (m *codes) match(cell string, n number) bool {
	if n.hasValue() {
		return slices.Contains(m.numbers, n.value)
	}
	return slices.Contains(m.words, cell)
}

// matchWord reports whether a cell of a text column means missing.
func (m *codes) matchWord(cell string) bool {
	var n number
	if len(m.numbers) > 0 {
		n = parseNumber(cell)
	}
	return isMissing(cell) || m.match(cell, n)
}
