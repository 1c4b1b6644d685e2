package runner

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/results"
	"github.com/deltasim/deltasim/results/folder"
	"github.com/deltasim/deltasim/results/table"
)

// A Reading is a run folder, finished or not, opened to be read.
type Reading struct {
	Dir    string
	Design *design.Design
	*folder.Manifest
	Registry Registry

	// Incomplete says how much is missing, once Entries has run.
	Incomplete string
}

// Read opens a run folder. It neither locks nor changes it.
func Read(dir string, registry Registry) (*Reading, error) {
	m, err := folder.ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	source, err := design.Open(filepath.Join(dir, folder.DesignFile))
	if err != nil {
		return nil, folder.Refusal(err.Error())
	}
	d, err := design.Parse(source)
	return &Reading{Dir: dir, Design: d, Manifest: m, Registry: registry}, err
}

// Measures returns the names of the measures in the folder's summary.
func (r *Reading) Measures() (names []string) {
	for _, m := range r.Design.Summarise {
		if known, err := r.Registry.Measure(m.Name); err == nil {
			m.Name = known.Name
		}
		names = append(names, m.Name)
	}
	if names == nil {
		for _, m := range r.Registry.Measures {
			names = append(names, m.Name)
		}
	}
	return names
}

// Tables builds tables in one pass over the results.
func (r *Reading) Tables(ctx context.Context, specs ...*design.Table) ([]*table.Table, error) {
	var builders []*table.Builder
	var measures []string
	shares := false
	for _, spec := range specs {
		spec := *spec
		if m, err := r.Registry.Measure(spec.Measure); err == nil {
			spec.Measure = m.Name
		}
		b := table.New(r.Design, spec)
		builders, measures, shares = append(builders, b), append(measures, spec.Measure), shares || b.SharesDraws()
	}
	if err := r.Entries(ctx, measures, shares, func(e *table.Entry) {
		for _, b := range builders {
			b.Add(e)
		}
	}); err != nil {
		return nil, err
	}
	var tables []*table.Table
	for _, b := range builders {
		t, err := b.Table()
		if err != nil {
			return nil, err
		}
		if r.Incomplete != "" {
			t.Counts, t.Notes = true, append(t.Notes, r.Incomplete)
		}
		tables = append(tables, t)
	}
	return tables, nil
}

// Entries passes the summary's entries for some measures, at least, to each.
// It reads the stored summary where that will do, and otherwise computes them
// from the stored replications.
func (r *Reading) Entries(ctx context.Context, measures []string, shares bool, each func(*table.Entry)) error {
	stored := r.Measures()
	if r.Complete && !shares && !folder.HasLog(r.Dir) && r.Intact(r.Dir, folder.SummaryFile) && r.Intact(r.Dir, folder.DesignFile) &&
		!slices.ContainsFunc(measures, func(m string) bool { return !slices.Contains(stored, m) }) {
		return r.scan(ctx, each)
	}
	return r.compute(ctx, measures, each)
}

func (r *Reading) scan(ctx context.Context, each func(*table.Entry)) error {
	factors := r.Design.Factors
	places := make([]map[float64]int, len(factors))
	for i, f := range factors {
		places[i] = map[float64]int{}
		for j, level := range f.Levels {
			if f.Numeric {
				places[i][level.Number] = j
			} else {
				places[i][float64(j)] = j
			}
		}
	}
	e := table.Entry{Levels: make(design.Condition, len(factors))}
	return folder.ScanSummary(r.Dir, func(t data.Table) error {
		method, label, estimand, measure := t.Column("method"), t.Column("label"), t.Column("estimand"), t.Column("measure")
		value, mcse, replications, failed := t.Column("value"), t.Column("mcse"), t.Column("replications"), t.Column("failed")
		for row := range t.Rows() {
			for i := range factors {
				if e.Levels[i] = design.Unused; !math.IsNaN(t[i].Values[row]) {
					e.Levels[i] = places[i][t[i].Values[row]]
				}
			}
			e.Method, e.Label, e.Estimand, e.Measure = method.Cell(row), label.Cell(row), estimand.Cell(row), measure.Cell(row)
			e.Value, e.MCSE, e.Rank = value.Values[row], mcse.Values[row], int(label.Values[row])
			e.Replications, e.Failed = int(replications.Values[row]), int(failed.Values[row])
			each(&e)
		}
		return ctx.Err()
	})
}

func (r *Reading) compute(ctx context.Context, measures []string, each func(*table.Entry)) error {
	// Results from an earlier version of a kind can't be extended, but can be read.
	s, err := LoadFolder(r.Dir, r.Registry.at(r.KindVersions))
	if err != nil {
		return err
	}
	s.Measures = nil
	for _, name := range slices.Compact(slices.Sorted(slices.Values(measures))) {
		m, err := r.Registry.Measure(name)
		if err != nil {
			return folder.Refusal(err.Error())
		}
		s.Measures = append(s.Measures, m)
	}
	view, err := folder.Read(ctx, &s.Plan, r.Dir)
	if err != nil {
		return s.explain(err)
	}
	defer view.Close()
	if missing, total := view.Missing(&s.Plan, r.Replications, false); missing > 0 {
		r.Incomplete = fmt.Sprintf("INCOMPLETE: the folder holds %d of the study's %d results (%.1f%%).", total-missing, total, math.Floor(1000*float64(total-missing)/float64(total))/10)
	}
	summariser := results.Summariser{Plan: &s.Plan, Source: view}
	for c := 0; c < s.Conditions.Len() && err == nil; c++ {
		err = cmp.Or(ctx.Err(), summariser.Summarise(c, func(e *results.Entry) {
			v := &s.Variants[e.Variant]
			each(&table.Entry{
				Levels: s.Conditions.At(c).With(v.Levels), Method: s.Design.Methods[v.Method].Name, Label: v.Label, Rank: e.Variant,
				Estimand: e.Estimand, Measure: s.Measures[e.Measure].Name, Value: e.Value, MCSE: e.MCSE,
				Replications: e.Replications, Failed: e.Failed, Shares: e.Cell.Shares(e.Statistic),
			})
		}))
	}
	return cmp.Or(err, view.Err())
}
