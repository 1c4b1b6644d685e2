// Package deltasim is a framework for Monte Carlo simulation studies. It has no
// code of its own: the program is cmd/deltasim, package runner runs a study
// from Go, and the packages under estimators are plain statistics.
package deltasim
