package results

import (
	"iter"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
)

// A Plan lays out a study's results: every variant of every method, in every
// generated condition.
type Plan struct {
	Design     *design.Design
	Conditions design.Crossing // of the factors that the generator uses
	Variants   []Variant
	Measures   []Measure

	// Keys has an entry for each condition and variant, with the variant
	// changing fastest. It is 0 where the design excludes the pair.
	Keys []Key

	// Versions holds the version of each kind that the design uses.
	Versions map[string]int
}

// A Variant is a method with a level for each analysis-only factor that it uses.
type Variant struct {
	Method int // its place in the design
	Label  string
	Levels design.Condition

	// Estimands holds what the method declares, with HasTruth filled in. It
	// is empty for a method that can't say in advance.
	Estimands []data.Estimand
}

// KeysOf returns the key of each variant in a condition.
func (p *Plan) KeysOf(condition int) []Key {
	n := len(p.Variants)
	return p.Keys[condition*n : (condition+1)*n]
}

// A Source holds stored records.
type Source interface {
	// Records yields a key's records in replication order, without overlap.
	// A record lasts until the next.
	Records(Key) iter.Seq[*Record]
}
