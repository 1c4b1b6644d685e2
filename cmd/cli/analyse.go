package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/results/table"
	"github.com/deltasim/deltasim/runner"
)

func (a *app) analyseCommand() *cobra.Command {
	var flags designFlags
	var layout layoutFlags
	var where, format string
	c := &cobra.Command{
		Use:     "analyse DESIGN DATA",
		Aliases: []string{"analyze"},
		Short:   "Apply a design's methods to a real file",
		Long:    "Analyse needs only the design's analyse block. It prints readable tables on a terminal, and otherwise CSV.",
		Example: "  deltasim analyse design.yaml trial.csv > results.csv",
		Args:    cobra.ExactArgs(2),
		RunE: func(c *cobra.Command, args []string) error {
			if formats := []string{"text", "csv"}; format != "" && !slices.Contains(formats, format) {
				return refusef("--format: %v", design.Unknown("format", format, formats))
			}
			source, err := flags.source(args[0])
			if err != nil {
				return err
			}
			analysis, err := runner.Analyse(c.Context(), source, a.registry, args[1], where, flags.allowCommands, layout.amend)
			if err != nil {
				return err
			}
			if err := a.writeAnalysis(analysis, format); err != nil {
				return err
			}
			if a.sayProblems(analysis) > 0 {
				return errors.New("not every method gave a result")
			}
			return nil
		},
	}
	flags.add(c)
	layout.add(c)
	c.Flags().StringVar(&where, "where", "", "apply only the methods and levels for which an `expression` holds")
	c.Flags().StringVar(&format, "format", "", "text or csv (default text on a terminal)")
	return c
}

func (a *app) writeAnalysis(analysis *runner.Analysis, format string) error {
	if format == "csv" || format == "" && !isTerminal(a.stdout) {
		if t := analysis.Table(); t != nil {
			return writeCSV(a.stdout, t)
		}
		return nil
	}
	for _, m := range analysis.Methods {
		// Estimands of the whole data set share a table, a row each.
		var tables, rows []data.Table
		for _, e := range m.Estimates {
			if units := analysis.Units(&m, e); e.Units == 1 {
				rows = append(rows, units)
			} else {
				tables = append(tables, data.Stack(units))
			}
		}
		if rows != nil {
			tables = append(tables, data.Stack(rows...))
		}
		for _, t := range tables {
			fmt.Fprintf(a.stdout, "%s\n\n", m.Label)
			if err := table.WriteColumns(a.stdout, readable(t, analysis.Design)); err != nil {
				return err
			}
			fmt.Fprintln(a.stdout)
		}
	}
	return nil
}

// readable leaves out the columns that are empty, or that the label implies.
func readable(t data.Table, d *design.Design) data.Table {
	return slices.DeleteFunc(t, func(c data.Column) bool {
		return c.Name == "method" || c.Name == "label" || slices.Contains(d.FactorNames(), c.Name) ||
			!slices.ContainsFunc(c.Values, func(v float64) bool { return !math.IsNaN(v) })
	})
}

// sayProblems prints each method's warnings and failure, and counts the failures.
func (a *app) sayProblems(analysis *runner.Analysis) (failures int) {
	if analysis.Reading != nil {
		a.sayWarnings(analysis.Reading.Warnings)
	}
	for _, m := range analysis.Methods {
		for _, warning := range m.Warnings {
			a.say("%s: warning: %s", m.Label, warning)
		}
		if m.Err != nil {
			a.say("%s failed: %v", m.Label, m.Err)
			failures++
		}
	}
	return failures
}

func (a *app) sayWarnings(warnings []string) {
	for _, warning := range warnings {
		a.say("warning: %s", warning)
	}
}
