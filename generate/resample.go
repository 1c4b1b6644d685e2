package generate

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/design/expr"
	"github.com/deltasim/deltasim/internal/buffer"
	"github.com/deltasim/deltasim/internal/vec"
)

var fileKind = Kind{
	Name: "file", Version: 1, New: func() Settings { return new(File) },
	Doc: "The people of a real file, as they are or resampled.",
}

// File is the settings of the generator "file". It draws whole people, so in a
// long table each brings all their rows.
type File struct {
	File    *design.File             `required:"true" doc:"The file of data."`
	Persons design.Or[float64]       `default:"all" oneof:"all half" range:"(0, 1000000000]" doc:"The people in a data set: a number, a share below 1, half or all."`
	Replace bool                     `doc:"Whether a person can be drawn more than once, as in the bootstrap."`
	Truth   design.Named[*expr.Expr] `doc:"True values by name: numbers, or expressions in the columns of the whole file, such as mean(y)."`
	Answers *bool                    `doc:"Whether the file holds answers to a test. Left out: if a setting describes answers, or the file reads as answers without one."`
	Layout
}

// A population is a file's people, which all workers share.
type population struct {
	*Reading
	people int
	rows   [][]int32 // each person's, if some have several
	coded  func() []codedColumn
}

func (s *File) population() (*population, error) {
	wanted := Wanted{Any: true}
	for _, e := range s.Truth {
		for _, ref := range e.Value.Refs() {
			wanted.Words = append(wanted.Words, ref.Name)
		}
	}
	guess := s.Answers == nil && !s.describesAnswers() && s.Scores == nil
	if guess || s.Answers != nil && *s.Answers {
		wanted.Tests = []Test{{}}
	}
	if s.Answers != nil && !*s.Answers && s.describesAnswers() {
		return nil, errors.New("wide, codes, collapse, reverse and items describe answers, so they can't go with `answers: false`")
	}
	key := fmt.Sprintf("%#v %#v %t", s.Layout, wanted, guess)
	return design.Parsed(s.File, key, func() (*population, error) {
		var plain *Reading
		if guess {
			var err error
			if plain, err = s.Read(s.File.Name, s.File.Content, Wanted{Words: wanted.Words, Any: true}); err != nil {
				return nil, err
			}
		}
		reading, err := s.Read(s.File.Name, s.File.Content, wanted)
		switch {
		case guess && (err != nil || len(reading.Schema.Items) < 2):
			reading = plain
		case err != nil:
			return nil, err
		case guess && reading.Occasions == nil: // the rows are the same, so the file serves as both
			reading.Set.Table, reading.Schema.Columns, reading.IDColumn = plain.Set.Table, plain.Schema.Columns, plain.IDColumn
		}
		return newPopulation(reading), nil
	})
}

func newPopulation(r *Reading) *population {
	p := &population{Reading: r, people: r.Schema.Rows}
	p.coded = sync.OnceValue(func() []codedColumn { return encode(r.Set.Table) })
	if !r.Plain || r.Set.IDs == nil {
		return p
	}
	person := map[string]int{}
	var rows [][]int32
	for row, id := range r.Set.IDs {
		i, known := person[id]
		if !known || id == "" {
			i, rows = len(rows), append(rows, nil)
			person[id] = i
		}
		rows[i] = append(rows[i], int32(row))
	}
	if len(rows) < p.people {
		p.people, p.rows = len(rows), rows
	}
	return p
}

type resampler struct {
	*population
	worker  *data.Worker
	schema  data.Schema
	persons int
	replace bool
	truth   data.Truth // for the whole file

	random              vec.PCG
	drawn, rest, rowsOf []int32
	marks               []bool
}

// Bind implements Settings.
func (s *File) Bind(w *data.Worker) (Generator, error) {
	p, err := s.population()
	if err != nil {
		return nil, design.Invalid("file", "%w", err)
	}
	g := &resampler{population: p, worker: w, schema: *p.Schema, replace: s.Replace}
	var errs [2]error
	g.persons, errs[0] = s.size(p.people)
	g.truth, errs[1] = s.trueValues(p)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	g.schema.Rows = int(math.Round(float64(g.persons) * float64(p.Schema.Rows) / float64(p.people))) // on average
	g.schema.Samples = p.Schema.Samples || s.Replace || g.persons < p.people
	g.schema.Truths = data.Table(g.truth).Names()
	g.schema.Stated, g.schema.Warnings = g.schema.Truths, p.Warnings
	g.schema.Columns = slices.Clone(g.schema.Columns)
	for i := range g.schema.Columns {
		if c := &g.schema.Columns[i]; g.renumbers(c) {
			c.Type, c.Levels = data.Integer, nil
		}
	}
	return g, nil
}

// size returns the number of people in a data set. A share is rounded down.
func (s *File) size(people int) (int, error) {
	n := s.Persons.Value
	switch {
	case s.Persons.Word == "all":
		n = float64(people)
	case s.Persons.Word == "half":
		n = float64(people / 2)
	case n < 1:
		n = math.Floor(n*float64(people) + 1e-9)
	}
	switch {
	case n != math.Trunc(n):
		return 0, design.Invalid("persons", "persons must be a whole number, or a share below 1, not %v", n)
	case n == 0:
		return 0, design.Invalid("persons", "that is nobody, out of the file's %d people", people)
	case n > float64(people) && !s.Replace:
		return 0, design.Invalid("persons", "the file has %d people, so drawing %v needs `replace: true`", people, n)
	}
	return int(n), nil
}

