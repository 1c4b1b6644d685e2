package generate

import (
	"errors"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design/expr"
	"github.com/deltasim/deltasim/estimators/irt"
)

var responsesKind = Kind{
	Name: "responses", Version: 1, New: func() Settings { return new(Responses) },
	Doc: "People's answers to a test, before and after a change.",
}

// Responses is the settings of the generator "responses": people answer a test
// at θ and, if there is a change, again at θ + change. Its true values are
// theta and change.
type Responses struct {
	Persons int        `required:"true" range:"[1, inf)" doc:"The number of people in a data set."`
	Theta   *expr.Expr `default:"normal(0, 1)" doc:"Each person's θ at the first occasion: a number, a distribution, or an expression in row, their number."`
	Change  *expr.Expr `doc:"Each person's Δθ, which may also use theta. Left out: there is one occasion."`
	Items   Items      `required:"true" doc:"The test: a model, a count and parameters, or a bank file."`
}

type responses struct {
	worker        *data.Worker
	schema        data.Schema
	items         *itemSource
	theta, change quantity
	post          []float64
}

// Bind implements Settings.
func (s *Responses) Bind(w *data.Worker) (Generator, error) {
	g := &responses{worker: w, schema: data.Schema{Rows: s.Persons, Occasions: 1, KnownItems: true, Truths: []string{"theta"}}}
	var errs [3]error
	g.items, errs[0] = s.Items.bind(w)
	g.theta, errs[1] = newQuantity("theta", s.Theta, s.Persons, "row")
	if s.Change != nil {
		g.change, errs[2] = newQuantity("change", s.Change, s.Persons, "row", "theta")
		g.schema.Occasions, g.schema.Truths = 2, append(g.schema.Truths, "change")
	}
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	g.schema.Items = g.items.schema
	return g, nil
}

func (g *responses) Schema() *data.Schema { return &g.schema }

func (g *responses) Generate(streams data.Streams, set *data.Set, truth *data.Truth) error {
	n, rows := g.schema.Rows, counting(g.worker, g.schema.Rows)
	last, _ := set.Known.(irt.Bank)
	bank, err := g.items.draw(last, streams)
	if set.Known = bank; err != nil {
		return err
	}
	if *truth == nil {
		for _, name := range g.schema.Truths {
			*truth = append(*truth, data.Column{Name: name})
		}
		set.Responses = make([][][]uint8, g.schema.Occasions)
	}
	theta := &(*truth)[0].Values
	if *theta, err = g.theta.draw(*theta, n, streams, rows); err != nil {
		return err
	}
	g.answer(&set.Responses[0], bank, *theta, streams.Named("answers").At(1))
	if g.schema.Occasions == 1 {
		return nil
	}

	change := &(*truth)[1].Values
	if *change, err = g.change.draw(*change, n, streams, rows, *theta); err != nil {
		return err
	}
	g.post = data.Resize(g.post, max(len(*theta), len(*change)))
	for i := range g.post {
		g.post[i] = at(*theta, i) + at(*change, i)
	}
	g.answer(&set.Responses[1], bank, g.post, streams.Named("answers").At(2))
	return nil
}

func (g *responses) answer(matrix *[][]uint8, bank irt.Bank, theta []float64, occasion data.Streams) {
	if n := g.schema.Rows; *matrix == nil {
		cells := make([]uint8, n*len(bank))
		for j := range bank {
			*matrix = append(*matrix, cells[j*n:(j+1)*n:(j+1)*n])
		}
	}
	data.Keep[irt.Sampler](g.worker, nil).Draw(*matrix, bank, theta, occasion.Stream("persons"))
}
