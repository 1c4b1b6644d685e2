package reference

import "testing"

// LaTeX is like R, for pdflatex.
func LaTeX(t testing.TB) string {
	t.Helper()
	return peer(t, "pdflatex", nil, "--version")
}
