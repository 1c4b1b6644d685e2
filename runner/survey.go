package runner

import (
	"maps"
	"slices"
	"strings"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/results"
)

// findings is what binding some of a study's conditions shows.
type findings struct {
	mistakes       design.Mistakes
	estimands      map[int][]data.Estimand // by variant
	versions       map[string]int
	commands       []string
	units, vectors float64
	largest        footprint
}

// examine binds one condition, and fills in its keys.
func (f *findings) examine(l *lab, c int) {
	s, d := l.Study, l.Design
	if f.versions == nil {
		f.versions, f.estimands = map[string]int{}, map[int][]data.Estimand{}
	}
	condition := s.Conditions.At(c)
	var variants []int
	for v, variant := range s.Variants {
		excluded, err := d.Excludes(condition.With(variant.Levels), d.Methods[variant.Method].Name)
		if f.mistakes.Merge(design.AsMistakes(err)); !excluded {
			variants = append(variants, v)
		}
	}
	if len(variants) == 0 {
		return
	}
	f.mistakes.Merge(l.bind(c, variants))
	f.note("generate", l.resolved.Versions, l.resolved.Commands)

	dataSet := hash(d.Draws(condition), l.resolved.Identity.String())
	for _, m := range l.methods {
		s.KeysOf(c)[m.variant] = results.Key(max(1, combine(dataSet, m.identity)))
		f.note("analyse", m.Versions, m.Commands)
		if m.Method == nil {
			continue
		}
		for _, e := range m.Estimands() {
			declared := data.Estimand{Name: e.Name, Parts: e.Parts}
			if e.Truth != nil || slices.Contains(l.schema.Truths, e.Name) {
				declared.Parts |= data.HasTruth
			}
			f.estimands[m.variant] = declare(f.estimands[m.variant], declared)
		}
	}
	if schema := l.schema; schema != nil {
		f.units, f.vectors = f.units+float64(schema.Rows), f.vectors+float64(schema.Rows)*float64(schema.Occasions)
		if size := measureFootprint(c, schema, len(variants)); size.bytes > f.largest.bytes {
			f.largest = size
		}
	}
}

func (f *findings) note(stage string, versions []design.Version, commands []design.Command) {
	for _, v := range versions {
		if f.versions[stage+"/"+v.Kind] != v.Number {
			f.versions[stage+"/"+v.Kind] = v.Number
		}
	}
	for _, c := range commands {
		f.commands = addCommand(f.commands, strings.Join(c.Args, " "))
	}
}

func addCommand(commands []string, line string) []string {
	if len(commands) < 20 && !slices.Contains(commands, line) {
		return append(commands, line)
	}
	return commands
}

func declare(estimands []data.Estimand, e data.Estimand) []data.Estimand {
	i := slices.IndexFunc(estimands, func(known data.Estimand) bool { return known.Name == e.Name })
	if i < 0 {
		return append(estimands, e)
	}
	estimands[i].Parts |= e.Parts
	return estimands
}

// report adds the findings to the study's.
func (f *findings) report(s *Study, mistakes *design.Mistakes) {
	mistakes.Merge(f.mistakes)
	maps.Copy(s.Versions, f.versions)
	for _, line := range f.commands {
		s.Commands = addCommand(s.Commands, line)
	}
	for v, estimands := range f.estimands {
		for _, e := range estimands {
			s.Variants[v].Estimands = declare(s.Variants[v].Estimands, e)
		}
	}
	s.Units, s.Vectors = s.Units+f.units, s.Vectors+f.vectors
	if f.largest.bytes > s.largest.bytes {
		s.largest = f.largest
	}
}
