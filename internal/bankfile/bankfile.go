// Package bankfile reads and writes item banks: our own table,
// item,model,a,b1,b2,…,c, and the coefficients that mirt exports.
package bankfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/sheet"
	"github.com/deltasim/deltasim/internal/suggest"
)

var models = []string{
	string(irt.OnePL), string(irt.TwoPL), string(irt.ThreePL),
	string(irt.Graded), string(irt.GPCM), string(irt.PCM), string(irt.RSM),
}

const (
	maxItems    = 10_000
	maxMistakes = 10 // the most rows that one error reports
)

// Load returns the bank in a file that a design names, which it reads once for
// all conditions and workers. They must not change it.
func Load(f *design.File, model string) (irt.Bank, error) {
	return design.Parsed(f, irt.Model(model), func() (irt.Bank, error) { return Read(f.Name, f.Content, irt.Model(model)) })
}

// Read reads a bank from the content of the named file, in any format that
// package sheet reads. The model is "" unless the user gave one: it settles
// what the file leaves open, and must agree with what the file says.
func Read(name string, content []byte, model irt.Model) (irt.Bank, error) {
	if model != "" {
		var err error
		if model, err = parseModel(string(model)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	s, err := sheet.Read(name, content, sheet.Options{Text: []string{"item", "model"}})
	if err != nil {
		return nil, err
	}
	f, err := newFile(s, model)
	if err != nil {
		return nil, err
	}
	var bank irt.Bank
	var mistakes []error
	seen := map[string]bool{}
	for row := 0; row < s.Rows() && len(mistakes) < maxMistakes; row++ {
		item, err := f.item(row)
		if err == nil && seen[item.Name] {
			err = f.errorf(row, "item", "%q is in the bank twice; give each item its own name", item.Name)
		}
		if err != nil {
			mistakes = append(mistakes, err)
		}
		seen[item.Name] = true
		bank = append(bank, item)
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	return bank, nil
}

func parseModel(name string) (irt.Model, error) {
	if lower := strings.ToLower(name); slices.Contains(models, lower) {
		return irt.Model(lower), nil
	}
	return "", fmt.Errorf("unknown model %q; use %s", name, suggest.List(models, "or"))
}
