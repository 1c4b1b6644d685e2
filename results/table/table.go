// Package table averages a summary over the factors that a table doesn't show,
// and prints the result.
package table

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/internal/suggest"
	"github.com/deltasim/deltasim/results"
)

// An Entry is one row of a summary.
type Entry struct {
	Levels                           design.Condition
	Method, Label, Estimand, Measure string
	Subgroup                         []string // a level for each entry of by, or "" for all; nil for all units
	Versus                           string   // the method or label that was subtracted, in a contrast
	Value, MCSE                      float64
	Replications, Failed             int
	Alpha                            float64 // the method's nominal level, or 0 if it is unknown

	// Rank orders the labels as the design does, and SubgroupRank each
	// entry of Subgroup among the levels of its kind.
	Rank         int
	SubgroupRank []int

	// Shares is needed only by a Builder that SharesDraws; see results.Cell.Shares.
	Shares iter.Seq[results.Share]
}

// A Table is one measure, laid out in rows and columns.
type Table struct {
	Title, Measure string
	RowNames       []string   // what the rows show
	Rows           [][]string // the levels of each row
	Columns        []string   // the heading of each column
	Cells          [][]Cell   // by row, then column
	Source         string     // of the published values, if there are any
	Notes          []string

	Levels       [][]string // of each of RowNames, in design order
	ColumnNames  []string   // what the columns show
	ColumnLevels [][]string // the levels of each column
	Best         results.Best

	// variants holds the factors that only methods use.
	variants []string

	// Counts says that each cell's number of replications must be shown.
	Counts bool
}

// A Cell is the plain mean of some conditions' values.
type Cell struct {
	Value, MCSE                      float64 // NaN where there is none
	Conditions, Replications, Failed int     // in all; no conditions make an empty cell
	Published                        string
	Alpha                            float64 // the nominal level, or 0 unless the conditions share one
	First                            *Entry  // tells the method and, of the factors shown, the levels
}

// A Builder collects the entries of one table.
type Builder struct {
	design *design.Design
	spec   design.Table
	shown  []int  // factors
	split  []bool // whether each entry of by is shown
	common bool
	sums   map[string]*sum
	seen   []map[int]bool // the levels met of each factor
	err    error
}

// A sum is a cell in the making: one label and estimand, at the shown levels.
type sum struct {
	Entry      // the first, with the totals of all
	conditions int
	order      int
	variance   float64
	shares     map[string][]float64 // by random draws, then replication
}

// New returns a builder for a table that its design has checked.
// needsNull says that the measure rests on the null condition too.
func New(d *design.Design, spec design.Table, needsNull bool) *Builder {
	b := &Builder{design: d, spec: spec, sums: map[string]*sum{}}
	for _, name := range d.Subgroups {
		b.split = append(b.split, slices.Contains(spec.Rows, name) || slices.Contains(spec.Columns, name))
	}
	for i, f := range d.Factors {
		if slices.Contains(spec.Rows, f.Name) || slices.Contains(spec.Columns, f.Name) {
			b.shown = append(b.shown, i)
		} else if f.Generates && (f.Common || needsNull && d.Null != nil && d.Null[i] != design.Unused) && len(f.Levels) > 1 {
			b.common = true
		}
		b.seen = append(b.seen, map[int]bool{})
	}
	return b
}

// SharesDraws reports whether the table averages conditions that have common
// random numbers or a common null condition, so that its errors need each replication's share.
func (b *Builder) SharesDraws() bool { return b.common }

// belongs reports whether an entry is among those that a table asks for.
func belongs(spec *design.Table, e *Entry) (bool, error) {
	if e.Measure != spec.Measure || e.Versus != spec.Versus || spec.Estimand != "" && e.Estimand != spec.Estimand {
		return false, nil
	}
	return spec.Filter().Keeps(e.Levels, e.Method)
}

