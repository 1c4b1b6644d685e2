package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deltasim/deltasim/data"
	"github.com/deltasim/deltasim/estimators/irt"
	"github.com/deltasim/deltasim/internal/bankfile"
	"github.com/deltasim/deltasim/results/folder"
	"github.com/deltasim/deltasim/runner"
)

func (a *app) replayCommand() *cobra.Command {
	var where, out string
	var replication int
	var allowCommands bool
	c := &cobra.Command{
		Use:   "replay DIR",
		Short: "Make one data set of a run again, with each method's results for each unit",
		Long: "Replay writes data.csv, truth.csv, results.csv and, for a test, items.csv.\n" +
			"The filter must select one generated condition.",
		Example: "  deltasim replay runs/pilot --replication 3 \\\n    --where 'item_set == homogeneous and test_length == 5 and delta == -1 and theta == 0'",
		Args:    cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			s, err := runner.LoadToReplay(args[0], a.registry)
			if err != nil {
				return err
			}
			selection, err := filter(s.Design, where)
			if err = cmp.Or(err, s.Permit(allowCommands)); err != nil {
				return err
			}
			analysis, err := s.Replay(c.Context(), selection, replication)
			if err != nil {
				return err
			}
			if a.sayProblems(analysis); analysis.Set == nil {
				return errors.New("the data set could not be generated")
			}
			if out == "" {
				name := strings.TrimPrefix(fmt.Sprintf("%s, replication=%d", s.Design.Describe(analysis.Condition), replication), ", ")
				out = filepath.Join(args[0], "replay", folderName(name))
			}
			return a.writeReplay(analysis, args[0], out)
		},
	}
	c.Flags().StringVar(&where, "where", "", "an `expression` that selects the condition")
	c.Flags().IntVar(&replication, "replication", 1, "the replication's `number`, from 1")
	c.Flags().StringVar(&out, "out", "", "the `folder` for the files (default one within DIR/replay)")
	addAllowCommands(c, &allowCommands)
	return c
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN=.+-]+`)

func folderName(text string) string {
	name := []rune(unsafeInName.ReplaceAllString(text, "_"))
	return string(name[max(0, len(name)-120):])
}

func (a *app) writeReplay(analysis *runner.Analysis, dir, out string) error {
	tables := map[string]data.Table{
		"data.csv":    analysis.Set.Long(analysis.Schema),
		"truth.csv":   data.Stack(data.Table(analysis.Truth)),
		"results.csv": analysis.Table(),
	}
	again := []string{"deltasim", "analyse", filepath.Join(dir, folder.DesignFile), filepath.Join(out, "data.csv")}
	if bank, ok := analysis.Set.Known.(irt.Bank); ok {
		tables["items.csv"] = bankfile.Table(bank)
		again = append(again, "--items", filepath.Join(out, "items.csv"))
	}
	if where := analysis.Design.Where(analysis.Condition); where != "" {
		again = append(again, "--where", where)
	}
	files := map[string][]byte{}
	for name, t := range tables {
		if t == nil {
			continue
		}
		var text bytes.Buffer
		if err := writeCSV(&text, t); err != nil {
			return err
		}
		path := filepath.Join(out, name)
		if old, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(old, text.Bytes()) {
			return refusef("%s exists, and differs from what replay would write; move it, or choose another folder with --out", path)
		}
		files[path] = text.Bytes()
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := os.WriteFile(path, files[path], 0o666); err != nil {
			return errors.Join(err, os.Remove(path))
		}
		fmt.Fprintln(a.stdout, path)
	}
	a.say("To analyse it again: %s", shellLine(again...))
	return nil
}
