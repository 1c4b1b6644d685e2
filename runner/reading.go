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

	study *Study
}

// Read opens a run folder. It neither locks nor changes it.
func Read(dir string, registry Registry) (*Reading, error) {
	m, err := folder.ReadManifest(dir)
	if err != nil && folder.Shards(dir) != nil {
		return nil, folder.Refusal(fmt.Sprintf("%s holds shards that are not merged yet; to see what they have so far: deltasim merge %[1]s --out %[1]s --partial", dir))
	} else if err != nil {
		return nil, err
	}
	source, err := design.Open(filepath.Join(dir, folder.DesignFile))
	if err != nil {
		return nil, folder.Refusal(err.Error())
	}
	d, err := design.Parse(source)
	return &Reading{Dir: dir, Design: d, Manifest: m, Registry: registry}, err
}

// Study returns the folder's design, checked in every condition. Results from
// an earlier version of a kind can't be extended, but can be read.
func (r *Reading) Study() (s *Study, err error) {
	if r.study == nil {
		r.study, err = LoadFolder(r.Dir, r.Registry.at(r.KindVersions))
	}
	return r.study, err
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

// measure returns a table with its measure spelt as the registry does.
func (r *Reading) measure(spec design.Table) (design.Table, results.Measure) {
	m, err := r.Registry.Measure(spec.Measure)
	if err == nil {
		spec.Measure = m.Name
	}
	return spec, m
}

// Effects returns the share of a measure's variance that each factor, and each
// interaction of up to order of them, explains.
func (r *Reading) Effects(ctx context.Context, spec design.Table, order int) (data.Table, error) {
	spec, _ = r.measure(spec)
	if err := r.Design.Prepare(&spec); err != nil {
		return nil, err
	}
	effects := table.NewEffects(r.Design, spec)
	if err := r.Entries(ctx, []design.Table{spec}, false, effects.Add); err != nil {
		return nil, err
	}
	return effects.Table(order)
}

// Tables builds tables in one pass over the results.
func (r *Reading) Tables(ctx context.Context, specs ...*design.Table) ([]*table.Table, error) {
	var builders []*table.Builder
	var wanted []design.Table
	var bests []results.Best
	var nominal *Study // knows the nominal levels, if a table needs them
	shares := false
	for _, spec := range specs {
		spec, m := r.measure(*spec)
		b := table.New(r.Design, spec, m.Needs.Has(data.HasNull))
		builders, wanted, shares = append(builders, b), append(wanted, spec), shares || b.SharesDraws()
		if spec.Versus != "" {
			m.Best = results.Neither
		} else if m.Best == results.Alpha || m.Best == results.Confidence {
			nominal, _ = r.Study() // a summary can be read without the kinds that made it
		}
		bests = append(bests, m.Best)
	}
	if err := r.Entries(ctx, wanted, shares, func(e *table.Entry) {
		if nominal != nil {
			e.Alpha = nominal.Alphas[nominal.place(e)]
		}
		for _, b := range builders {
			b.Add(e)
		}
	}); err != nil {
		return nil, err
	}
	var tables []*table.Table
	for i, b := range builders {
		t, err := b.Table()
		if err != nil {
			return nil, err
		}
		if t.Best = bests[i]; r.Incomplete != "" {
			t.Counts, t.Notes = true, append(t.Notes, r.Incomplete)
		}
		tables = append(tables, t)
	}
	return tables, nil
}

// Entries passes the entries that some tables need, at least, to each. It reads
// the stored summary where that will do, and otherwise computes them from the
// stored replications.
func (r *Reading) Entries(ctx context.Context, specs []design.Table, shares bool, each func(*table.Entry)) error {
	stored := r.Measures()
	if r.Complete && !shares && !folder.HasLog(r.Dir) && r.Intact(r.Dir, folder.SummaryFile) && r.Intact(r.Dir, folder.DesignFile) &&
		!slices.ContainsFunc(specs, func(t design.Table) bool { return t.Versus != "" || !slices.Contains(stored, t.Measure) }) {
		return r.scan(ctx, each)
	}
	return r.compute(ctx, specs, each)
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
			e.Subgroup, e.SubgroupRank = nil, e.SubgroupRank[:0]
			for i, name := range r.Design.Subgroups {
				c := t.Column(name)
				if e.SubgroupRank = append(e.SubgroupRank, int(c.Values[row])); c.Cell(row) != "" {
					e.Subgroup = append(e.Subgroup, make([]string, len(r.Design.Subgroups)-len(e.Subgroup))...)
					e.Subgroup[i] = c.Cell(row)
				}
			}
			each(&e)
		}
		return ctx.Err()
	})
}

func (r *Reading) compute(ctx context.Context, specs []design.Table, each func(*table.Entry)) error {
	study, err := r.Study()
	if err != nil {
		return err
	}
	s := *study
	s.Measures = nil
	references := map[string][]int{}
	for _, spec := range specs {
		m, err := r.Registry.Measure(spec.Measure)
		if err == nil {
			references[spec.Versus], err = s.references(spec.Versus)
		}
		if err != nil {
			return folder.Refusal(err.Error())
		}
		if !slices.ContainsFunc(s.Measures, func(known results.Measure) bool { return known.Name == m.Name }) {
			s.Measures = append(s.Measures, m)
		}
	}
	view, err := folder.Read(ctx, &s.Plan, r.Dir)
	if err != nil {
		return s.explain(err, Options{})
	}
	defer view.Close()
	owed, total, err := s.Goals(r.Size).Owed(view, false)
	if owed > 0 {
		r.Incomplete = fmt.Sprintf("INCOMPLETE: the folder holds %d of the study's %d results (%.1f%%).", total-owed, total, math.Floor(1000*float64(total-owed)/float64(total))/10)
	}
	levels := view.SubgroupLevels(&s.Plan)
	pass := func(e *results.Entry, versus string) {
		v := &s.Variants[e.Variant]
		entry := table.Entry{
			Levels: s.Conditions.At(e.Condition).With(v.Levels), Method: s.Design.Methods[v.Method].Name, Label: v.Label, Rank: e.Variant,
			Estimand: e.Estimand, Subgroup: e.Subgroup, Measure: s.Measures[e.Measure].Name, Versus: versus, Value: e.Value, MCSE: e.MCSE,
			Replications: e.Replications, Failed: e.Failed, Shares: e.Cell.Shares(e.Statistic),
		}
		for i, level := range e.Subgroup {
			entry.SubgroupRank = append(entry.SubgroupRank, slices.Index(levels[i], level))
		}
		each(&entry)
	}
	summariser := results.Summariser{Plan: &s.Plan, Source: view}
	var entries []results.Entry
	for c := 0; c < s.Conditions.Len() && err == nil; c++ {
		if entries = entries[:0]; !s.wanted(specs, c) {
			continue
		}
		err = cmp.Or(ctx.Err(), summariser.Summarise(c, func(e *results.Entry) {
			entries = append(entries, *e)
			pass(e, "")
		}))
		for versus, references := range references {
			if versus != "" {
				contrasts(entries, references, func(e *results.Entry) { pass(e, versus) })
			}
		}
	}
	return cmp.Or(err, view.Err())
}

// wanted reports whether any of the tables may include a condition.
func (s *Study) wanted(specs []design.Table, condition int) bool {
	return slices.ContainsFunc(specs, func(t design.Table) bool {
		return slices.ContainsFunc(s.Design.Methods, func(m *design.Block) bool {
			keeps, err := t.Filter().Keeps(s.Conditions.At(condition), m.Name)
			return keeps || err != nil
		})
	})
}
