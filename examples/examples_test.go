package examples

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deltasim/deltasim/internal/reference"
)

// TestExtend builds the module in extend, which can see only the public API.
func TestExtend(t *testing.T) {
	dir := t.TempDir()
	run := func(args ...string) string {
		t.Helper()
		var stderr strings.Builder
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Stderr = "extend", &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", args, err, &stderr)
		}
		return string(out)
	}
	// The example lists no indirect requirements, which would go stale. Go adds
	// them to a copy of its go.mod, with the checkout's sums.
	for from, to := range map[string]string{"extend/go.mod": "go.mod", "../go.sum": "go.sum"} {
		content, err := os.ReadFile(from)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, to), content, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	program, out := filepath.Join(dir, "extend.exe"), filepath.Join(dir, "run")
	run("go", "build", "-mod=mod", "-modfile", filepath.Join(dir, "go.mod"), "-buildvcs=false", "-ldflags=-s", "-o", program)
	run(program, "run", "design.yaml", "--out", out, "--format", "csv")

	// Taken for independent, an AR(1) series has too small a standard error by √((1 + ρ)/(1 − ρ)), if it is long.
	rows, _ := reference.Read(t, filepath.Join(out, "summary.csv"))
	rows = slices.DeleteFunc(rows, func(r reference.Row) bool { return r["method"] != "independent" || r["measure"] != "missed_low" })
	if len(rows) != 2 {
		t.Fatalf("got the rows %v", rows)
	}
	for _, r := range rows {
		want := distuv.UnitNormal.CDF(-1.96 * math.Sqrt((1-r.Float("rho"))/(1+r.Float("rho"))))
		reference.Near(t, "missed_low at rho "+r["rho"], r.Float("value"), want, 4*r.Float("mcse"))
	}
}
