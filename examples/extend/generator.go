package main

import (
	"math"
	"math/rand/v2"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/generate"
)

var autoregressiveKind = generate.Kind{
	Name: "autoregressive", Version: 1, New: func() generate.Settings { return new(autoregressive) },
	Doc: "A stationary AR(1) series y with variance 1.",
}

// autoregressive is both the settings and, as it needs no buffers, the generator.
type autoregressive struct {
	Length int     `required:"true" range:"[1, 1e7]" doc:"The number of observations."`
	Mean   float64 `default:"0" doc:"The series' mean."`
	Rho    float64 `default:"0" range:"(-1, 1)" doc:"The correlation of neighbours."`
}

func (g *autoregressive) Bind(*data.Worker) (generate.Generator, error) { return g, nil }

func (g *autoregressive) Schema() *data.Schema {
	return &data.Schema{Rows: g.Length, Columns: data.Table{{Name: "y"}}, Truths: []string{"mean"}}
}

func (g *autoregressive) Generate(streams data.Streams, set *data.Set, truth *data.Truth) error {
	if set.Table == nil { // otherwise they are as the last call left them
		set.Table = data.Table{{Name: "y", Values: make([]float64, g.Length)}}
		*truth = data.Truth{{Name: "mean", Values: []float64{g.Mean}}}
	}
	random := rand.New(streams.Stream("noise"))
	y, deviation := set.Table[0].Values, random.NormFloat64()
	for i := range y {
		y[i] = g.Mean + deviation
		deviation = g.Rho*deviation + math.Sqrt(1-g.Rho*g.Rho)*random.NormFloat64()
	}
	return nil
}
