package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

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

// A Print is a table as it is set on a page.
type Print struct {
	Title    string
	RowNames []string
	Rows     [][]string
	Groups   []Group  // a heading over several columns, if the columns have two tiers
	Columns  []string // under the groups
	Cells    [][]Figures
	Notes    []string
}

// A Group is a heading that spans columns.
type Group struct {
	Heading string
	Span    int
}

// Figures is the text of one cell. Value is empty if the cell is.
type Figures struct {
	Value   string
	Beside  string // the Monte Carlo error, the count and the published value
	Best    bool
	Outside bool // of Bradley's bounds
}

// Print rounds and marks the table's cells, and explains them in its notes.
func (t *Table) Print() *Print {
	p := &Print{Title: t.Title, RowNames: t.RowNames, Rows: t.Rows}
	p.Groups, p.Columns = t.tiers()
	decimals := t.Decimals()
	rowKeys, columnKeys := t.contests(t.RowNames, t.Rows), t.contests(t.ColumnNames, t.ColumnLevels)
	type contest struct{ best, worst float64 }
	contests := map[[2]string]contest{}
	for i, row := range t.Cells {
		for j, c := range row {
			if key, loss := [2]string{rowKeys[i], columnKeys[j]}, t.loss(c, decimals(c)); !math.IsNaN(loss) {
				so, met := contests[key]
				if !met {
					so = contest{loss, loss}
				}
				contests[key] = contest{min(so.best, loss), max(so.worst, loss)}
			}
		}
	}
	var anyBest, anyOutside bool
	for i, row := range t.Cells {
		cells := make([]Figures, len(row))
		for j, c := range row {
			if c.Conditions == 0 {
				continue
			}
			so := contests[[2]string{rowKeys[i], columnKeys[j]}]
			cells[j] = Figures{Fixed(c.Value, decimals(c)), t.beside(c, decimals(c)), so.best < so.worst && t.loss(c, decimals(c)) == so.best, t.outsideBradley(c)}
			anyBest, anyOutside = anyBest || cells[j].Best, anyOutside || cells[j].Outside
		}
		p.Cells = append(p.Cells, cells)
	}
	note := func(applies bool, text string) {
		if applies {
			p.Notes = append(p.Notes, text)
		}
	}
	note(t.Source == "", "Monte Carlo errors are in parentheses.")
	note(t.Source != "", strings.TrimSpace("In brackets: "+t.Source+". "+t.worstError(decimals)))
	note(t.Counts, "n is the number of replications that counted.")
	note(anyBest, "Bold is the best method ("+bestWords[t.Best]+"), which may lead by less than the Monte Carlo error.")
	note(anyOutside, "† is outside Bradley's bounds, 0.5 to 1.5 times the nominal level.")
	p.Notes = append(p.Notes, t.Notes...)
	return p
}

var bestWords = map[results.Best]string{
	results.Highest: "highest", results.Lowest: "lowest", results.Zero: "nearest to 0",
	results.Alpha: "nearest to the nominal level", results.Confidence: "nearest to the nominal level",
}

func (t *Table) beside(c Cell, decimals int) string {
	var parts []string
	if t.Source == "" {
		parts = append(parts, "("+Fixed(c.MCSE, decimals)+")")
	} else if c.Published != "" {
		parts = append(parts, "["+c.Published+"]")
	}
	if t.Counts {
		parts = append(parts, fmt.Sprintf("n=%d", c.Replications))
	}
	return strings.Join(parts, " ")
}

// tiers splits the headings into what neighbours share and the rest: "EAP (prior=a)"
// goes under "EAP", and "n=50, EAP" under "n=50".
func (t *Table) tiers() (groups []Group, columns []string) {
	for j, heading := range t.Columns {
		over, under := "", heading
		if c := slices.IndexFunc(t.Cells, func(row []Cell) bool { return row[j].First != nil }); c >= 0 && len(t.ColumnNames) > 0 {
			first := t.ColumnLevels[j][0]
			if method := t.Cells[c][j].First.Method; len(t.ColumnNames) == 1 && t.ColumnNames[0] == "label" && first != method {
				over, under = method, strings.TrimSuffix(strings.TrimPrefix(first, method+" ("), ")")
			} else if at := strings.Index(heading, first+", "); len(t.ColumnNames) > 1 && first != "" && at >= 0 {
				over, under = heading[:at+len(first)], heading[at+len(first)+2:]
			}
		}
		if n := len(groups); n > 0 && groups[n-1].Heading == over {
			groups[n-1].Span++
		} else {
			groups = append(groups, Group{over, 1})
		}
		columns = append(columns, under)
	}
	if len(groups) == 1 && groups[0].Heading == "" {
		return nil, columns
	}
	return groups, columns
}
