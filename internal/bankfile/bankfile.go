// Package bankfile reads and writes item banks: our own table,
// item,model,a,b1,b2,…,c, and the coefficients that mirt exports.
package bankfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/deltasim/deltasim/data"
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

// Table returns the bank in our own format.
func Table(b irt.Bank) data.Table {
	names := data.Column{Name: "item", Type: data.Text}
	model := data.Column{Name: "model", Type: data.Text}
	most := 1
	for i, item := range b {
		names.Levels, names.Values = append(names.Levels, item.Name), append(names.Values, float64(i))
		if !slices.Contains(model.Levels, string(item.Model)) {
			model.Levels = append(model.Levels, string(item.Model))
		}
		model.Values = append(model.Values, float64(slices.Index(model.Levels, string(item.Model))))
		most = max(most, len(item.Thresholds))
	}
	t := data.Table{names, model}
	add := func(name string, value func(irt.Item) float64) {
		c := data.Column{Name: name}
		for _, item := range b {
			c.Values = append(c.Values, value(item))
		}
		t = append(t, c)
	}
	add("a", func(item irt.Item) float64 { return item.Slope })
	for k := range most {
		add(fmt.Sprint("b", k+1), func(item irt.Item) float64 {
			if k >= len(item.Thresholds) {
				return math.NaN()
			}
			return item.Thresholds[k]
		})
	}
	add("c", func(item irt.Item) float64 {
		if item.Model != irt.ThreePL {
			return math.NaN()
		}
		return item.Guessing
	})
	return t
}
