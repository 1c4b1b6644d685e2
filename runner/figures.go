package runner

import (
	"context"
	"slices"

	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/results"
	"github.com/deltasim/deltasim/results/figure"
	"github.com/deltasim/deltasim/results/folder"
	"github.com/deltasim/deltasim/results/table"
)

// A Drawing is a figure's chart, or the reason why there is none.
type Drawing struct {
	Spec *design.Figure
	*figure.Chart
	Err error
}

// Show builds tables and figures together, so that the results are read once,
// or twice if a figure leaves its factors open.
func (r *Reading) Show(ctx context.Context, tables []*design.Table, figures []*design.Figure) ([]*table.Table, []Drawing, error) {
	var plans, open []*figure.Plan
	var wanted []design.Table
	for _, spec := range figures {
		spec := *spec
		t, _ := r.measure(*spec.Table())
		spec.Measure = t.Measure
		p := figure.NewPlan(r.Design, spec)
		if plans = append(plans, p); p.Open() {
			open, wanted = append(open, p), append(wanted, t)
		}
	}
	if open != nil {
		if err := r.Entries(ctx, wanted, false, func(e *table.Entry) {
			for _, p := range open {
				p.See(e)
			}
		}); err != nil {
			return nil, nil, err
		}
	}
	specs := slices.Clone(tables)
	for _, p := range plans {
		specs = append(specs, p.Table())
	}
	built, err := r.Tables(ctx, specs...)
	if err != nil {
		return nil, nil, err
	}
	stored := storedRows{Reading: r, ctx: ctx}
	defer stored.close()
	drawings := make([]Drawing, len(figures))
	for i, p := range plans {
		t, d := built[len(tables)+i], &drawings[i]
		t.Notes = slices.DeleteFunc(t.Notes, func(note string) bool { return note == r.Incomplete })
		d.Spec = figures[i]
		if d.Chart, d.Err = p.Chart(t, stored.rows); d.Err == nil {
			d.Warning = r.Incomplete
		}
	}
	return built[:len(tables)], drawings, ctx.Err()
}

// Estimands returns the names of the study's estimands, or nil unless every method declares its own.
func (r *Reading) Estimands() []string {
	s, err := r.Study()
	if err != nil {
		return nil
	}
	return s.estimands()
}

func (s *Study) estimands() (names []string) {
	if !s.allDeclared() {
		return nil
	}
	for _, v := range s.Variants {
		for _, e := range v.Estimands {
			names = addNew(names, e.Name)
		}
	}
	return names
}

// storedRows reads a folder's replications, if anyone asks for them.
type storedRows struct {
	*Reading
	ctx  context.Context
	view *folder.View
}

func (s *storedRows) rows(e *table.Entry) (rows []results.Row, err error) {
	study, err := s.Study()
	if err == nil && s.view == nil {
		s.view, err = folder.Read(s.ctx, &study.Plan, s.Dir)
	}
	if err != nil {
		return nil, err
	}
	for record := range s.view.Records(study.Keys[study.place(e)]) {
		for _, series := range record.Series {
			if series.Name == results.SeriesName(e.Estimand) {
				rows = append(rows, series.Rows...)
			}
		}
	}
	return rows, s.view.Err()
}

func (s *storedRows) close() {
	if s.view != nil {
		s.view.Close()
	}
}

// place returns where an entry's key and nominal level are in the plan.
func (s *Study) place(e *table.Entry) int {
	return s.Conditions.Index(e.Levels)*len(s.Variants) + e.Rank
}
