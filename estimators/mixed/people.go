package mixed

import (
	"cmp"
	"math"
	"slices"

	"github.com/deltasim/deltasim/internal/buffer"
)

// People finds each person's rows in long data. The zero value is ready to
// use, and Group reuses its memory.
type People struct {
	ID []float64 // ascending

	rows   []int
	starts []int
	keys   []personRow
}

type personRow struct {
	id  float64
	row int
}

// Group indexes a column of identifiers, leaving out the missing ones.
func (p *People) Group(person []float64) {
	p.keys = slices.Grow(p.keys[:0], len(person))
	for row, id := range person {
		if !math.IsNaN(id) {
			p.keys = append(p.keys, personRow{id, row})
		}
	}
	if len(p.keys) < len(person) || !slices.IsSorted(person) {
		slices.SortFunc(p.keys, func(a, b personRow) int {
			if a.id == b.id {
				return a.row - b.row
			}
			return cmp.Compare(a.id, b.id)
		})
	}
	p.ID, p.starts, p.rows = p.ID[:0], p.starts[:0], buffer.Zeros(p.rows, len(p.keys))
	for i, key := range p.keys {
		if i == 0 || key.id != p.keys[i-1].id {
			p.ID, p.starts = append(p.ID, key.id), append(p.starts, i)
		}
		p.rows[i] = key.row
	}
	p.starts = append(p.starts, len(p.keys))
}

// Rows returns the rows of the person ID[i], in ascending order.
func (p *People) Rows(i int) []int { return p.rows[p.starts[i]:p.starts[i+1]] }
