package bankfile

import (
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/estimators/irt"
)

// Load returns the bank in a file that a design names, which it reads once for
// all conditions and workers. They must not change it.
func Load(f *design.File, model string) (irt.Bank, error) {
	return design.Parsed(f, irt.Model(model), func() (irt.Bank, error) { return Read(f.Name, f.Content, irt.Model(model)) })
}
