// Deltasim runs Monte Carlo simulation studies from YAML designs.
package main

import (
	"github.com/deltasim/deltasim/cmd/cli"
	_ "github.com/deltasim/deltasim/cmd/deltasim/internal/headroom"
	"github.com/deltasim/deltasim/runner"
)

func main() { cli.Main(runner.Builtin()) }
