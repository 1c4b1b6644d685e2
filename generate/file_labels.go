package generate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/deltasim/deltasim/data"
)

// checkLabels looks in the columns of text that may be used for slips that
// would silently make a category of their own.
func (r *reader) checkLabels() error {
	for i := range r.Table {
		c := &r.Table[i]
		switch {
		case c.Type != data.Text:
		case c == r.id:
			if len(c.Levels) < r.Rows() { // ids join rows
				r.warnOfLookalikes(c)
			}
		case containsFold(r.Text, c.Name):
			r.blankMissing(c)
		case r.taken[c.Name] || !r.wanted.Any && !containsFold(r.wanted.Words, c.Name):
		default:
			if numbers, words := countNumbers(c); numbers > words {
				if _, err := r.Numbers(c.Name); err != nil {
					return fmt.Errorf("%w; if this column holds labels, list it under `text`", err)
				}
			}
			r.warnOfLookalikes(c)
		}
	}
	return nil
}

var asNumber = strings.NewReplacer(",", ".", "−", "-")

// countNumbers counts a column's cells that look like numbers, and the others that aren't missing.
func countNumbers(c *data.Column) (numbers, words int) {
	isWord := make([]bool, len(c.Levels))
	for k, label := range c.Levels {
		_, err := strconv.ParseFloat(asNumber.Replace(label), 64)
		isWord[k] = err != nil
	}
	for _, v := range c.Values {
		switch {
		case math.IsNaN(v):
		case c.Named() && isWord[int(v)]:
			words++
		default:
			numbers++
		}
	}
	return numbers, words
}

// blankMissing applies the codes for a missing value to a column that was kept as typed.
func (r *reader) blankMissing(c *data.Column) {
	kept := slices.DeleteFunc(slices.Clone(c.Levels), func(label string) bool { return slices.Contains(r.Missing, label) })
	if len(kept) == len(c.Levels) {
		return
	}
	place := map[string]float64{}
	for k, label := range kept {
		place[label] = float64(k)
	}
	for row := range c.Values {
		k, ok := place[c.Cell(row)]
		if c.Values[row] = k; !ok {
			c.Values[row] = math.NaN()
		}
	}
	c.Levels = kept
}

// warnOfLookalikes finds two labels that differ only in letter case, leading
// zeros, a final point or the way that a letter is encoded.
func (r *reader) warnOfLookalikes(c *data.Column) {
	seen := make(map[string]string, len(c.Levels))
	for k, label := range c.Levels {
		key := strings.TrimLeft(strings.TrimSuffix(strings.ToLower(norm.NFKC.String(label)), "."), "0")
		if other, ok := seen[key]; ok {
			r.Warnings = append(r.Warnings, r.Errorf(slices.Index(c.Values, float64(k)), c.Name,
				"%q looks like %q, but counts as different; if they are the same, spell them alike", label, other).Error())
			return
		}
		seen[key] = label
	}
}

// quoted returns the names in quotes.
func quoted(names []string) (all []string) {
	for _, name := range names {
		all = append(all, strconv.Quote(name))
	}
	return all
}
