package analyse

import (
	"github.com/deltasim/deltasim/design/dist"
	"github.com/deltasim/deltasim/estimators/irt"
)

// NewPrior returns the prior of θ that a setting's distribution stands for.
func NewPrior(path string, d dist.Distribution) (irt.Prior, error) { return newPrior(path, d) }
