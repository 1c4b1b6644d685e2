package runner

import (
	"context"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/generate"
	"github.com/deltasim/deltasim/results/folder"
)

// MaxDataBytes is the size of the largest data file.
const MaxDataBytes = 2 << 30

// Analyse applies a design's methods to a real file, in float64 throughout.
// Every factor that a method uses gives it a variant; where, if not empty,
// selects among them.
func Analyse(ctx context.Context, source design.Source, registry Registry, file, where string, allowCommands bool) (*Analysis, error) {
	d, err := design.Parse(source)
	if d == nil {
		return nil, err
	}
	mistakes := design.AsMistakes(err)
	d.Generate = nil
	for _, f := range d.Factors {
		f.Generates = false
	}
	var layout generate.Layout
	mistakes.Merge(design.AsMistakes(d.Data.Decode(&layout)))
	s := newStudy(d, registry, &mistakes)
	if s != nil {
		s.survey(&mistakes)
	}
	if len(mistakes) > 0 {
		return nil, mistakes.Err()
	}
	w := &work{Study: s, replications: 1}
	if where != "" {
		filter, err := d.Filter("--where", where)
		if err != nil {
			return nil, err
		}
		if w.selected, err = s.Select(filter); err != nil {
			return nil, err
		}
	}
	if err := s.Permit(allowCommands); err != nil {
		return nil, err
	}

	var real realData
	content, err := design.ReadFile(file, MaxDataBytes)
	if err == nil {
		real.set, real.schema, err = layout.Read(file, content)
	}
	if err != nil {
		return nil, folder.Refusal(err.Error())
	}
	l := s.newLab(&data.Worker{Context: ctx})
	l.exact, l.detailed = true, true
	l.bind(0, w.tasks(0)[0].variants) // survey has seen it succeed
	l.generator = real
	if err := l.bindMethods(real.schema).Err(); err != nil {
		return nil, err
	}
	return l.analysis(1)
}

// realData is a generator of one data set, with no truth.
type realData struct {
	set    *data.Set
	schema *data.Schema
}

func (r realData) Schema() *data.Schema { return r.schema }

func (r realData) Generate(_ data.Streams, set *data.Set, _ *data.Truth) error {
	*set = *r.set
	return nil
}
