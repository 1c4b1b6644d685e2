package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deltasim/deltasim/results/folder"
	"github.com/deltasim/deltasim/runner"
)

// A submission is a study on its way to Slurm.
type submission struct {
	runFlags
	shards  int
	dryRun  bool
	options []string // for sbatch

	design string // as the jobs name it
	dir    string // the run folder, in full
}

func (a *app) submitCommand() *cobra.Command {
	var sub submission
	c := &cobra.Command{
		Use:   "submit DESIGN --shards N [-- SBATCH OPTIONS]",
		Short: "Run a study as a Slurm job array, and merge it when that ends",
		Long: "Submit writes its scripts and logs to the run folder's slurm subfolder.\n" +
			"Submitting again runs only what is missing.",
		Example: "  deltasim submit chalmers-2025 --shards 20 -- --cpus-per-task=4 --time=1:00:00",
		Args: func(c *cobra.Command, args []string) error {
			if dash := c.ArgsLenAtDash(); dash >= 0 {
				args, sub.options = args[:dash], args[dash:]
			}
			return cobra.ExactArgs(1)(c, args)
		},
		RunE: func(c *cobra.Command, args []string) error {
			if sub.shards < 1 || sub.shards > runner.MaxShards {
				return refusef("--shards must be from 1 to %d, not %d", runner.MaxShards, sub.shards)
			}
			sub.design = args[0]
			if submitted, ok := lastSubmitted(args[0]); ok || isRunFolder(args[0]) {
				sub.design, sub.Out = cmp.Or(submitted, args[0]), cmp.Or(sub.Out, args[0])
			}
			return a.submit(c.Context(), &sub)
		},
	}
	sub.runFlags.add(c)
	c.Flags().IntVar(&sub.shards, "shards", 0, "the `number` of array tasks")
	c.Flags().BoolVar(&sub.dryRun, "dry-run", false, "write the scripts and print the sbatch commands, but submit nothing")
	_ = c.MarkFlagRequired("shards") // the flag exists
	return c
}

// lastSubmitted returns the design that was last submitted for a run folder,
// unless the folder's own is newer.
func lastSubmitted(dir string) (string, bool) {
	path := filepath.Join(dir, "slurm", folder.DesignFile)
	submitted, err := os.Stat(path)
	if err != nil {
		return "", false
	}
	if own, err := os.Stat(filepath.Join(dir, folder.DesignFile)); err == nil && own.ModTime().After(submitted.ModTime()) {
		return "", false
	}
	return path, true
}

func (a *app) submit(ctx context.Context, sub *submission) error {
	s, err := sub.study(a, sub.design)
	if err != nil {
		return err
	}
	if err := s.Permit(sub.AllowCommands); err != nil {
		return err
	}
	if _, err := exec.LookPath("sbatch"); err != nil && !sub.dryRun {
		return refusef("sbatch is not on the PATH; submit from a Slurm login node, or add --dry-run to write the scripts only")
	}
	if sub.dir, err = filepath.Abs(s.Dir(sub.Options)); err != nil {
		return err
	}
	if entries, _ := os.ReadDir(sub.file("")); len(entries) > 0 {
		if script, _ := os.ReadFile(sub.file("merge.sh")); !strings.HasPrefix(string(script), scriptHead) {
			return refusef("%s holds other files than submit's; move it, or choose another folder with --out", sub.file(""))
		}
	}
	if jobs := sub.queued(ctx); jobs != "" {
		return refusef("Slurm still has jobs for %s (%s); wait for them, or scancel them", sub.dir, jobs)
	}
	owed, finished, err := s.OwedShards(ctx, sub.Options, sub.shards)
	if err != nil || finished {
		if finished {
			a.say("Nothing to submit: %s has it all.", sub.dir)
		}
		return err
	}
	if err := sub.writeScripts(s); err != nil {
		return err
	}

	var jobs []string
	sbatch := func(script, log string, ours ...string) error {
		// In the name of a log, Slurm takes % for a pattern.
		log = filepath.Join(strings.ReplaceAll(sub.file(""), "%", "%%"), log)
		args := slices.Concat([]string{"--parsable", "--job-name=" + s.Design.Name, "--output=" + log}, sub.options, ours, []string{sub.file(script)})
		if sub.dryRun {
			fmt.Fprintln(a.stdout, "sbatch", shellLine(args...))
			jobs = append(jobs, "JOBID")
			return nil
		}
		command := exec.CommandContext(ctx, "sbatch", args...)
		command.Stderr = a.stderr
		reply, err := command.Output()
		if err != nil {
			return fmt.Errorf("sbatch %s: %w", sub.file(script), err)
		}
		job, _, _ := strings.Cut(strings.TrimSpace(string(reply)), ";")
		jobs = append(jobs, job)
		fmt.Fprintln(a.stdout, job)
		return os.WriteFile(sub.file("jobs"), []byte(strings.Join(jobs, ",")+"\n"), 0o666)
	}
	var after []string
	if len(owed) > 0 {
		if err := sbatch("shard.sh", "shard-%a.log", "--array="+arrayOf(owed)); err != nil {
			return err
		}
		// After any outcome, since merge then names the shards that are missing.
		after = []string{"--dependency=afterany:" + jobs[0]}
	}
	if err := sbatch("merge.sh", "merge.log", after...); err != nil || sub.dryRun {
		return err
	}
	a.say("Submitted %d of %s, and the merge into %s. The logs go to %s.", len(owed), count(sub.shards, "shard"), sub.dir, sub.file(""))
	return nil
}

func (sub *submission) file(name string) string { return filepath.Join(sub.dir, "slurm", name) }

// queued returns the jobs of the last submission that have not ended.
func (sub *submission) queued(ctx context.Context) string {
	last, err := os.ReadFile(sub.file("jobs"))
	if err != nil {
		return ""
	}
	// squeue fails for jobs that Slurm has forgotten, which have ended too.
	active, _ := exec.CommandContext(ctx, "squeue", "--noheader", "--format=%F", "--jobs="+strings.TrimSpace(string(last))).Output()
	return strings.Join(slices.Compact(slices.Sorted(strings.FieldsSeq(string(active)))), ", ")
}

// arrayOf writes ascending numbers as Slurm does: 1-3,7.
func arrayOf(numbers []int) string {
	var parts []string
	for first, i := 0, 0; i < len(numbers); i++ {
		if i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			continue
		}
		part := strconv.Itoa(numbers[first])
		if i > first {
			part += "-" + strconv.Itoa(numbers[i])
		}
		parts, first = append(parts, part), i+1
	}
	return strings.Join(parts, ",")
}
