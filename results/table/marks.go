package table

import (
	"math"

	"github.com/deltasim/deltasim/results"
)

// A contest is some cells that differ only in their method.
type contest struct {
	best, worst float64 // of the losses
	conditions  int
	unequal     bool // the cells are means of different conditions, so none is the best
}

// markBest marks the cells that win their contests. It goes by the digits
// shown, so that cells that look equal are marked alike.
func (t *Table) markBest(printed [][]Figures) {
	contests := map[[2]int]contest{}
	each := func(do func(key [2]int, loss float64, i, j int)) {
		for i, row := range t.Cells {
			for j := range row {
				if loss := t.loss(&row[j], number(printed[i][j].Value)); !math.IsNaN(loss) {
					do([2]int{t.rowContests.Of[i], t.columnContests.Of[j]}, loss, i, j)
				}
			}
		}
	}
	each(func(key [2]int, loss float64, i, j int) {
		so, met := contests[key]
		if !met {
			so = contest{best: loss, worst: loss, conditions: t.Cells[i][j].Conditions}
		}
		contests[key] = contest{min(so.best, loss), max(so.worst, loss), so.conditions, so.unequal || t.Cells[i][j].Conditions != so.conditions}
	})
	each(func(key [2]int, loss float64, i, j int) {
		so := contests[key]
		printed[i][j].Best = !so.unequal && so.best < so.worst && loss == so.best
	})
}

// loss is lower for a better value, and NaN for one that can't be judged.
func (t *Table) loss(c *Cell, value float64) float64 {
	switch t.Best {
	case results.Highest:
		return -value
	case results.Lowest:
		return value
	}
	return math.Round(math.Abs(value-c.Target(t.Best))*1e12) / 1e12
}

// outsideBradley applies Bradley's (1978) liberal criterion: a test is robust
// if its Type I error lies between 0.5α and 1.5α.
func (t *Table) outsideBradley(c *Cell) bool {
	return t.Best == results.Alpha && c.Alpha > 0 && math.Abs(c.Value-c.Alpha) > c.Alpha/2*(1+1e-9)
}
