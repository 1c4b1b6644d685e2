package generate

import (
	"errors"
	"math"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/internal/program"
)

var commandKind = Kind{
	Name: "command", Version: 1, New: func() Settings { return new(Command) },
	Doc: "Your own generator, in R, Python or any other program.",
}

// Command is the settings of the generator "command": a program makes each data
// set and its true values. See docs/own-methods.md.
type Command struct {
	Command  *design.Command   `required:"true" doc:"The program and its arguments, such as [Rscript, generate.R]. No shell reads them."`
	Function string            `doc:"The script's function to call. Left out: generate, or its only one."`
	Settings design.Named[any] `doc:"Your own settings, which the function gets by name."`
	Files    []*design.File    `doc:"Further files that the script reads. Like the script, they are part of the design."`
	Timeout  float64           `default:"600" range:"[0.001, 1e7]" doc:"The seconds after which one data set counts as a failure."`
}

type command struct{ caller *program.Caller }

// Bind implements Settings.
func (s *Command) Bind(w *data.Worker) (Generator, error) {
	return command{program.NewCaller(w, program.Spec{
		Role: "generate", Command: s.Command, Function: s.Function, Settings: s.Settings, Files: s.Files, Timeout: s.Timeout,
	})}, nil
}

func (command) Schema() *data.Schema { return nil }

func (g command) Prefetch(streams []data.Streams) {
	jobs := make([]program.Job, len(streams))
	for i := range jobs {
		jobs[i].Streams = streams[i]
	}
	g.caller.Prefetch(jobs)
}

func (g command) Generate(streams data.Streams, set *data.Set, truth *data.Truth) (err error) {
	a := g.caller.Answer(streams, func() program.Tables { return nil })
	if a.Err != nil {
		return a.Err
	}
	if *set = (data.Set{Table: a.Tables["data"]}); set.Rows() == 0 {
		return errors.New("the program returned no rows of data")
	}
	*truth, err = readTruth(a.Tables["truth"])
	return err
}

// readTruth gathers the rows of a table of names and values by name.
func readTruth(t data.Table) (truth data.Truth, _ error) {
	if t.Rows() == 0 {
		return nil, nil
	}
	names, values := t.Column("name"), t.Column("value")
	if names == nil || values == nil || !names.Named() || values.Named() {
		return nil, errors.New("the true values must be named numbers")
	}
	for i, value := range values.Values {
		if math.IsNaN(names.Values[i]) || names.Cell(i) == "" {
			return nil, errors.New("one of the true values has no name")
		}
		if truth.Values(names.Cell(i)) == nil {
			truth = append(truth, data.Column{Name: names.Cell(i)})
		}
		c := data.Table(truth).Column(names.Cell(i))
		c.Values = append(c.Values, value)
	}
	return truth, nil
}
