package analyse

import (
	"slices"
	"strings"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/bankfile"
)

// Items says which items a method uses, and what it knows of them.
type Items struct {
	Bank  *design.File `doc:"A file of item parameters. Left out: the generator's own."`
	Model string       `oneof:"1pl 2pl 3pl graded gpcm pcm rsm" doc:"The item model, for a bank file that doesn't say."`
	Use   []string     `doc:"The names of the items of a short form. Left out: all."`
}

// A Tester is the Settings of a method that reads answers to a test. A real
// file's columns are read as answers only if a method is one.
type Tester interface {
	// Test returns the settings of the items, or nil if the method is to read
	// scores instead. hasScores says whether the file declares any.
	Test(hasScores bool) *Items
}

// A form is the items that a method uses, and the answers to them.
type form struct {
	columns []int    // of the data set's responses
	fixed   irt.Bank // from the method's own file

	bank      irt.Bank // nil where the parameters aren't known
	responses []irt.Responses
	batch     *irt.Batch // holds the tables of bank
}

// bind returns the form for a method that needs the given number of occasions
// and, if it says so, the items' parameters.
func (s *Items) bind(b *Binding, occasions int, parameters bool) (*Need[*form], error) {
	switch have := b.Schema.Occasions; {
	case have == 0:
		return nil, design.Invalid("kind", "this method needs answers to a test, and the data have none")
	case have < occasions:
		return nil, design.Invalid("kind", "this method needs two occasions, and the data have one; give the generator a change, even if it is 0")
	case parameters && s.Bank == nil && !b.Schema.KnownItems:
		return nil, design.Invalid("items", "this method needs the items' parameters; add `items: {bank: FILE}`")
	}
	f, err := s.choose(b.Schema)
	if err != nil {
		return nil, err
	}
	type key struct {
		bank       *design.File
		model, use string
	}
	return Share(b, key{s.Bank, s.Model, strings.Join(s.Use, "\n")}, func() *form {
		f.batch = Scratch[irt.Batch](b)
		f.batch.Exact = b.Exact
		return f
	}), nil
}

func (s *Items) choose(schema *data.Schema) (*form, error) {
	f := new(form)
	if s.Bank == nil && s.Model != "" {
		return nil, design.Invalid("items.model", "model goes with a bank file; without one, the method knows the generator's items")
	}
	if s.Bank == nil && s.Use == nil {
		for j := range schema.Items {
			f.columns = append(f.columns, j)
		}
		return f, nil
	}
	var answered, offered []string
	for _, item := range schema.Items {
		answered = append(answered, item.Name)
	}
	var bank irt.Bank
	if offered = answered; s.Bank != nil {
		var err error
		if bank, err = bankfile.Load(s.Bank, s.Model); err != nil {
			return nil, design.Invalid("items.bank", "%w", err)
		}
		offered = nil
		for _, item := range bank {
			offered = append(offered, item.Name)
		}
	}
	use := s.Use
	if use == nil {
		use = offered
	} else if len(use) == 0 {
		return nil, design.Invalid("items.use", "use lists no items; name some, or leave it out")
	}
	for _, name := range use {
		k, j := slices.Index(offered, name), slices.Index(answered, name)
		switch {
		case k < 0:
			return nil, design.Invalid("items.use", "%w", design.Unknown("item", name, offered))
		case j < 0:
			return nil, design.Invalid("items.bank", "the data have no answers to the bank's item %q; choose the items with `use`", name)
		case slices.Contains(f.columns, j):
			return nil, design.Invalid("items.use", "use lists %q twice; keep one", name)
		case bank != nil && bank[k].Categories() < schema.Items[j].Categories:
			return nil, design.Invalid("items.bank", "item %q has %d categories in this bank, and %d in the data", name, bank[k].Categories(), schema.Items[j].Categories)
		case bank != nil:
			f.fixed = append(f.fixed, bank[k])
		}
		f.columns = append(f.columns, j)
	}
	return f, nil
}

func (f *form) Compute(in *Input) error {
	f.responses = data.Resize(f.responses, len(in.Responses))
	for t, matrix := range in.Responses {
		f.responses[t] = f.responses[t][:0]
		for _, j := range f.columns {
			f.responses[t] = append(f.responses[t], matrix[j])
		}
	}
	if known, ok := in.Known.(irt.Bank); f.fixed != nil {
		f.bank = f.fixed
	} else if ok {
		f.bank = f.bank[:0]
		for _, j := range f.columns {
			f.bank = append(f.bank, known[j])
		}
	}
	if f.bank != nil {
		f.batch.SetItems(f.bank)
	}
	return nil
}
