package runner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deltasim/deltasim/analyse"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/generate"
	"github.com/deltasim/deltasim/results"
)

// A Registry is the generators, methods and measures that designs can name.
type Registry struct {
	Generators []generate.Kind
	Methods    []analyse.Kind
	Measures   []results.Measure
}

// Builtin returns deltasim's own registry. A program may append to it.
func Builtin() Registry {
	return Registry{generate.Kinds(), analyse.Kinds(), results.Measures()}
}

// Measure returns the measure with the given name.
func (r Registry) Measure(name string) (results.Measure, error) {
	var names []string
	for _, m := range r.Measures {
		if strings.EqualFold(m.Name, name) {
			return m, nil
		}
		names = append(names, m.Name)
	}
	return results.Measure{}, design.Unknown("measure", name, names)
}

// at returns the registry with its kinds at the versions in a manifest, which
// gives the keys that the results were stored under.
func (r Registry) at(versions map[string]int) Registry {
	r.Generators, r.Methods = kindsAt(r.Generators, "generate/", versions), kindsAt(r.Methods, "analyse/", versions)
	return r
}

func kindsAt[S any](kinds []design.Kind[S], stage string, versions map[string]int) []design.Kind[S] {
	kinds = slices.Clone(kinds)
	for i, k := range kinds {
		kinds[i].Version = cmp.Or(versions[stage+k.Name], k.Version)
	}
	return kinds
}
