package table

import (
	"math"
	"slices"

	"github.com/deltasim/deltasim/results"
)

// Target returns the value that a cell should have, or NaN if there is no such value.
func (t *Table) Target(c Cell) float64 {
	switch {
	case t.Best == results.Zero:
		return 0
	case t.Best == results.Alpha && c.Alpha > 0:
		return c.Alpha
	case t.Best == results.Confidence && c.Alpha > 0:
		return 1 - c.Alpha
	}
	return math.NaN()
}

// loss is lower for a better cell, and NaN for one that can't be judged. It
// goes by the digits shown, so that cells that look equal are marked alike.
func (t *Table) loss(c Cell, decimals int) float64 {
	switch v := number(Fixed(c.Value, decimals)); {
	case c.Conditions == 0:
		return math.NaN()
	case t.Best == results.Highest:
		return -v
	case t.Best == results.Lowest:
		return v
	default:
		return math.Round(math.Abs(v-t.Target(c))*1e12) / 1e12
	}
}

// outsideBradley applies Bradley's (1978) liberal criterion: a test is robust
// if its Type I error lies between 0.5α and 1.5α.
func (t *Table) outsideBradley(c Cell) bool {
	return t.Best == results.Alpha && c.Alpha > 0 && math.Abs(c.Value-c.Alpha) > c.Alpha/2*(1+1e-9)
}

// contests returns a key for each row or column. The cells that share both
// keys differ only in their method, and so compete.
func (t *Table) contests(names []string, levels [][]string) []string {
	keys := make([]string, len(levels))
	methods := slices.Contains(names, "method") || slices.Contains(names, "label")
	for k, name := range names {
		ofSomeMethods := slices.Contains(t.variants, name) && slices.ContainsFunc(levels, func(l []string) bool { return l[k] == "" })
		if methods && (name == "method" || name == "label" || ofSomeMethods) {
			continue
		}
		for i := range levels {
			keys[i] += levels[i][k] + "\x00"
		}
	}
	return keys
}
