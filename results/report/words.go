package report

import (
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/internal/suggest"
)

// A Kind is what a generator or a method says of itself.
type Kind struct {
	Name, Doc string
	Settings  func() any
}

// Kinds returns the descriptions of some kinds.
func Kinds[S any](kinds []design.Kind[S]) (described []Kind) {
	for _, k := range kinds {
		described = append(described, Kind{k.Name, k.Doc, func() any { return k.New() }})
	}
	return described
}

// words is a design in words.
type words struct {
	Conditions int // that are generated
	Factors    []factor
	Common     string // the factors whose levels share their draws
	Generator  block
	Analyses   []block
	Estimands  []estimand
}

type factor struct {
	Name, Levels string
	Generates    bool
	Bundles      []setting
}

type block struct {
	Name, Kind, Doc string
	Settings        []setting
	Defaults        string
}

type setting struct{ Key, Value, Doc string }

type estimand struct{ Name, Methods, Parts, Truth string }

func grouped(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func (c *Content) describe() (w words) {
	d := c.Plan.Design
	for condition := range c.Plan.Conditions.Len() {
		if slices.Max(c.Plan.KeysOf(condition)) != 0 {
			w.Conditions++
		}
	}
	var common []string
	for _, f := range d.Factors {
		if w.Factors = append(w.Factors, describeFactor(f)); f.Common {
			common = append(common, f.Name)
		}
	}
	if common != nil {
		w.Common = suggest.List(common, "and")
	}
	w.Generator = describeBlock(d.Generate, c.Generators)
	for _, m := range d.Methods {
		w.Analyses = append(w.Analyses, describeBlock(m, c.Methods))
	}
	w.Estimands = c.estimands()
	return w
}

func describeFactor(f *design.Factor) factor {
	described, names := factor{Name: f.Name, Generates: f.Generates}, f.Names()
	if described.Levels = strings.Join(names, ", "); f.Numeric && len(names) > 12 {
		described.Levels = strings.Join(names[:3], ", ") + ", …, " + names[len(names)-1] + " (" + grouped(len(names)) + " levels)"
	}
	for _, level := range f.Levels {
		var parts []string
		for _, s := range level.Written() {
			parts = append(parts, s.Name+": "+s.Value)
		}
		if parts != nil {
			described.Bundles = append(described.Bundles, setting{Key: level.Name, Value: strings.Join(parts, "; ")})
		}
	}
	return described
}

func describeBlock(b *design.Block, kinds []Kind) block {
	described, written := block{Name: b.Name}, b.Written()
	var fields []*design.Field
	for _, s := range written {
		if s.Name != "kind" {
			continue
		}
		described.Kind = s.Value // which may be a factor
		if k := slices.IndexFunc(kinds, func(k Kind) bool { return strings.EqualFold(k.Name, s.Value) }); k >= 0 {
			described.Doc, fields = kinds[k].Doc, design.Fields(reflect.TypeOf(kinds[k].Settings()).Elem())
		}
	}
	docs := map[string]string{}
	var defaults []string
	for _, f := range fields {
		if docs[f.Key] = f.Doc; f.Default != "" && !slices.ContainsFunc(written, func(s design.Entry[string]) bool { return s.Name == f.Key }) {
			defaults = append(defaults, f.Key+": "+strings.Replace(f.Default, "=", "as ", 1))
		}
	}
	for _, s := range written {
		if s.Name != "kind" {
			described.Settings = append(described.Settings, setting{s.Name, s.Value, docs[s.Name]})
		}
	}
	described.Defaults = strings.Join(defaults, "; ")
	return described
}

// estimands returns a row for each estimand and each way in which methods give it.
func (c *Content) estimands() (all []estimand) {
	var methods [][]string
	for _, v := range c.Plan.Variants {
		for _, e := range v.Estimands {
			var parts []string
			for i, part := range []data.Parts{data.HasEstimate, data.HasSE, data.HasInterval, data.HasDecision} {
				if e.Parts.Has(part) {
					parts = append(parts, []string{"estimate", "standard error", "interval", "decision"}[i])
				}
			}
			row := estimand{Name: e.Name, Parts: strings.Join(parts, ", "), Truth: "known"}
			if !e.Parts.Has(data.HasTruth) {
				row.Truth = "unknown"
			} else if e.Parts.Has(data.HasEstimate) && !e.Parts.Has(data.OnScale) {
				row.Truth = "known, on another scale than the estimate"
			}
			at, name := slices.Index(all, row), c.Plan.Design.Methods[v.Method].Name
			if at < 0 {
				at, all, methods = len(all), append(all, row), append(methods, nil)
			}
			if !slices.Contains(methods[at], name) {
				methods[at] = append(methods[at], name)
			}
		}
	}
	for i := range all {
		all[i].Methods = strings.Join(methods[i], ", ")
	}
	return all
}
