//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/deltasim/deltasim/cmd/cli"
	"github.com/deltasim/deltasim/runner"
)

// inside returns the CPU seconds of a command in a program that is already
// running. That is another copy of this one, whose memory must stay small.
func (b *bench) inside(args []string) (float64, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	text, err := b.output(append([]string{self, "-inside", "--"}, args...)...)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(text, 64)
}

// timeInside prints the CPU seconds of a command, called through the Go API.
func timeInside(args []string) error {
	seconds, err := mean(func(int) error {
		stdout, err := os.Create("out.txt")
		if err != nil {
			return err
		}
		var stderr strings.Builder
		if cli.Run(context.Background(), runner.Builtin(), args, stdout, &stderr) != 0 {
			err = errors.New(stderr.String())
		}
		return cmp.Or(err, stdout.Close(), removeOutputs("."))
	})
	fmt.Print(seconds)
	return err
}
