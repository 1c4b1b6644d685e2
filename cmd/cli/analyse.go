package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/generate"
	"github.com/deltasim/deltasim/internal/suggest"
	"github.com/deltasim/deltasim/results/table"
	"github.com/deltasim/deltasim/runner"
)

func (a *app) analyseCommand() *cobra.Command {
	var flags designFlags
	var layout layoutFlags
	var where, format, only, out string
	c := &cobra.Command{
		Use:     "analyse DESIGN DATA",
		Aliases: []string{"analyze"},
		Short:   "Apply a design's methods to a real file",
		Long: "Analyse needs only the design's analyse block. On a terminal it prints readable tables: each method's results and\n" +
			"exhibits, the counts of its verdicts, and the agreement between methods. Otherwise it prints the results as CSV.\n" +
			"The flags that describe the file override the design's data block.",
		Example: "  deltasim analyse design.yaml trial.csv > results.csv\n" +
			"  deltasim analyse design.yaml trial.xlsx --items bank.csv --codes 1..5 --reverse q3,q7 --out tables",
		Args: cobra.ExactArgs(2),
		RunE: func(c *cobra.Command, args []string) error {
			text, err := a.wantsText(format)
			if err = cmp.Or(err, checkOut(out, only, format)); err != nil {
				return err
			}
			source, err := flags.source(args[0])
			if err != nil {
				return err
			}
			analysis, err := runner.Analyse(c.Context(), source, a.registry, args[1], where, flags.allowCommands, layout.amend)
			if err != nil {
				return err
			}
			a.sayRead(analysis.Reading)
			switch tables := outputs(analysis); {
			case tables == nil:
			case out != "":
				err = a.save("analyse", out, tables)
			case only != "":
				err = a.writeOutput(tables, only, text)
			case text:
				err = writeReadable(a.stdout, analysis)
			default:
				if err = writeCSV(a.stdout, analysis.Table()); len(tables) > 1 {
					a.say("More tables: %s. Print one with --table NAME, or save all with --out DIR.", suggest.List(outputNames(tables[1:]), "and"))
				}
			}
			if a.sayProblems(analysis) > 0 && err == nil {
				return errors.New("not every method gave a result")
			}
			return err
		},
	}
	c.Flags().SortFlags = false
	c.Flags().StringVar(&where, "where", "", "apply only the methods and levels for which an `expression` holds")
	c.Flags().StringVar(&format, "format", "", "text or csv (default text on a terminal)")
	c.Flags().StringVar(&only, "table", "", "print only the table with this `name`: results, verdicts, agreement, cross-tables or a method's exhibit")
	c.Flags().StringVar(&out, "out", "", "save every table as a CSV file in this `folder`")
	flags.add(c)
	layout.add(c)
	return c
}

// wantsText reports whether the flag --format, or else a terminal, asks for readable tables.
func (a *app) wantsText(format string) (bool, error) {
	if formats := []string{"text", "csv"}; format != "" && !slices.Contains(formats, format) {
		return false, refusef("--format: %v", design.Unknown("format", format, formats))
	}
	return format == "text" || format == "" && isTerminal(a.stdout), nil
}

func checkOut(out, only, format string) error {
	if out != "" && (format == "text" || only != "") {
		return refusef("--out writes every table as CSV, so it can't go with --table or --format text")
	}
	return nil
}

// writeOutput prints one table. An exhibit needs no method's name if only one has it.
func (a *app) writeOutput(tables []output, name string, text bool) error {
	name = strings.ToLower(folderName(name))
	chosen := slices.DeleteFunc(slices.Clone(tables), func(o output) bool { return strings.ToLower(o.name) != name })
	if len(chosen) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(tables), func(o output) bool { return !strings.HasSuffix(strings.ToLower(o.name), "-"+name) })
	}
	switch len(chosen) {
	case 0:
		return refusef("--table: %v", design.Unknown("table", name, outputNames(tables)))
	case 1:
		return a.writeColumns(chosen[0].table(), text)
	}
	return refusef("--table: several methods have %q; use %s", name, suggest.List(outputNames(chosen), "or"))
}

func (a *app) writeColumns(t data.Table, text bool) error {
	if text {
		return table.WriteColumns(a.stdout, t)
	}
	return writeCSV(a.stdout, t)
}

// sayRead says what a file was taken to hold, and gives the warnings about it.
func (a *app) sayRead(r *generate.Reading) {
	if !r.Plain {
		parts := []string{strings.Replace(count(r.Schema.Rows, "person"), "persons", "people", 1)}
		if items := r.Schema.Items; len(items) > 0 {
			parts = append(parts, fmt.Sprintf("%s (%s to %s)", count(len(items), "item"), items[0].Name, items[len(items)-1].Name))
		}
		if r.Occasions != nil {
			parts = append(parts, "at "+strings.Join(r.Occasions, ", then "))
		}
		a.say("Read %s.", strings.Join(parts, ", "))
	}
	for _, warning := range r.Warnings {
		a.say("warning: %s", warning)
	}
}

// sayProblems prints each method's warnings and failure, and counts the failures.
func (a *app) sayProblems(analysis *runner.Analysis) (failures int) {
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
