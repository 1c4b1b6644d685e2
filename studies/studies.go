// Package studies holds the bundled studies: ordinary designs, with the
// published values that their reports print.
package studies

import (
	"embed"
	"io/fs"
	"strings"

	"github.com/deltasim/deltasim/design"
)

//go:embed *.yaml
var bundle embed.FS

// Names returns the names of the bundled studies.
func Names() []string {
	names, _ := fs.Glob(bundle, "*.yaml") // the pattern is valid
	for i := range names {
		names[i] = strings.TrimSuffix(names[i], ".yaml")
	}
	return names
}

// Source returns a bundled study, and whether there is one by that name.
func Source(name string) (design.Source, bool) {
	text, err := bundle.ReadFile(name + ".yaml")
	return design.Source{Name: name + ".yaml", Text: text, Dir: ".", Bundle: bundle}, err == nil
}