// Add takes an entry, if it belongs in the table.
func (b *Builder) Add(e *Entry) {
	keep, err := belongs(&b.spec, e)
	if b.err = cmp.Or(b.err, err); !keep {
		return
	}
	key := fmt.Appendf(nil, "%d %s", e.Rank, e.Estimand)
	for i, level := range e.Subgroup {
		if level != "" && !b.split[i] {
			return
		} else if level != "" {
			key = fmt.Appendf(key, "\x00%d %s", i, level)
		}
	}
	for _, f := range b.shown {
		key = strconv.AppendInt(append(key, 0), int64(e.Levels[f]), 10)
	}
	s := b.sums[string(key)]
	if s == nil {
		s = &sum{Entry: *e, order: len(b.sums), shares: map[string][]float64{}}
		s.Subgroup, s.SubgroupRank = slices.Clone(e.Subgroup), slices.Clone(e.SubgroupRank)
		s.Levels, s.Value, s.Replications, s.Failed, s.Shares = slices.Clone(e.Levels), 0, 0, 0, nil
		b.sums[string(key)] = s
	}
	for f, level := range e.Levels {
		b.seen[f][level] = true
	}
	if s.Alpha != e.Alpha {
		s.Alpha = 0
	}
	// A condition without a value leaves the mean without one, since the mean
	// of the others would answer another question.
	s.conditions, s.Value = s.conditions+1, s.Value+e.Value
	s.Replications, s.Failed = s.Replications+e.Replications, s.Failed+e.Failed
	if !b.common || math.IsNaN(e.MCSE) {
		s.variance += e.MCSE * e.MCSE
		return
	}
	for share := range e.Shares {
		sums := s.shares[share.Draws]
		sums = append(sums, make([]float64, max(0, share.Replication-len(sums)))...)
		sums[share.Replication-1] += share.Value
		s.shares[share.Draws] = sums
	}
}

func (s *sum) cell() Cell {
	variance, n := s.variance, float64(s.conditions)
	for _, draws := range slices.Sorted(maps.Keys(s.shares)) {
		for _, share := range s.shares[draws] {
			variance += share * share
		}
	}
	return Cell{Value: s.Value / n, MCSE: math.Sqrt(variance) / n, Conditions: s.conditions, Replications: s.Replications, Failed: s.Failed, Alpha: s.Alpha, First: &s.Entry}
}

// Table lays out the entries. It has no rows if there were none.
func (b *Builder) Table() (*Table, error) {
	sums := slices.SortedFunc(maps.Values(b.sums), func(x, y *sum) int { return cmp.Compare(x.order, y.order) })
	rowNames, columnNames := b.dimensions(sums)
	title := b.spec.Measure
	if b.spec.Versus != "" {
		title += ", minus that of " + b.spec.Versus
	}
	t := &Table{Title: cmp.Or(b.spec.Title, title), Measure: b.spec.Measure, RowNames: rowNames}
	rows, rowOf := b.axis(sums, rowNames)
	columns, columnOf := b.axis(sums, columnNames)
	if len(rows)*len(columns) > maxCells {
		return nil, design.Mistakes{{Position: b.spec.At(), Message: fmt.Sprintf("the table would have %d cells, and the limit is %d; show fewer factors, or read summary.parquet", len(rows)*len(columns), maxCells)}}
	}
	t.Rows, t.ColumnNames, t.ColumnLevels = rows, columnNames, columns
	for _, name := range rowNames {
		levels, _ := b.axis(sums, []string{name})
		t.Levels = append(t.Levels, slices.Concat(levels...))
	}
	for _, f := range b.design.Factors {
		if !f.Generates {
			t.variants = append(t.variants, f.Name)
		}
	}
	for _, levels := range columns {
		t.Columns = append(t.Columns, b.heading(columnNames, levels))
	}
	for range rows {
		t.Cells = append(t.Cells, make([]Cell, len(columns)))
	}
	for i, s := range sums {
		t.Cells[rowOf[i]][columnOf[i]] = s.cell()
		t.Counts = t.Counts || s.Failed > 0
	}
	b.annotate(t)
	return t, b.err
}

const maxCells = 5_000_000

// dimensions adds what it takes to tell the labels and the estimands apart,
// since a table never averages across either.
func (b *Builder) dimensions(sums []*sum) (rows, columns []string) {
	rows, columns = slices.Clone(b.spec.Rows), slices.Clone(b.spec.Columns)
	shows := func(name string) bool { return slices.Contains(rows, name) || slices.Contains(columns, name) }
	if !shows("estimand") && slices.ContainsFunc(sums, func(s *sum) bool { return s.Estimand != sums[0].Estimand }) {
		rows = append(rows, "estimand")
	}
	if shows("label") {
		return rows, columns
	}
	if !shows("method") {
		columns = slices.Insert(columns, 0, "method")
	}
	for i, f := range b.design.Factors {
		if !f.Generates && !shows(f.Name) && b.levelsSeen(i) > 0 {
			for _, names := range [][]string{rows, columns} {
				if at := slices.Index(names, "method"); at >= 0 {
					names[at] = "label"
				}
			}
		}
	}
	return rows, columns
}

