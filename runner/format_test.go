package runner_test

import (
	"maps"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/internal/reference"
	"github.com/deltasim/deltasim/results/folder"
	"github.com/deltasim/deltasim/runner"
)

// The folders in testdata were written by the first release, and are never to
// be written again: every later release must open them, whole. The unfinished
// one is the finished one, interrupted while it was being extended.
func TestFormat1(t *testing.T) {
	l := newLaboratory(t)
	l.must(os.CopyFS(l.dir, os.DirFS("testdata/format-1")))
	stored := map[string][]row{}
	for _, table := range []string{"summary", "replications", "problems", "units"} {
		if stored[table] = l.read("finished", table); len(stored[table]) == 0 {
			t.Fatalf("%s has no rows", table)
		}
	}
	// sameNumbers allows for another kind of CPU.
	sameNumbers := func(dir, table string, tolerance float64) {
		t.Helper()
		rows := l.read(dir, table)
		for i := 0; i < len(rows) && len(rows) == len(stored[table]); i++ {
			for column, want := range stored[table][i] {
				if got := rows[i][column]; math.IsNaN(rows[i].number(column)) && got != want && column != "test_statistics" {
					t.Fatalf("%s row %d: %s is %q, and was %q", table, i+1, column, got, want)
				} else if column != "result_key" {
					reference.Near(t, table+" "+column, rows[i].number(column), stored[table][i].number(column), tolerance)
				}
			}
		}
		if len(rows) != len(stored[table]) {
			t.Errorf("%s has %d rows, and had %d", table, len(rows), len(stored[table]))
		}
	}

	// The measures have changed since, so its tables are written again from its
	// replications, with nothing computed.
	before, err := folder.ReadManifest(l.path("finished"))
	l.must(err)
	s, err := runner.LoadFolder(l.path("finished"), runner.Builtin())
	l.must(err)
	outcome, err := s.Run(t.Context(), runner.Options{Out: l.path("finished")})
	if l.must(err); outcome.Computed != 0 || !outcome.Complete || outcome.Seed != 1<<63+1 || outcome.Fingerprint == before.Fingerprint {
		t.Errorf("got %+v", outcome)
	}
	sameNumbers("finished", "summary", 1e-12)
	for _, table := range []string{"replications", "problems", "units"} {
		if !slices.EqualFunc(l.read("finished", table), stored[table], maps.Equal) {
			t.Errorf("%s has changed", table)
		}
	}

	// If this fails, a kind's numbers have changed: raise its Version.
	l.run(s, runner.Options{Out: "fresh", KeepUnits: true})
	sameNumbers("fresh", "units", 1e-3)

	r, err := runner.Read(l.path("unfinished"), runner.Builtin())
	l.must(err)
	_, err = r.Tables(t.Context(), &design.Table{Measure: "bias"})
	if l.must(err); r.Incomplete != "INCOMPLETE: the folder holds 93 of the study's 128 results (72.6%)." {
		t.Errorf("the unfinished folder says %q", r.Incomplete)
	}
	s, err = runner.LoadFolder(l.path("unfinished"), runner.Builtin())
	l.must(err)
	if outcome, err = s.Run(t.Context(), runner.Options{Out: l.path("unfinished")}); err != nil || !outcome.Complete || outcome.Computed != 10 {
		t.Errorf("carrying on gave %+v, %v", outcome, err)
	}
}
