//go:build unix

package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const page = "docs/performance.md"

type table struct {
	name    string
	header  []string
	rows    [][]string
	partial bool // some case was not selected
}

func (t *table) markdown() string {
	text := "| " + strings.Join(t.header, " | ") + " |\n" + strings.Repeat("| --- ", len(t.header)) + "|\n"
	for _, row := range t.rows {
		text += "| " + strings.Join(row, " | ") + strings.Repeat(" |", 1+len(t.header)-len(row)) + "\n"
	}
	return text
}

// save replaces what stands between the table's two markers in a file.
func (t *table) save(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	begin, end := "<!-- "+t.name+" -->\n", "<!-- /"+t.name+" -->\n"
	before, rest, _ := strings.Cut(string(text), begin)
	_, after, ok := strings.Cut(rest, end)
	if !ok {
		return fmt.Errorf("%s lacks the markers %q and %q", path, begin, end)
	}
	return os.WriteFile(path, []byte(before+begin+t.markdown()+end+after), 0o666)
}

// figure writes a number to two significant digits, which is all that a timing holds.
func figure(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 1, 64), 64)
	return message.NewPrinter(language.English).Sprintf("%.*f", max(0, 1-int(math.Floor(math.Log10(x)))), x)
}

func duration(seconds float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 0.995 {
			return figure(seconds) + " " + unit
		}
		seconds *= 1000
	}
	return figure(seconds) + " ns"
}

// ratio is empty if either time is unknown.
func ratio(x, y float64) string {
	if x == 0 || y == 0 {
		return ""
	}
	return figure(x / y)
}

func megabytes(bytes float64) string { return figure(bytes/1e6) + " MB" }
