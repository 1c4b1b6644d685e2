package table

import (
	"strings"
	"testing"

	"github.com/deltasim/deltasim/results"
)

// marks returns a letter for each cell: b for the best, o for outside Bradley's bounds, x for both.
func marks(t *Table) string {
	var b strings.Builder
	for _, row := range t.Print().Cells {
		for _, c := range row {
			b.WriteString(map[[2]bool]string{{false, false}: ".", {true, false}: "b", {false, true}: "o", {true, true}: "x"}[[2]bool{c.Best, c.Outside}])
		}
	}
	return b.String()
}

func TestMarks(t *testing.T) {
	for _, test := range []struct {
		name    string
		best    results.Best
		names   string // of the columns
		columns string // their levels
		values  []float64
		want    string
	}{
		{"nearest to 0", results.Zero, "method", "A B C", []float64{-0.3, 0.2, -0.1}, "..b"},
		{"equal as printed", results.Lowest, "method", "A B C", []float64{0.2001, 0.2004, 0.3}, "bb."},
		{"all equal", results.Highest, "method", "A B", []float64{1, 1}, ".."},
		{"no best", results.Neither, "method", "A B", []float64{1, 2}, ".."},
		{"coverage", results.Confidence, "method", "A B C", []float64{0.99, 0.94, 0.5}, ".b."},
		{"Bradley's bounds are inclusive", results.Alpha, "method", "A B C D E", []float64{0.024, 0.025, 0.06, 0.075, 0.076}, "o.b.o"},
		{"conditions don't compete", results.Highest, "n,method", "1,A 1,B 2,A 2,B", []float64{0.1, 0.2, 0.9, 0.8}, ".bb."},
		{"nor do levels that every method has", results.Highest, "own,method", "1,A 1,B 2,A 2,B", []float64{0.1, 0.2, 0.9, 0.8}, ".bb."},
		{"the levels of one method do", results.Highest, "method,own", "A, B,1 B,2", []float64{0.1, 0.3, 0.2}, ".b."},
	} {
		table := &Table{Best: test.best, Rows: [][]string{nil}, Cells: [][]Cell{nil}, ColumnNames: strings.Split(test.names, ","), variants: []string{"own"}}
		for j, levels := range strings.Fields(test.columns) {
			table.Columns, table.ColumnLevels = append(table.Columns, levels), append(table.ColumnLevels, strings.Split(levels, ","))
			table.Cells[0] = append(table.Cells[0], Cell{Value: test.values[j], MCSE: 0.002, Conditions: 1, Alpha: 0.05})
		}
		if got := marks(table); got != test.want {
			t.Errorf("%s: the marks are %s, want %s", test.name, got, test.want)
		}
		// With the methods in the rows, the contests run down the column.
		turned := &Table{Best: test.best, RowNames: table.ColumnNames, Rows: table.ColumnLevels, Columns: []string{""}, ColumnLevels: [][]string{nil}, variants: table.variants}
		for _, c := range table.Cells[0] {
			turned.Cells = append(turned.Cells, []Cell{c})
		}
		if got := marks(turned); got != test.want {
			t.Errorf("%s, turned: the marks are %s, want %s", test.name, got, test.want)
		}
	}
}

func TestEachEstimandHasItsDigits(t *testing.T) {
	table := &Table{RowNames: []string{"estimand"}, Rows: [][]string{{"rate"}, {"threshold"}}, Columns: []string{"A"}, ColumnLevels: [][]string{nil}, Cells: [][]Cell{
		{{Value: -0.0213, MCSE: 0.004, Conditions: 1, First: &Entry{Estimand: "rate"}}},
		{{Value: 0.93, MCSE: 0.2, Conditions: 1, First: &Entry{Estimand: "threshold"}}},
	}}
	var text strings.Builder
	if err := table.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	if cells := table.Print().Cells; cells[0][0].Value != "-0.021" || cells[1][0].Value != "0.9" || !strings.Contains(text.String(), "-0.021 (0.004)") {
		t.Errorf("the cells are %v, and the text is\n%s", cells, &text)
	}
}
