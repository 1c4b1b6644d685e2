package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
)

// Effects is an analysis of variance of a measure over a study's conditions
// and methods: which factors matter.
type Effects struct {
	design  *design.Design
	spec    design.Table
	entries map[string][]Entry // by estimand
	order   []string
	err     error
}

// NewEffects returns the analysis of the entries that a table would hold.
func NewEffects(d *design.Design, spec design.Table) *Effects {
	return &Effects{design: d, spec: spec, entries: map[string][]Entry{}}
}

// Add takes an entry, if it belongs.
func (a *Effects) Add(e *Entry) {
	keep, err := belongs(&a.spec, e)
	if a.err = cmp.Or(a.err, err); keep && e.Subgroup == nil && !math.IsNaN(e.Value) {
		if a.entries[e.Estimand] == nil {
			a.order = append(a.order, e.Estimand)
		}
		entry := *e
		entry.Levels, entry.Shares = slices.Clone(e.Levels), nil
		a.entries[e.Estimand] = append(a.entries[e.Estimand], entry)
	}
}

// Table returns, for each estimand, the share of the measure's variance that
// each term explains (η²), largest first, for interactions of up to order
// factors. Two more rows give the rest, and the Monte Carlo noise that is
// spread over all of them.
//
// The sums of squares are sequential: main effects in design order, then
// interactions by order. In a fully crossed design the order plays no part.
func (a *Effects) Table(order int) (data.Table, error) {
	var parts []data.Table
	for _, estimand := range a.order {
		entries := a.entries[estimand]
		residuals, noise := make([]float64, len(entries)), 0.0
		for i, e := range entries {
			residuals[i], noise = e.Value, noise+e.MCSE*e.MCSE
		}
		whole := term{cells: make([]int32, len(entries)), size: 1}
		whole.sweep(residuals)
		total := squares(residuals)
		if !(total > 0) {
			continue
		}
		terms, balanced, err := a.terms(entries, whole, order)
		if err != nil {
			return nil, err
		}
		left := total
		for i := range terms {
			terms[i].sweep(residuals)
			// Without balance the terms overlap, and backfitting converges on their joint fit.
			for before, round := math.Inf(1), 0; !balanced && before-squares(residuals) > 1e-13*total && round < 1000; round++ {
				before = squares(residuals)
				for _, t := range terms[:i+1] {
					t.sweep(residuals)
				}
			}
			terms[i].share, left = max(0, left-squares(residuals))/total, squares(residuals)
		}
		slices.SortStableFunc(terms, func(x, y term) int { return cmp.Compare(y.share, x.share) })
		if left > 1e-12*total {
			terms = append(terms, term{name: "(higher interactions)", share: left / total})
		}
		terms = append(terms, term{name: "(Monte Carlo noise, within the above)", share: noise * (1 - 1/float64(len(entries))) / total})
		var names []string
		shares := data.Column{Name: "share"}
		for _, t := range terms {
			names, shares.Values = append(names, t.name), append(shares.Values, t.share)
		}
		parts = append(parts, data.Table{data.Word("measure", a.spec.Measure), data.Word("estimand", estimand), data.Words("term", names), shares})
	}
	return data.Stack(parts...), a.err
}

// A term divides the entries into cells.
type term struct {
	name  string
	cells []int32
	size  int
	last  int // its last factor
	share float64
}

// sweep takes each cell's mean out of the values.
func (t term) sweep(values []float64) {
	sums, counts := make([]float64, t.size), make([]float64, t.size)
	for i, cell := range t.cells {
		sums[cell] += values[i]
		counts[cell]++
	}
	for i, cell := range t.cells {
		values[i] -= sums[cell] / counts[cell]
	}
}

// cross returns the term with each cell divided by a further factor.
func (t term) cross(name string, level func(i int) int) term {
	crossed, cells := term{name: strings.TrimPrefix(t.name+" × "+name, " × ")}, map[[2]int]int32{}
	for i, cell := range t.cells {
		pair := [2]int{int(cell), level(i)}
		if _, met := cells[pair]; !met {
			cells[pair] = int32(len(cells))
		}
		crossed.cells = append(crossed.cells, cells[pair])
	}
	crossed.size = len(cells)
	return crossed
}

func squares(values []float64) (sum float64) {
	for _, v := range values {
		sum += v * v
	}
	return sum
}

// maxEffectCells bounds the entries times the terms.
const maxEffectCells = 100_000_000

// terms returns the main effects and interactions, and whether every
// combination of levels occurs. An analysis-only factor that some methods lack
// can't be crossed with them, and counts as part of the label.
func (a *Effects) terms(entries []Entry, whole term, order int) (terms []term, balanced bool, err error) {
	var factors []term
	combinations, method := 1, "method"
	add := func(name string, level func(i int) int) {
		if t := whole.cross(name, level); t.size > 1 {
			t.last = len(factors)
			factors, combinations = append(factors, t), combinations*t.size
		}
	}
	for f := range a.design.Factors {
		if slices.ContainsFunc(entries, func(e Entry) bool { return (e.Levels[f] == design.Unused) != (entries[0].Levels[f] == design.Unused) }) {
			method = "label"
		}
	}
	for f, factor := range a.design.Factors {
		if factor.Generates || method == "method" {
			add(factor.Name, func(i int) int { return entries[i].Levels[f] })
		}
	}
	add(method, func(i int) int {
		if method == "label" {
			return entries[i].Rank
		}
		return slices.IndexFunc(a.design.Methods, func(b *design.Block) bool { return b.Name == entries[i].Method })
	})
	terms = factors
	for degree, lower := 2, factors; degree <= order && lower != nil; degree++ {
		var higher []term
		for _, t := range lower {
			for _, f := range factors[t.last+1:] {
				if (len(terms)+len(higher))*len(entries) > maxEffectCells {
					return nil, false, design.Mistakes{{Position: a.spec.At(), Message: fmt.Sprintf("%d values are too many for so many interactions; lower --order", len(entries))}}
				}
				crossed := t.cross(f.name, func(i int) int { return int(f.cells[i]) })
				crossed.last = f.last
				higher = append(higher, crossed)
			}
		}
		terms, lower = slices.Concat(terms, higher), higher
	}
	return terms, combinations == len(entries), nil
}
