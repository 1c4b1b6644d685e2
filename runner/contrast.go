package runner

import (
	"fmt"
	"slices"

	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/results"
)

// references returns the variant that each variant is contrasted with, or -1.
// versus is a label, or a method whose levels are matched with the others'.
func (s *Study) references(versus string) ([]int, error) {
	if versus == "" {
		return nil, nil
	}
	var named []int
	var labels []string
	for v, variant := range s.Variants {
		if labels = append(labels, variant.Label); variant.Label == versus || s.Design.Methods[variant.Method].Name == versus {
			named = append(named, v)
		}
	}
	if named == nil {
		return nil, design.Unknown("method or label", versus, labels)
	}
	references, any := slices.Repeat([]int{-1}, len(s.Variants)), false
	for v, variant := range s.Variants {
		for _, r := range named {
			matches := len(named) == 1 || slices.Equal(variant.Levels.With(s.Variants[r].Levels), variant.Levels)
			if matches && !slices.Contains(named, v) {
				references[v], any = r, true
			}
		}
	}
	if !any {
		return nil, fmt.Errorf("no other method has the levels of %s; name one of its labels, such as %q", versus, labels[named[0]])
	}
	return references, nil
}

// contrasts passes on each entry of a condition minus its reference's.
func contrasts(entries []results.Entry, references []int, each func(*results.Entry)) {
	for i := range entries {
		e := &entries[i]
		for j := range entries {
			other := &entries[j]
			if other.Variant == references[e.Variant] && other.Measure == e.Measure && other.Estimand == e.Estimand && slices.Equal(other.Subgroup, e.Subgroup) {
				contrast := e.Minus(other)
				each(&contrast)
			}
		}
	}
}
