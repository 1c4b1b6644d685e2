// Extend is deltasim with one more generator, method and measure.
package main

import (
	"github.com/deltasim/deltasim/cmd/cli"
	"github.com/deltasim/deltasim/runner"
)

func main() {
	registry := runner.Builtin()
	registry.Generators = append(registry.Generators, autoregressiveKind)
	registry.Methods = append(registry.Methods, batchMeansKind)
	registry.Measures = append(registry.Measures, missedLow)
	cli.Main(registry)
}
