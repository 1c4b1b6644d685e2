package results

import (
	"fmt"
	"math"
	"slices"

	"github.com/deltasim/deltasim/data"
)

// An Entry is one row of the summary.
type Entry struct {
	Condition, Variant int
	Estimand           string // empty if the method never named one
	Measure            int    // its place in the plan
	Statistic
	Failed    int     // replications in which the method failed
	Undefined float64 // share of units with no finite estimate

	// Cell holds the rows behind the entry, until the next condition.
	Cell *Cell
}

// A Summariser computes a plan's measures. It holds scratch memory for one goroutine.
type Summariser struct {
	*Plan
	Source

	variants []outcomes
	cached   int      // rows in memory
	dropped  []uint64 // a bit for each replication that every method leaves out
}

// cacheRows is how many rows of a condition stay in memory. Beyond it, each
// pass of a measure reads them from the source again.
const cacheRows = 1 << 16

// outcomes is what one pass over a variant's records shows.
type outcomes struct {
	stored, failed int
	cached         bool
	rows           Record // every estimand, with its rows if they are cached
	cells          []Cell // one for each series
}

// Summarise passes each of a condition's entries to emit, which must not keep it.
func (s *Summariser) Summarise(condition int, emit func(*Entry)) (err error) {
	entry := Entry{Condition: condition}
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("computing %s: %v", s.Measures[entry.Measure].Name, p)
		}
	}()
	s.variants, s.cached, s.dropped = data.Resize(s.variants, len(s.Variants)), 0, s.dropped[:0]
	for v, key := range s.KeysOf(condition) {
		s.load(&s.variants[v], key)
	}
	references := map[string]*Cell{}
	for v := range s.variants {
		o := &s.variants[v]
		entry.Variant, entry.Failed = v, o.failed
		for i, series := range o.rows.Series {
			entry.Estimand, entry.Cell = series.Estimand, &o.cells[i]
			if references[series.Estimand] == nil {
				references[series.Estimand] = entry.Cell
			}
			entry.Cell.Reference = references[series.Estimand]
			s.measure(&entry, emit)
		}
		if len(o.cells) == 0 && o.stored > 0 {
			entry.Estimand, entry.Cell, entry.Undefined = "", nil, math.NaN()
			s.blanks(&entry, emit)
		}
	}
	return nil
}

func (s *Summariser) measure(entry *Entry, emit func(*Entry)) {
	var units, undefined float64
	entry.Cell.Single = true
	for r := range entry.Cell.all {
		units, undefined = units+r.Units, undefined+r.Undefined
		entry.Cell.Single = entry.Cell.Single && r.Units+r.Undefined <= 1
	}
	if entry.Undefined = undefined / (units + undefined); units == 0 {
		s.blanks(entry, emit)
		return
	}
	for entry.Measure = range s.Measures {
		if entry.Statistic = s.Measures[entry.Measure].Compute(entry.Cell); entry.Defined() {
			emit(entry)
		}
	}
}

// blanks emits entries without values for a method that has no usable result
// at all, so that its failures show in the summary.
func (s *Summariser) blanks(entry *Entry, emit func(*Entry)) {
	estimands := slices.DeleteFunc(slices.Clone(s.Variants[entry.Variant].Estimands), func(e data.Estimand) bool {
		return entry.Estimand != "" && e.Name != entry.Estimand
	})
	if len(estimands) == 0 {
		estimands = []data.Estimand{{Name: entry.Estimand, Parts: ^data.Parts(0)}}
	}
	entry.Statistic = Statistic{Value: math.NaN(), MCSE: math.NaN()}
	for _, e := range estimands {
		for entry.Measure = range s.Measures {
			if entry.Estimand = e.Name; e.Parts.Has(s.Measures[entry.Measure].Needs) {
				emit(entry)
			}
		}
	}
}

func (s *Summariser) load(o *outcomes, key Key) {
	o.stored, o.failed, o.cached, o.cells = 0, 0, true, o.cells[:0]
	o.rows.Reset(key, 1)
	if key == 0 {
		return
	}
	for record := range s.Records(key) {
		o.stored += record.Len()
		for _, p := range record.Problems {
			if p.Failed {
				o.failed++
				s.drop(p.Replication)
			}
		}
		for _, series := range record.Series {
			rows := o.rows.Rows(series.Estimand)
			if o.cached = o.cached && s.cached+len(series.Rows) <= cacheRows; o.cached {
				*rows = append(*rows, series.Rows...)
				s.cached += len(series.Rows)
			}
		}
	}
	for _, series := range o.rows.Series {
		o.cells = append(o.cells, Cell{Rows: func(yield func([]Row) bool) {
			if o.cached {
				s.undropped(series.Rows, yield)
				return
			}
			for record := range s.Records(key) {
				i := slices.IndexFunc(record.Series, func(s Series) bool { return s.Estimand == series.Estimand })
				if i >= 0 && !s.undropped(record.Series[i].Rows, yield) {
					return
				}
			}
		}})
	}
}

// drop leaves a replication out for every method, if the design says so.
func (s *Summariser) drop(replication int) {
	if s.Design.OnFailure == "drop-replication" {
		if more := replication/64 + 1 - len(s.dropped); more > 0 {
			s.dropped = append(s.dropped, make([]uint64, more)...)
		}
		s.dropped[replication/64] |= 1 << (replication % 64)
	}
}

// undropped yields the runs of rows between the dropped replications.
func (s *Summariser) undropped(rows []Row, yield func([]Row) bool) bool {
	start := 0
	for i := 0; len(s.dropped) > 0 && i < len(rows); i++ {
		if r := int(rows[i].Replication); r/64 < len(s.dropped) && s.dropped[r/64]>>(r%64)&1 != 0 {
			if !yield(rows[start:i]) {
				return false
			}
			start = i + 1
		}
	}
	return yield(rows[start:])
}
