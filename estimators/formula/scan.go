package formula

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type kind int

const (
	end kind = iota
	identifier
	number
	quoted
	symbol
)

type token struct {
	kind     kind
	text     string // as R would print it
	name     string // an identifier, unquoted
	from, to int    // in characters
}

// scan splits a formula into tokens, of which the last is of kind end.
func scan(text []rune) ([]token, error) {
	var tokens []token
	for at := span(text, unicode.IsSpace); at < len(text); at += span(text[at:], unicode.IsSpace) {
		c := text[at]
		kind, length := lex(text[at:])
		if length == 0 && strings.ContainsRune("`'\"", c) {
			return nil, errorAt(at, "this %c needs some text and then a closing %c", c, c)
		} else if length == 0 {
			return nil, errorAt(at, "unexpected %q; a name that contains it goes in `back quotes`", c)
		}
		t := token{kind: kind, text: string(text[at:][:length]), from: at, to: at + length}
		switch {
		case kind == number:
			value, _ := strconv.ParseFloat(t.text, 64) // out of range is Inf, as in R
			t.text = formatNumber(value)
		case kind == identifier:
			if t.name = strings.Trim(t.text, "`"); c == '`' {
				t.text = quoteName(t.name)
			}
		case kind == quoted:
			t.text = strconv.Quote(t.text[1 : len(t.text)-1])
		case t.text == "**":
			t.text = "^"
		}
		tokens, at = append(tokens, t), t.to
	}
	return append(tokens, token{kind: end, from: len(text), to: len(text)}), nil
}

// lex returns the kind and length of the token that starts the text. The length
// is 0 if there is none.
func lex(text []rune) (kind, int) {
	if n := numberLength(text); n > 0 {
		return number, n
	}
	switch c := text[0]; {
	case unicode.IsLetter(c) || c == '.' || c == '_':
		return identifier, span(text, inName)
	case strings.ContainsRune("`'\"%", c):
		n := 1 + span(text[1:], func(r rune) bool { return r != c && (c != '%' || !unicode.IsSpace(r)) })
		switch {
		case n == len(text) || text[n] != c || c == '`' && n == 1:
			return end, 0
		case c == '`':
			return identifier, n + 1
		case c == '%':
			return symbol, n + 1
		}
		return quoted, n + 1
	case len(text) > 1 && slices.Contains([]string{"**", "<=", ">=", "==", "!=", "&&", "||"}, string(text[:2])):
		return symbol, 2
	case strings.ContainsRune("-+*/^:~|&!<>=(),$[]", c):
		return symbol, 1
	}
	return end, 0
}

// numberLength returns that of the number, such as 1, 1., .5 or 2.5e-3, that starts the text.
func numberLength(text []rune) int {
	digits := func(from int) int { return span(text[from:], func(r rune) bool { return '0' <= r && r <= '9' }) }
	oneOf := func(at int, set string) bool { return at < len(text) && strings.ContainsRune(set, text[at]) }
	n := digits(0)
	if oneOf(n, ".") && n+digits(n+1) > 0 {
		n += 1 + digits(n+1)
	}
	if n > 0 && oneOf(n, "eE") {
		exponent := n + 1
		if oneOf(exponent, "+-") {
			exponent++
		}
		if digits(exponent) > 0 {
			return exponent + digits(exponent)
		}
	}
	return n
}

func inName(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd) || r == '.' || r == '_'
}

// span counts the leading characters that pass a test.
func span(text []rune, test func(rune) bool) (n int) {
	for n < len(text) && test(text[n]) {
		n++
	}
	return n
}

var reserved = []string{"", ".", "if", "else", "for", "while", "repeat", "function", "in", "next", "break"}

// quoteName puts a name in back quotes if R would.
func quoteName(name string) string {
	if text := []rune(name); !slices.Contains(reserved, name) && (unicode.IsLetter(text[0]) || text[0] == '.') &&
		numberLength(text) == 0 && span(text, inName) == len(text) {
		return name
	}
	return "`" + name + "`"
}

// formatNumber prints as R does: 15 significant digits at most, in scientific
// notation only where that is shorter.
func formatNumber(v float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v+0, 'e', 14, 64), 64)
	fixed, scientific := strconv.FormatFloat(v, 'f', -1, 64), strconv.FormatFloat(v, 'e', -1, 64)
	if len(scientific) < len(fixed) {
		return scientific
	}
	return strings.TrimPrefix(fixed, "+")
}

// deparse prints a variable's tokens with R's spacing, so that a coefficient's
// name doesn't depend on how the formula was typed.
func deparse(tokens []token) string {
	var b strings.Builder
	afterOperand := false
	for _, t := range tokens {
		tight := []string{"(", ")", "[", "]", "^", "/", ":", "$", "%%", "%/%"}
		switch {
		case t.text == ",":
			b.WriteString(", ")
		case t.kind == symbol && afterOperand && !slices.Contains(tight, t.text):
			b.WriteString(" " + t.text + " ")
		default:
			b.WriteString(t.text)
		}
		afterOperand = t.kind != symbol || t.text == ")" || t.text == "]"
	}
	return b.String()
}
