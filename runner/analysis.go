package runner

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/generate"
	"github.com/deltasim/deltasim/results"
	"github.com/deltasim/deltasim/results/table"
)

// An Analysis is one data set, and what each method made of it.
type Analysis struct {
	Design    *design.Design
	Condition design.Condition
	Set       *data.Set
	Schema    *data.Schema // nil if the data set couldn't be generated
	Truth     data.Truth
	Methods   []MethodResult
	Reading   *generate.Reading // of a real file; nil in a replay

	// Samples are the separate samples that the methods of a replay drew, by
	// the size that they asked for: 0 for all that a file held out.
	Samples map[int]*data.Set
}

// A MethodResult is one method variant's results, or its failure.
type MethodResult struct {
	results.Variant
	data.Result
	Err error
}

// analysis runs one replication in a bound lab, and keeps every result.
func (l *lab) analysis(replication int) (*Analysis, error) {
	a := &Analysis{Design: l.Design, Condition: l.condition}
	if l.schema != nil && l.schema.Samples && !l.exact {
		a.Samples = map[int]*data.Set{}
		l.generator = sampleKeeper{l.generator, a.Samples}
	}
	l.replicate(results.Range{First: replication, Last: replication}, func(o outcome) {
		if o.err != nil {
			o.Reset()
		}
		a.Methods = append(a.Methods, MethodResult{l.Variants[l.methods[o.method].variant], *o.Result, o.err})
		*o.Result = data.Result{}
	})
	if slot := l.slots[0]; slot.err == nil {
		a.Set, a.Schema, a.Truth = &slot.set, l.schema, slot.truth
	}
	return a, errors.Join(l.worker.Close(), context.Cause(l.worker.Context))
}

// A sampleKeeper is a generator that keeps a copy of each separate sample.
type sampleKeeper struct {
	generate.Generator
	samples map[int]*data.Set
}

func (k sampleKeeper) Generate(streams data.Streams, set *data.Set, truth *data.Truth) error {
	err := k.Generator.Generate(streams, set, truth)
	draw := set.Sample
	set.Sample = func(streams data.Streams, rows int, into *data.Set) error {
		if kept := new(data.Set); k.samples[rows] == nil && draw(streams, rows, kept) == nil {
			k.samples[rows] = kept
		}
		return draw(streams, rows, into)
	}
	return err
}

// Table returns every method's results for each unit.
func (a *Analysis) Table() data.Table {
	var parts []data.Table
	for _, m := range a.Methods {
		for _, e := range m.Estimates {
			parts = append(parts, a.Units(&m, e))
		}
	}
	return data.Stack(parts...)
}

// Exhibits returns the methods' exhibits, each under the name METHOD-NAME. The
// variants of a method share a table, which then starts with their labels.
func (a *Analysis) Exhibits() (exhibits []data.Exhibit) {
	for i, method := range a.Design.Methods {
		var names []string
		parts := map[string][]data.Table{}
		for _, m := range a.Methods {
			if m.Method != i {
				continue
			}
			for _, e := range m.Exhibits {
				if parts[e.Name] == nil {
					names = append(names, e.Name)
				}
				if m.Label != method.Name && e.Column("label") == nil && e.Rows() > 0 {
					e.Table = append(data.Table{data.Word("label", m.Label)}, e.Table...)
				}
				parts[e.Name] = append(parts[e.Name], e.Table)
			}
		}
		for _, name := range names {
			exhibits = append(exhibits, data.Exhibit{Name: method.Name + "-" + name, Table: data.Stack(parts[name]...)})
		}
	}
	return exhibits
}

// UnitColumns are the first columns of Units.
var UnitColumns = []string{"method", "estimand", "id", "estimate", "se", "statistic", "decision"}

// Units returns one method's results for an estimand: the UnitColumns, then the
// factors and the rest. A column of length 1 holds for every unit.
func (a *Analysis) Units(m *MethodResult, e *data.Estimates) data.Table {
	numbers := func(name string, values []float64) data.Column {
		if len(values) == 0 {
			values = []float64{math.NaN()}
		}
		return data.Column{Name: name, Values: values}
	}
	statistic, decision := e.Statistic, data.Word("decision", "")
	if len(e.Decision) > 0 {
		decision = decisions("decision", e)
	}
	if len(statistic) == 0 && len(e.Decision) > 0 && e.Parts.Has(data.HasEstimate|data.HasSE|data.HasDirection) {
		statistic = floats.DivTo(make([]float64, e.Units), e.Estimate, e.SE)
	}
	t := data.Table{
		data.Word("method", a.Design.Methods[m.Method].Name), data.Word("estimand", e.Name), a.ids(e),
		numbers("estimate", e.Estimate), numbers("se", e.SE), numbers("statistic", statistic), decision,
	}
	levels := a.Condition.With(m.Levels)
	for i, f := range a.Design.Factors {
		used := f.Generates || slices.ContainsFunc(a.Design.Methods, func(b *design.Block) bool { return b.Uses(f) })
		if used && t.Column(f.Name) == nil {
			t = append(t, table.Level(f, levels[i]))
		}
	}
	rest := data.Table{data.Word("label", m.Label)}
	if truth := a.trueValues(e); truth != nil {
		rest = append(rest, numbers("truth", truth))
	}
	if e.Parts.Has(data.HasInterval) {
		lower, upper := make([]float64, e.Units), make([]float64, e.Units)
		for i := range e.Units {
			lower[i], upper[i] = e.Interval(i)
		}
		rest = append(rest, numbers("ci_lower", lower), numbers("ci_upper", upper))
	}
	for _, c := range append(rest, e.Details...) {
		for t.Column(c.Name) != nil { // a factor may have the same name
			c.Name += "_"
		}
		t = append(t, c)
	}
	return t
}

func (a *Analysis) trueValues(e *data.Estimates) []float64 {
	if len(a.Truth) == 0 {
		return nil
	}
	return e.TrueValues(a.Truth)
}

// ids names the units: not at all if the only one is the whole data set.
func (a *Analysis) ids(e *data.Estimates) data.Column {
	switch id := a.Set.Column("id"); {
	case e.IDs != nil:
		return data.Words("id", e.IDs)
	case e.OtherUnits && e.Units > 1:
	case len(a.Set.IDs) == e.Units:
		return data.Words("id", a.Set.IDs)
	case id != nil && len(id.Values) == e.Units:
		return *id
	case e.Units == 1 && a.Schema.Rows > 1:
		return data.Word("id", "")
	}
	ids := make([]string, e.Units)
	for i := range ids {
		ids[i] = strconv.Itoa(i + 1)
	}
	return data.Words("id", ids)
}