func (b *Builder) levelsSeen(factor int) int {
	if b.seen[factor][design.Unused] {
		return len(b.seen[factor]) - 1
	}
	return len(b.seen[factor])
}

// axis returns the distinct combinations of some dimensions, in design order,
// and the place of each sum among them.
func (b *Builder) axis(sums []*sum, names []string) (levels [][]string, places []int) {
	factors := b.design.FactorNames()
	estimands, methods := map[string]int{}, map[string]int{}
	for i, m := range b.design.Methods {
		methods[m.Name] = i
	}
	ranks, texts := make([][]int, len(sums)), make([][]string, len(sums))
	for i, s := range sums {
		if _, met := estimands[s.Estimand]; !met {
			estimands[s.Estimand] = len(estimands)
		}
		for _, name := range names {
			rank, text := s.Rank, s.Label
			switch f, g := slices.Index(factors, name), slices.Index(b.design.Subgroups, name); {
			case name == "method":
				rank, text = methods[s.Method], s.Method
			case name == "estimand":
				rank, text = estimands[s.Estimand], s.Estimand
			case g >= 0 && (s.Subgroup == nil || s.Subgroup[g] == ""):
				rank, text = math.MaxInt, "all"
			case g >= 0:
				rank, text = s.SubgroupRank[g], s.Subgroup[g]
			case f >= 0 && s.Levels[f] == design.Unused:
				rank, text = design.Unused, ""
			case f >= 0:
				rank, text = s.Levels[f], b.design.Factors[f].Levels[s.Levels[f]].Name
			}
			ranks[i], texts[i] = append(ranks[i], rank), append(texts[i], text)
		}
	}
	distinct := slices.CompactFunc(slices.SortedFunc(slices.Values(ranks), slices.Compare), slices.Equal)
	levels, places = make([][]string, len(distinct)), make([]int, len(sums))
	for i := range sums {
		places[i], _ = slices.BinarySearchFunc(distinct, ranks[i], slices.Compare)
		levels[places[i]] = texts[i]
	}
	return levels, places
}

func (b *Builder) heading(names, levels []string) string {
	var parts []string
	for i, level := range levels {
		if level != "" && slices.Contains(append(b.design.FactorNames(), b.design.Subgroups...), names[i]) {
			parts = append(parts, names[i]+"="+level)
		} else if level != "" {
			parts = append(parts, level)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), b.spec.Measure)
}

// annotate adds the published values and the notes.
func (b *Builder) annotate(t *Table) {
	var averaged []string
	for i, f := range b.design.Factors {
		if n := b.levelsSeen(i); f.Generates && !slices.Contains(b.shown, i) && n > 1 {
			averaged = append(averaged, fmt.Sprintf("%s (%d levels)", f.Name, n))
		}
	}
	if averaged != nil {
		t.Notes = append(t.Notes, "Means over "+suggest.List(averaged, "and")+".")
		fewest, most := math.MaxInt, 0
		for _, c := range slices.Concat(t.Cells...) {
			if c.Conditions > 0 {
				fewest, most = min(fewest, c.Conditions), max(most, c.Conditions)
			}
		}
		if fewest < most {
			t.Counts, t.Notes = true, append(t.Notes, fmt.Sprintf("NOT ALL ARE MEANS OF THE SAME CONDITIONS: some have %d, and others %d. Before comparing them, show those factors or narrow them with a filter.", fewest, most))
		}
	}
	if b.spec.Where != "" {
		t.Notes = append(t.Notes, "Where "+b.spec.Where+".")
	}
	if b.spec.Note != "" {
		t.Notes = append(t.Notes, b.spec.Note)
	}
	published := b.spec.Published
	if published == nil {
		return
	}
	n := len(b.spec.Rows)
	for _, row := range published.Rows {
		i := slices.IndexFunc(t.Rows, func(levels []string) bool { return slices.Equal(levels[:n], row[:n]) })
		for k, heading := range published.Columns {
			if j := slices.Index(t.Columns, heading); i >= 0 && j >= 0 && row[n+k] != "NA" {
				t.Cells[i][j].Published, t.Source = row[n+k], published.Source
			}
		}
	}
}

// DefaultRows returns the factors that a table shows unless it is told: those
// of the generator, in order, that fit in a screen's rows, and the subgroups.
func DefaultRows(d *design.Design) (names []string) {
	rows := 1
	for _, f := range d.Factors {
		if f.Generates && rows*len(f.Levels) <= 60 {
			rows, names = rows*len(f.Levels), append(names, f.Name)
		}
	}
	return append(names, d.Subgroups...)
}