// trueValues evaluates each true value over the whole file. One that is the
// same in every row is kept once.
func (s *File) trueValues(p *population) (truth data.Truth, err error) {
	var variables []expr.Variable
	var columns [][]float64
	for _, c := range p.Set.Table {
		variables, columns = append(variables, expr.Variable{Name: c.Name, Levels: c.Levels}), append(columns, c.Values)
	}
	for _, e := range s.Truth {
		type key struct {
			*population
			expression string
		}
		values, problem := design.Parsed(s.File, key{p, e.Value.String()}, func() ([]float64, error) {
			program, err := e.Value.Compile(variables)
			if err != nil {
				return nil, err
			} else if e.Value.Random() || program.Levels() != nil || program.Width() != 1 {
				return nil, fmt.Errorf("a true value must be a number or an expression in the file's columns, not %s", e.Value)
			}
			values := make([]float64, p.Schema.Rows)
			if err := program.Eval(values, columns, nil); err != nil {
				return nil, err
			} else if !slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) }) {
				return nil, fmt.Errorf("%s is missing in every row", e.Value)
			}
			return collapse(values), nil
		})
		if problem != nil {
			err = errors.Join(err, design.Invalid("truth."+e.Name, "%w", problem))
		}
		truth = append(truth, data.Column{Name: e.Name, Values: values})
	}
	return truth, err
}

// renumbers reports whether a column is the ids of people who may be drawn
// twice, and must then count as two.
func (g *resampler) renumbers(c *data.Column) bool { return g.replace && c.Name == g.IDColumn }

func (g *resampler) Schema() *data.Schema { return &g.schema }

func (g *resampler) Generate(streams data.Streams, set *data.Set, truth *data.Truth) error {
	g.drawn = g.draw(g.drawn, g.persons, g.people, streams)
	rows := g.gather(set, g.drawn)
	*truth = data.Resize(*truth, len(g.truth))
	for i, c := range g.truth {
		into := &(*truth)[i]
		if into.Name = c.Name; len(c.Values) == 1 {
			into.Values = append(into.Values[:0], c.Values[0])
		} else {
			into.Values = take(into.Values, c.Values, rows)
		}
	}
	if set.Sample = g.Set.Sample; set.Sample == nil && g.schema.Samples {
		set.Sample = func(own data.Streams, n int, into *data.Set) error { return g.sample(streams, own, n, into) }
	}
	return nil
}

// draw returns n of the numbers below from. Without replacement they are in order.
func (g *resampler) draw(dst []int32, n, from int, streams data.Streams) []int32 {
	g.random.Follow(streams.Stream("persons"))
	if g.replace {
		dst = buffer.Resize(dst, n)
		g.random.Below(dst, from)
		return dst
	}
	// Floyd's algorithm (Bentley & Floyd, 1987): last stands in for a number already drawn.
	random, marks := rand.New(&g.random), buffer.Zeros(g.marks, from)
	for last := from - n; last < from; last++ {
		i := random.IntN(last + 1)
		marks[last] = marks[i]
		marks[i] = true
	}
	g.marks = marks
	return g.marked(dst, true)
}

// marked returns the numbers that have a mark, in dst's memory.
func (g *resampler) marked(dst []int32, mark bool) []int32 {
	dst, n := buffer.Resize(dst, len(g.marks)), 0
	for i, m := range g.marks {
		dst[n] = int32(i)
		n += int(bit(m == mark))
	}
	return dst[:n]
}

// sample gives the people that a data set left out: all of them, or n. With
// replacement, n are fresh draws from the whole file.
func (g *resampler) sample(dataSet, streams data.Streams, n int, into *data.Set) error {
	if g.replace && n > 0 {
		g.drawn = g.draw(g.drawn, n, g.people, streams)
		g.gather(into, g.drawn)
		return nil
	}
	g.drawn = g.draw(g.drawn, g.persons, g.people, dataSet)
	g.marks = buffer.Zeros(g.marks, g.people)
	for _, person := range g.drawn {
		g.marks[person] = true
	}
	g.rest = g.marked(g.rest, false)
	switch {
	case len(g.rest) < max(n, 1):
		return fmt.Errorf("a further sample needs %d people, and the data set left out %d of the file's %d", max(n, 1), len(g.rest), g.people)
	case n > 0:
		g.drawn = g.draw(g.drawn, n, len(g.rest), streams)
		g.rest = take(g.rest, g.rest, g.drawn) // in place, as they are in order
	}
	g.gather(into, g.rest)
	return nil
}

// gather overwrites a data set with some people, and returns their rows in the file.
func (g *resampler) gather(set *data.Set, people []int32) (rows []int32) {
	if rows = people; g.rows != nil {
		g.rowsOf = g.rowsOf[:0]
		for _, person := range people {
			g.rowsOf = append(g.rowsOf, g.rows[person]...)
		}
		rows = g.rowsOf
	}
	set.Table = data.Resize(set.Table, len(g.Set.Table))
	for i, c := range g.schema.Columns {
		switch c.Values = set.Table[i].Values; {
		case g.renumbers(&c) && g.rows == nil:
			c.Values = append(c.Values[:0], counting(g.worker, len(people))...)
		case g.renumbers(&c):
			c.Values = c.Values[:0]
			for number, person := range people {
				for range g.rows[person] {
					c.Values = append(c.Values, float64(number+1))
				}
			}
		default:
			c.Values = g.coded()[i].take(c.Values, rows)
		}
		set.Table[i] = c
	}
	set.Responses = data.Resize(set.Responses, len(g.Set.Responses))
	for t, matrix := range g.Set.Responses {
		set.Responses[t] = data.Resize(set.Responses[t], len(matrix))
		for j, answers := range matrix {
			set.Responses[t][j] = take(set.Responses[t][j], answers, rows)
		}
	}
	if set.Known = g.Set.Known; g.replace || g.Set.IDs == nil {
		set.IDs = nil
	} else {
		set.IDs = take(set.IDs, g.Set.IDs, rows)
	}
	return rows
}
