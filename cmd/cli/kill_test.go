//go:build unix

package cli_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

var kills = flag.Int("kills", 4, "how many runs to kill, and how many to give a full disk")

// study returns the command of a study that takes about half a second.
func study(dir string, workers int, more ...string) *exec.Cmd {
	return exec.Command("deltasim", append([]string{"run", "chalmers-2025", "--out", dir, "--workers", fmt.Sprint(workers), "--set", "report=",
		"--set", "generate.persons=100", "--set", "factors.theta=[0, 1]", "--set", "replications=200"}, more...)...)
}

func mustRun(t *testing.T, c *exec.Cmd) {
	t.Helper()
	if output, err := c.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", c.Args, err, output)
	}
}

// unbroken runs the study, and returns its folder and the time it took.
func unbroken(t *testing.T) (string, time.Duration) {
	dir, start := filepath.Join(t.TempDir(), "whole"), time.Now()
	mustRun(t, study(dir, 2))
	return dir, time.Since(start)
}

func sameTables(t *testing.T, whole, dir string) {
	t.Helper()
	for _, name := range []string{"summary.parquet", "replications.parquet", "problems.parquet", "design.yaml"} {
		want, _ := os.ReadFile(filepath.Join(whole, name))
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s differs from the unbroken run's (%v)", name, err)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, ".work")); err == nil {
		t.Error("working files are left")
	}
}

// prepare leaves a folder as one of three kinds of run finds it, and returns
// that run's further arguments: a new run, an extension, or a replacement.
func prepare(t *testing.T, dir string, kind int) []string {
	switch kind % 3 {
	case 1:
		mustRun(t, study(dir, 2, "--set", "replications=30"))
	case 2:
		mustRun(t, study(dir, 2, "--set", "replications=5", "--set", "seed=1"))
		return []string{"--replace"}
	}
	return nil
}

func TestKilledRunsCarryOn(t *testing.T) {
	t.Parallel()
	whole, took := unbroken(t)
	random := rand.New(rand.NewPCG(uint64(*kills), 1))
	for killed, i := 0, 0; killed < *kills; i++ {
		dir := filepath.Join(filepath.Dir(whole), "killed")
		more := prepare(t, dir, i)
		signal := []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT}[random.IntN(4)]
		c := study(dir, 1+random.IntN(5), more...)
		if err := c.Start(); err != nil {
			t.Fatal(err)
		}
		start := time.Now()
		timer := time.AfterFunc(time.Duration(1.1*random.Float64()*float64(took)), func() { _ = c.Process.Signal(signal) })
		if exit, ok := errors.AsType[*exec.ExitError](c.Wait()); ok {
			if killed++; exit.Exited() && exit.ExitCode() != 130 {
				t.Errorf("after %v: %v", signal, exit)
			}
		} else {
			took = time.Since(start) // the machine has become quicker
		}
		timer.Stop()
		mustRun(t, study(dir, 1+random.IntN(5), more...))
		sameTables(t, whole, dir)
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}
}

// With DELTASIM_FULL_DISK set, the disk is a small tmpfs, which takes root.
// Otherwise a limit on the size of files stands in for it.
func TestFullDisksLoseNothing(t *testing.T) {
	t.Parallel()
	whole, _ := unbroken(t)
	info, err := os.Stat(filepath.Join(whole, "replications.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	disk, real := t.TempDir(), os.Getenv("DELTASIM_FULL_DISK") != ""
	resize := func(bytes int64) { mustRun(t, exec.Command("mount", "-o", fmt.Sprint("remount,size=", bytes), disk)) }
	if real {
		mustRun(t, exec.Command("mount", "-t", "tmpfs", "tmpfs", disk))
		defer mustRun(t, exec.Command("umount", disk))
	}
	random := rand.New(rand.NewPCG(uint64(*kills), 2))
	for i := range *kills {
		dir := filepath.Join(disk, "full")
		more := prepare(t, dir, i)
		c, room := study(dir, 1+random.IntN(5), more...), random.Int64N(info.Size())
		if real { // which may fill while the log is written, or the tables
			var used syscall.Statfs_t
			if err := syscall.Statfs(disk, &used); err != nil {
				t.Fatal(err)
			}
			resize(int64(used.Blocks-used.Bfree)*int64(used.Bsize) + 4096 + 2*room)
		} else {
			c = exec.Command("sh", append([]string{"-c", fmt.Sprintf(`ulimit -f %d && exec "$@"`, room/1024), "sh"}, c.Args...)...)
		}
		output, err := c.CombinedOutput()
		if c.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), "file too large") && !strings.Contains(string(output), "no space left") {
			t.Errorf("with room for %d bytes: %v\n%s", room, err, output)
		}
		if real {
			resize(1 << 30)
		}
		mustRun(t, study(dir, 1+random.IntN(5), more...))
		sameTables(t, whole, dir)
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}
}
