package irt

// A Model is the form of an item's category probabilities. With F the
// logistic function, and no factor 1.7:
//
//	1pl, 2pl, 3pl:   P(X = 1) = c + (1 − c) F(a (θ − b₁))
//	graded:          P(X ≥ k) = F(a (θ − bₖ))
//	gpcm, pcm, rsm:  P(X = k) ∝ exp(Σ_{m ≤ k} a (θ − bₘ))
type Model string

// The item models, under the names that banks and designs use.
const (
	OnePL   Model = "1pl"
	TwoPL   Model = "2pl"
	ThreePL Model = "3pl"
	Graded  Model = "graded"
	GPCM    Model = "gpcm"
	PCM     Model = "pcm"
	RSM     Model = "rsm"
)

// Missing is the response of a person who didn't answer.
const Missing = 255

// An Item is one question, whose categories count from 0 to len(Thresholds).
type Item struct {
	Name       string
	Model      Model
	Slope      float64   // a
	Thresholds []float64 // b₁, b₂, …
	Guessing   float64   // c, for 3pl only
}

// Categories returns the number of possible answers.
func (it *Item) Categories() int { return len(it.Thresholds) + 1 }

// A Bank is the items of a test.
type Bank []Item

// Responses holds a column of answers for each item: r[item][person].
type Responses [][]uint8
