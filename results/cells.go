package results

import (
	"cmp"
	"slices"

	"github.com/deltasim/deltasim/data"
)

// cacheRows is how many rows of a condition stay in memory. Beyond it, each
// pass of a measure reads them from the source again.
const cacheRows = 1 << 16

// A loader gives the cells of one condition at a time.
type loader struct {
	variants []outcomes
	cached   int      // rows in memory
	dropped  []uint64 // a bit for each replication that every method leaves out
}

// outcomes is what one pass over a variant's records shows.
type outcomes struct {
	stored, failed int
	cached         bool
	rows           Record // every series, with its rows if they are cached
	cells          []*Cell
}

// cell returns the cell of a series, or nil.
func (o *outcomes) cell(estimand string, subgroup []string) *Cell {
	for _, c := range o.cells {
		if c.estimand == estimand && slices.Equal(c.subgroup, subgroup) {
			return c
		}
	}
	return nil
}

// load reads the given keys of a condition, up to a replication. With drop, a
// replication in which any of them failed is left out of all.
func (l *loader) load(p *Plan, source Source, condition int, keys []Key, last int, drop bool) {
	l.variants, l.cached, l.dropped = data.Resize(l.variants, len(keys)), 0, l.dropped[:0]
	draws := p.Design.Draws(p.Conditions.At(condition))
	for v, key := range keys {
		o := &l.variants[v]
		l.read(o, source, key, last, drop)
		o.cells = o.cells[:0]
		for _, series := range o.rows.Series {
			c := &Cell{Draws: draws, stored: o.stored, Rows: func(yield func([]Row) bool) {
				if o.cached {
					l.kept(series.Rows, last, yield)
					return
				}
				for record := range source.Records(key) {
					i := slices.IndexFunc(record.Series, func(s Series) bool { return s.Name == series.Name })
					if record.First > last || i >= 0 && !l.kept(record.Series[i].Rows, last, yield) {
						return
					}
				}
			}}
			c.estimand, c.subgroup = SplitSeries(series.Name)
			o.cells = append(o.cells, c)
		}
		if p.Subgroups != nil {
			order := slices.Clone(o.cells)
			first := func(c *Cell) int {
				return slices.IndexFunc(order, func(other *Cell) bool { return other.estimand == c.estimand })
			}
			slices.SortStableFunc(o.cells, func(a, b *Cell) int {
				return cmp.Or(cmp.Compare(first(a), first(b)), p.compareSubgroups(a.subgroup, b.subgroup))
			})
		}
	}
	for _, o := range l.variants {
		for _, c := range o.cells {
			c.count()
		}
	}
}

func (l *loader) read(o *outcomes, source Source, key Key, last int, drop bool) {
	o.stored, o.failed, o.cached = 0, 0, true
	if o.rows.Reset(key, 1); key == 0 {
		return
	}
	for record := range source.Records(key) {
		if record.First > last {
			break
		}
		o.stored += record.Len()
		for _, p := range record.Problems {
			if !p.Failed {
				continue
			}
			if o.failed++; drop {
				l.dropped = append(l.dropped, make([]uint64, max(0, p.Replication/64+1-len(l.dropped)))...)
				l.dropped[p.Replication/64] |= 1 << (p.Replication % 64)
			}
		}
		for _, series := range record.Series {
			rows, size := o.rows.Rows(series.Name), len(series.Rows)
			if size > 0 {
				size *= 1 + len(series.Rows[0].Statistics)/200
			}
			if o.cached = o.cached && l.cached+size <= cacheRows; o.cached {
				*rows = append(*rows, series.Rows...)
				l.cached += size
			}
		}
	}
}

// kept yields the runs of rows, up to a replication, between the dropped ones.
func (l *loader) kept(rows []Row, last int, yield func([]Row) bool) bool {
	for len(rows) > 0 && int(rows[len(rows)-1].Replication) > last {
		rows = rows[:len(rows)-1]
	}
	start := 0
	for i := 0; len(l.dropped) > 0 && i < len(rows); i++ {
		if r := int(rows[i].Replication); r/64 < len(l.dropped) && l.dropped[r/64]>>(r%64)&1 != 0 {
			if !yield(rows[start:i]) {
				return false
			}
			start = i + 1
		}
	}
	return yield(rows[start:])
}

// count adds up the cell's units.
func (c *Cell) count() {
	c.Single = true
	for r := range c.all {
		c.units, c.undefined = c.units+r.Units, c.undefined+r.Undefined
		c.Single = c.Single && r.Units+r.Undefined <= 1
	}
}
