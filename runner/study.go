// Package runner drives a study: it finds which replications are still owed,
// runs them on all cores, and has the run folder written.
package runner

import (
	"slices"
	"strings"

	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/results"
	"github.com/deltasim/deltasim/results/folder"
)

// The most method variants, and the most pairs of one and a generated condition.
const maxVariants, maxKeys = 100_000, 20_000_000

// A Study is a design that has been checked in every condition.
type Study struct {
	results.Plan
	Registry Registry

	// Commands lists the programs that the design would start, up to a few.
	Commands []string

	// Warnings holds what the generator has to say before any data set.
	Warnings []string

	// Units is the number of people, or rows, in one replication of each
	// condition, and Vectors the number of response vectors.
	Units, Vectors float64

	// Exact says that some condition has `persons: exact`, and so no people.
	Exact bool

	largest  footprint         // the condition that takes the most memory
	crossing []design.Crossing // of the factors that each method uses
}

// Load parses a design and checks it in every condition. The error is
// design.Mistakes, with all of them at once.
func Load(source design.Source, registry Registry) (*Study, error) {
	d, err := design.Parse(source)
	if d == nil {
		return nil, err
	}
	return check(d, registry, design.AsMistakes(err))
}

func check(d *design.Design, registry Registry, mistakes design.Mistakes) (*Study, error) {
	mistakes = append(mistakes, d.Runnable()...)
	s := newStudy(d, registry, &mistakes)
	for section, names := range map[string][]string{"factors": d.FactorNames(), "by": d.Subgroups} {
		for _, name := range names {
			if slices.Contains(folder.ResultColumns(), strings.ToLower(name)) {
				mistakes.Addf(d.At(section, name), "%q names a column of the results; choose another name, such as %s_level", name, name)
			}
		}
	}
	if s == nil {
		return nil, mistakes.Err()
	}
	s.survey(&mistakes)
	s.Outline = results.Outline{Conditions: s.Generated(), Commands: s.Commands != nil}
	for _, v := range s.Variants {
		s.Outline.Declare(d.Methods[v.Method].Name, v.Estimands)
	}
	s.chooseMeasures(&mistakes)
	if len(mistakes) > 0 {
		return nil, mistakes.Err()
	}
	if d.Labels != nil {
		s.checkLabels()
	}
	return s, nil
}

// newStudy lays out the conditions and the methods' variants.
func newStudy(d *design.Design, registry Registry, mistakes *design.Mistakes) *Study {
	s := &Study{Registry: registry, Plan: results.Plan{Design: d, Known: registry.Measures, Versions: map[string]int{}}}
	if d.Generate == nil { // these are questions about a simulation
		d.By, d.Subgroups, d.Null, d.Precision = nil, nil, nil, nil
	}
	s.Conditions = d.Cross(func(f *design.Factor) bool { return f.Generates })
	for m, method := range d.Methods {
		s.crossing = append(s.crossing, d.Cross(method.Uses))
		own := d.Cross(func(f *design.Factor) bool { return method.Uses(f) && !f.Generates })
		if pairs := (len(s.Variants) + own.Len()) * s.Conditions.Len(); pairs > maxKeys {
			mistakes.Addf(method.Position, "with %s, the conditions and methods make %d pairs, and a design may have %d", method.Name, pairs, maxKeys)
			return nil
		}
		if n := len(s.Variants) + own.Len(); n > maxVariants {
			mistakes.Addf(method.Position, "with %s, the methods have %d labels, and a design may have %d", method.Name, n, maxVariants)
			return nil
		}
		for i := range own.Len() {
			v := results.Variant{Method: m, Label: method.Name, Levels: own.At(i)}
			if levels := d.Describe(v.Levels); levels != "" {
				v.Label += " (" + levels + ")"
			}
			s.Variants = append(s.Variants, v)
		}
	}
	labels := map[string]bool{}
	for _, v := range s.Variants {
		if labels[v.Label] {
			mistakes.Addf(d.Methods[v.Method].Position, "two methods have the label %q; choose another name", v.Label)
		}
		labels[v.Label] = true
	}
	return s
}

// Pairs returns the number of pairs of a condition and a method variant that
// the design doesn't exclude.
func (s *Study) Pairs() (n int) {
	for _, key := range s.Keys {
		if key != 0 {
			n++
		}
	}
	return n
}

// Generated returns the number of generated conditions that the design doesn't exclude.
func (s *Study) Generated() (n int) {
	for c := range s.Conditions.Len() {
		if slices.Max(s.KeysOf(c)) != 0 {
			n++
		}
	}
	return n
}
