package runner

import (
	"fmt"
	"math"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/internal/ram"
	"github.com/deltasim/deltasim/results"
)

// A footprint is about how much memory a worker needs for one condition.
type footprint struct {
	condition, rows, variants int
	bytes                     float64
}

// measureFootprint allows, for each row, for the data set and its truth, for a
// few columns of scratch, and for each method's scores at each occasion.
func measureFootprint(condition int, s *data.Schema, variants int) footprint {
	row := len(s.Items)*s.Occasions + 8*(2*len(s.Columns)+len(s.Truths)+12) + 16*max(1, s.Occasions)*variants
	return footprint{condition, s.Rows, variants, float64(s.Rows) * float64(row)}
}

func (s *slot) bytes() int {
	n := 1 + 8*len(s.set.Table)*s.set.Rows()
	for _, matrix := range s.set.Responses {
		for _, column := range matrix {
			n += len(column) + 8
		}
	}
	return n
}

// Workers returns how many of the wanted workers fit in memory. It is a mistake
// for not even one to fit.
func (s *Study) Workers(wanted int, keepUnits bool) (int, error) {
	if keepUnits && s.Exact {
		return 0, design.Mistakes{{Position: s.Design.At("generate", "persons"), Message: "`persons: exact` draws no people, so there are no units to keep or replay"}}
	}
	need := s.largest.bytes
	if keepUnits {
		need += float64(s.largest.rows) * float64(s.largest.variants+2) * float64(2*8*(results.RowFields+2))
	}
	err := ram.Check(fmt.Sprintf("one data set of %d rows", s.largest.rows), need)
	if err == nil {
		return int(max(1, min(float64(wanted), math.Floor(0.8*ram.Limit()/need)))), nil
	}
	return 0, design.Mistakes{{
		Position:  s.Design.At("generate"),
		Message:   err.Error() + "; make the data sets smaller, and add replications instead",
		Condition: s.Design.Describe(s.Conditions.At(s.largest.condition)),
	}}
}
