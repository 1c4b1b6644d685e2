package runner_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/results/folder"
	"github.com/deltasim/deltasim/runner"
)

// Run a study, and read its summary. R's power.t.test(n, delta = 1) gives 0.562 and 0.869.
func Example() {
	study, err := runner.Load(design.Source{Name: "power.yaml", Text: []byte(`
seed: 1
replications: 100000
factors:
  n: [10, 20]
generate:
  kind: variables
  rows: 2 * $n
  variables:
    group: row > $n
    y: normal(group, 1)
  truth: {difference: 1}
analyse:
  Student: {kind: t-test, formula: y ~ group, equal_variances: true}
summarise: [power]
`)}, runner.Builtin())
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "power")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if _, err := study.Run(context.Background(), runner.Options{Out: dir}); err != nil {
		log.Fatal(err)
	}
	err = folder.ScanSummary(dir, func(rows data.Table) error {
		for i := range rows.Rows() {
			fmt.Printf("n = %s: power %.2f\n", rows.Column("n").Cell(i), rows.Column("value").Values[i])
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// n = 10: power 0.56
	// n = 20: power 0.87
}

// Load finds every mistake before anything runs.
func ExampleLoad() {
	_, err := runner.Load(design.Source{Name: "draft.yaml", Text: []byte(`seed: 1
replications: 100
generate: {kind: variables, rows: 20, variables: {y: row}}
analyse:
  fit: {kind: regresion}
`)}, runner.Builtin())
	for _, mistake := range design.AsMistakes(err) {
		fmt.Println(mistake.Position)
	}
	// Output:
	// draft.yaml:5:15
}
