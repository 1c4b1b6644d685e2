package bankfile

import (
	"math"
	"slices"

	"github.com/deltasim/deltasim/estimators/irt"
)

// item reads one row.
func (f *file) item(row int) (item irt.Item, err error) {
	item.Name = f.text(row, "item")
	if f.Find("item") == nil {
		item.Name = f.RowNames[row]
	}
	if item.Name == "" {
		return item, f.errorf(row, "item", "the item has no name")
	}
	if item.Model, err = f.model(row); err != nil {
		return item, err
	}

	if item.Slope = f.value(row, f.slope); math.IsNaN(item.Slope) {
		if !slices.Contains([]irt.Model{irt.OnePL, irt.PCM, irt.RSM}, item.Model) {
			return item, f.errorf(row, f.slope, "a %s item needs a slope", item.Model)
		}
		item.Slope = 1
	}
	if item.Thresholds, err = f.thresholds(row, item.Slope); err != nil {
		return item, err
	}
	if f.has(row, f.guessing()) {
		item.Guessing = f.value(row, f.guessing())
	} else if item.Model == irt.ThreePL {
		return item, f.errorf(row, f.guessing(), "a 3pl item needs a guessing parameter")
	}
	if u := f.value(row, "u"); f.has(row, "u") && u != 1 {
		return item, f.errorf(row, "u", "the upper asymptote is %v, but must be 1: there is no 4pl model", u)
	}
	if item.Validate() != nil {
		column, err := f.blame(row, item)
		return item, f.errorf(row, column, "%w", err)
	}
	return item, nil
}

func (f *file) guessing() string {
	if f.parameters["g"] != nil {
		return "g"
	}
	return "c"
}

// model returns the model that the row states, or else the one given, or else
// the one that its filled columns imply.
func (f *file) model(row int) (irt.Model, error) {
	fits, column := f.fits(row)
	model := f.given
	if stated := f.text(row, "model"); stated != "" {
		var err error
		if model, err = parseModel(stated); err != nil {
			return "", f.errorf(row, "model", "%w", err)
		}
		if f.given != "" && model != f.given {
			return "", f.errorf(row, "model", "the file says %s, but the model given is %s", model, f.given)
		}
	} else if f.has(row, f.location) && f.last[f.location] > 0 && !slices.Contains(fits, model) {
		return fits[0], nil // one of mirt's yes-or-no items, among longer ones of the given model
	}
	switch {
	case model == "" && f.Find("model") != nil:
		return "", f.errorf(row, "model", "the item has no model")
	case model == "":
		return fits[0], nil
	case !slices.Contains(fits, model):
		return "", f.errorf(row, column, "this is a parameter of a %s item, but the model is %s", fits[0], model)
	}
	return model, nil
}

// fits returns the models that a row's filled columns allow, the most general
// first, and the column that shows it.
func (f *file) fits(row int) ([]irt.Model, string) {
	binary := []irt.Model{irt.TwoPL, irt.OnePL, irt.ThreePL}
	partialCredit := []irt.Model{irt.GPCM, irt.PCM, irt.RSM}
	switch {
	case f.has(row, f.guessing()) && f.value(row, f.guessing()) != 0:
		return []irt.Model{irt.ThreePL}, f.guessing()
	case f.has(row, f.location):
		return binary, f.location
	case f.has(row, "d0"):
		return partialCredit, "d0"
	case f.intercepts:
		return []irt.Model{irt.Graded}, "d1"
	case f.has(row, "b2"):
		return append([]irt.Model{irt.Graded}, partialCredit...), "b2"
	}
	return slices.Concat(binary, partialCredit, []irt.Model{irt.Graded}), "b1"
}

// thresholds returns a row's b₁, b₂, …. From mirt's intercepts they are
//
//	bₖ = −dₖ / a₁              for 2pl, 3pl and graded items
//	bₖ = −(dₖ − dₖ₋₁) / a₁     for gpcm items, which have a d₀
func (f *file) thresholds(row int, slope float64) ([]float64, error) {
	values, err := f.series(row, f.location)
	switch single := f.has(row, f.location); {
	case err != nil:
		return nil, err
	case single && len(values) > 0:
		return nil, f.errorf(row, f.location, "%s1 has a value too; keep one", f.location)
	case single:
		values = []float64{f.value(row, f.location)}
	case len(values) == 0:
		return nil, f.errorf(row, f.threshold(row, 1), "the item needs a value here")
	}
	if !f.intercepts {
		return values, nil
	}
	if slope == 0 {
		return nil, f.errorf(row, f.slope, "the slope must not be 0")
	}
	for k := 0; k <= f.last["ak"]; k++ {
		switch name := numbered("ak", k); {
		case !f.has(row, name):
		case f.value(row, name) != float64(k):
			return nil, f.errorf(row, name, "the category's score is %v, but must be %d: there is no nominal model", f.value(row, name), k)
		case !f.has(row, "d0"):
			return nil, f.errorf(row, "d0", "there is no value here, but %s has one", name)
		case !f.has(row, numbered("d", k)):
			return nil, f.errorf(row, numbered("d", k), "there is no value here, but %s has one", name)
		}
	}
	thresholds := make([]float64, len(values))
	for k, d := range values {
		if f.has(row, "d0") {
			d -= f.value(row, numbered("d", k))
		}
		thresholds[k] = -d / slope
	}
	return thresholds, nil
}

// threshold returns the column that a row's kth threshold comes from.
func (f *file) threshold(row, k int) string {
	if f.has(row, f.location) || f.last[f.location] == 0 {
		return f.location
	}
	return numbered(f.location, k)
}

// blame returns the column that makes an item invalid, and the error. It puts
// the parameters into a valid item one by one.
func (f *file) blame(row int, item irt.Item) (column string, err error) {
	probe := irt.Item{Model: item.Model, Slope: item.Slope, Thresholds: []float64{0}}
	if err := probe.Validate(); err != nil {
		return f.slope, err
	}
	for k := 1; k <= len(item.Thresholds); k++ {
		probe.Thresholds = item.Thresholds[:k]
		if err := probe.Validate(); err != nil {
			return f.threshold(row, k), err
		}
	}
	return f.guessing(), item.Validate()
}
