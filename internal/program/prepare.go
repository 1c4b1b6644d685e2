package program

import (
	"crypto/sha256"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deltasim/deltasim/design"
	"github.com/deltasim/deltasim/helpers"
)

// defaults holds unless the user's environment says otherwise. The workers
// already fill the cores, and results mustn't depend on the order of a set.
var defaults = []string{
	"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1",
	"PYTHONHASHSEED=0", "PYTHONDONTWRITEBYTECODE=1", "PYTHONUNBUFFERED=1",
}

// prepare fills a process's temporary folder, and returns its command.
func prepare(spec *Spec, dir string) (*exec.Cmd, error) {
	library := filepath.Join(dir, "helpers")
	if err := os.CopyFS(library, helpers.Files); err != nil {
		return nil, err
	}
	args := withHelper(spec.Command.Args, library)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = slices.Concat(defaults, os.Environ(), []string{
		"TMPDIR=" + dir, "TMP=" + dir, "TEMP=" + dir,
		"DELTASIM_R=" + filepath.Join(library, "deltasim.R"),
		"PYTHONPATH=" + strings.Join(append([]string{library}, filepath.SplitList(os.Getenv("PYTHONPATH"))...), string(os.PathListSeparator)),
	})
	var err error
	cmd.Dir, err = workingFolder(spec, dir)
	return cmd, err
}

// interpreters has, for each helper, the programs that run it, in lower case and
// without a version or .exe.
var interpreters = map[string][]string{"deltasim.R": {"rscript"}, "deltasim.py": {"python", "py"}}

func plainName(program string) string {
	return strings.TrimRight(strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe"), "0123456789.")
}

// withHelper puts a helper between Rscript or Python and its script, so that
// the script need only define a function.
func withHelper(args []string, library string) []string {
	for helper, names := range interpreters {
		script := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(filepath.Ext(arg), filepath.Ext(helper)) })
		// Only options may come between the two.
		before := script - 1
		for before > 0 && strings.HasPrefix(args[before], "-") {
			before--
		}
		if before >= 0 && slices.Contains(names, plainName(args[before])) {
			return slices.Insert(slices.Clone(args), script, filepath.Join(library, helper))
		}
	}
	return args
}

// workingFolder returns a folder in which the program finds its files by the
// names that the design gives them. That is the design's own, unless the design
// is a run folder's or is bundled: then they are laid out within dir.
func workingFolder(spec *Spec, dir string) (string, error) {
	moved := slices.DeleteFunc(slices.Clone(spec.Files), func(f *design.File) bool { return filepath.IsAbs(f.Name) })
	if !slices.ContainsFunc(moved, func(f *design.File) bool { return f.Path != filepath.Join(spec.Command.Dir, f.Name) }) {
		return spec.Command.Dir, nil
	}
	depth := 1
	for _, f := range moved {
		depth = max(depth, 1+strings.Count(f.Name, ".."))
	}
	work := filepath.Join(dir, strings.Repeat("work/", depth))
	for _, f := range moved {
		path := filepath.Join(work, f.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, f.Content, 0o600); err != nil {
			return "", err
		}
	}
	return work, os.MkdirAll(work, 0o700)
}

// fingerprint sums up the present content of a command's scripts and files.
func fingerprint(spec *Spec) string {
	paths := slices.DeleteFunc(slices.Clone(spec.Command.Args[1:]), func(arg string) bool { return !filepath.IsAbs(arg) })
	for _, f := range spec.Files {
		paths = append(paths, f.Path)
	}
	sum := sha256.New()
	for _, path := range paths {
		content, _ := design.ReadFile(path, maxFrame) // an argument need not be a file
		sum.Write(content)
	}
	return string(sum.Sum(nil))
}
