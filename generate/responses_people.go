package generate

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/design/dist"
	"github.com/deltasim/deltasim/design/expr"
	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

// A cohort is the people who take a test.
type cohort struct {
	covariates    []quantity
	theta, change quantity
	law           dist.Distribution // of θ, instead of theta
	missing       *quantity

	columns [][]float64 // what the expressions may use
	chances vec.Column
}

// The names that an expression has, besides the covariates.
var personNames = []string{"row", "theta", "previous", "occasion"}

func (s *Responses) bindPeople(g *responses) error {
	p, variables := &g.main, named("row")
	for _, c := range s.Covariates {
		path := "covariates." + c.Name
		if c.Name == "id" || slices.Contains(personNames, c.Name) {
			return design.Invalid(path, "the name %s is taken; give the covariate another", c.Name)
		}
		q, err := compileQuantity(path, c.Value, g.schema.Rows, variables)
		if err != nil {
			return err
		}
		column := columnOf(c.Name, q.program)
		p.covariates, g.schema.Columns = append(p.covariates, q), append(g.schema.Columns, column)
		variables = append(variables, expr.Variable{Name: c.Name, Levels: column.Levels})
	}
	var errs [5]error
	p.theta, errs[0] = newNumbers("theta", s.Theta, g.schema.Rows, variables)
	variables = append(variables, named(personNames[1:]...)...)
	if s.Change != nil {
		p.change, errs[1] = newNumbers("change", s.Change, g.schema.Rows, variables)
	}
	if s.Missing != nil {
		p.missing = new(quantity)
		if *p.missing, errs[2] = newNumbers("missing", s.Missing, g.schema.Rows, variables); !p.missing.fixed.Within(0, 1) {
			errs[2] = design.Invalid("missing", "missing is a chance, so it must lie from 0 to 1, such as 0.05")
		}
	}

	g.reference = *p
	g.reference.law, g.reference.change = s.Reference.Theta, quantity{fixed: []float64{0}}
	if s.Reference.Change != nil {
		g.reference.change, errs[3] = newNumbers("reference.change", s.Reference.Change, g.schema.Rows, variables)
	}
	if d := s.Reference.Theta; d != nil && !(d.StdDev() > 0 && d.StdDev() < math.Inf(1)) {
		errs[4] = design.Invalid("reference.theta", "a reference population needs a finite SD above 0, as normal(0, 1) has")
	}
	g.schema.Samples = s.Reference.Theta != nil || len(p.theta.fixed) != 1
	return errors.Join(errs[:]...)
}

// draw overwrites a set with people who take a test, and the first columns of
// the truth with their θ, then their change and θ at each later occasion.
func (g *responses) draw(p *cohort, streams data.Streams, rows []float64, test [2]irt.Bank, set *data.Set, truth data.Truth) (err error) {
	n := len(rows)
	g.shape(set, n)
	p.columns = append(p.columns[:0], rows)
	for k := range p.covariates {
		values := &set.Table[k].Values
		if *values, err = p.values(*values, &p.covariates[k], streams); err != nil {
			return err
		}
		if len(*values) < n {
			*values = slices.Repeat(*values, n)
		}
		p.columns = append(p.columns, *values)
	}
	if truth[0].Values, err = p.drawTheta(truth[0].Values, n, streams); err != nil {
		return err
	}
	theta, occasions := truth[0].Values, counting(g.worker, g.schema.Occasions)
	p.columns = append(p.columns, theta, nil, nil)
	for t, matrix := range set.Responses {
		p.columns[len(p.columns)-2], p.columns[len(p.columns)-1] = theta, occasions[t:t+1]
		if t > 0 {
			if err := p.step(t, streams, truth); err != nil {
				return err
			}
			theta = truth[2*t].Values
		}
		occasion := streams.Named("answers").At(uint64(t + 1))
		data.Keep[irt.Sampler](g.worker, nil).Draw(matrix, test[min(t, 1)], theta, occasion.Stream("persons"))
		if p.missing != nil {
			if err := p.omit(matrix, occasion); err != nil {
				return err
			}
		}
	}
	return nil
}

// shape makes room in a set for n people.
func (g *responses) shape(set *data.Set, n int) {
	if set.Responses != nil && len(set.Responses[0][0]) == n {
		return
	}
	set.Table, set.Responses = slices.Clone(g.schema.Columns), make([][][]uint8, g.schema.Occasions)
	for t := range set.Responses {
		set.Responses[t] = slices.Collect(slices.Chunk(make([]uint8, n*len(g.schema.Items)), n))
	}
}

// values draws a setting for each person. A list is read by their row.
func (p *cohort) values(dst []float64, q *quantity, streams data.Streams) ([]float64, error) {
	rows := p.columns[0]
	if len(q.fixed) < 2 {
		return q.draw(dst, len(rows), streams, p.columns...)
	}
	dst = dst[:0]
	for _, row := range rows {
		dst = append(dst, q.fixed[int(row)-1])
	}
	return dst, nil
}

func (p *cohort) drawTheta(dst []float64, n int, streams data.Streams) ([]float64, error) {
	if p.law == nil {
		return p.values(dst, &p.theta, streams)
	}
	random := rand.New(streams.Stream("theta"))
	dst = buffer.Resize(dst, n)
	for i := range dst {
		dst[i] = p.law.Quantile(max(random.Float64(), 0x1p-54))
	}
	return dst, nil
}

// step draws the change up to occasion t, counted from 0.
func (p *cohort) step(t int, streams data.Streams, truth data.Truth) (err error) {
	change, theta, earlier := &truth[2*t-1].Values, &truth[2*t].Values, []float64{0}
	if t > 1 {
		streams, earlier = streams.Named("occasions").At(uint64(t+1)), truth[2*t-3].Values
	}
	if *change, err = p.values(*change, &p.change, streams); err != nil {
		return err
	}
	if t > 1 {
		*change = add(*change, *change, earlier)
	}
	*theta = add(*theta, truth[0].Values, *change)
	return nil
}

// add returns x + y in dst's memory. Either may hold one value for all.
func add(dst, x, y []float64) []float64 {
	dst = buffer.Resize(dst, max(len(x), len(y)))
	vec.Column(dst).Add(x, y)
	return dst
}

// omit removes each answer with its person's chance.
func (p *cohort) omit(matrix [][]uint8, occasion data.Streams) (err error) {
	if p.chances, err = p.values(p.chances, p.missing, occasion); err != nil {
		return err
	}
	for i := range p.chances.Outside(0, 1) {
		return fmt.Errorf("missing: a chance is %v, and all must lie from 0 to 1", p.chances[i])
	}
	var random vec.PCG
	for j, answers := range matrix {
		random.Follow(occasion.At(uint64(j)).Stream("omitted"))
		for i := range answers {
			if float64(random.Uint64()>>11) < p.chances.At(i)*(1<<53) {
				answers[i] = irt.Missing
			}
		}
	}
	return nil
}
