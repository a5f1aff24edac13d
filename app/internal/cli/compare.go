package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/compare"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/timeparse"
	"github.com/paddock-app/paddock/runtimes"
)

type compareFlags struct {
	runFlags
	check, checkTimeout string
	retries             int
	// farDirs are given as NAME=PATH.
	farDirs []string
	// refused names those of run's flags that mean nothing here.
	refused []string
}

func (f *compareFlags) register(cmd *cobra.Command, refused ...string) {
	set := cmd.Flags()
	set.StringVar(&f.check, "check", "", "judge each result by this shell `command` (default: the project's)")
	set.IntVar(&f.retries, "retries", compare.DefaultRetries,
		"send a failed check back to its agent this `number` of times")
	set.StringVar(&f.checkTimeout, "check-timeout", "10m", "end a check after this `time`")
	f.registerOutput(cmd)
	f.runFlags.register(cmd)
	set.Lookup("permission-mode").Usage = "`mode`: ask, accept-edits, plan or bypass (default: accept-edits)"
	set.Lookup("budget").Usage = "stop an entry past this many US `dollars`, retries included"
	set.Lookup("on-limit").Usage = "`action` at a usage limit: fail (the default) or wait"
	f.refused = slices.Concat(refused, []string{"resume", "continue", "fork", "worktree", "with-changes"})
	for _, name := range f.refused {
		_ = set.MarkHidden(name)
	}
}

func (f *compareFlags) request(cmd *cobra.Command, targets string, p *person) (r compare.Request, err error) {
	if i := slices.IndexFunc(f.refused, cmd.Flags().Changed); i >= 0 {
		return r, problem.Invalidf("%s takes no --%s: it makes each entry's session and worktree itself",
			cmd.Name(), f.refused[i])
	}
	r.Targets, err = compare.ParseTargets(targets)
	if err != nil {
		return r, err
	}
	r.CheckTimeout, err = timeparse.ParseDuration(f.checkTimeout)
	if err != nil {
		return r, problem.Invalidf("--check-timeout: %w", err)
	}
	if cmd.Flags().Changed("check") {
		r.Check = &f.check
	}
	r.Retries = f.retries
	r.Spec, r.Input, err = f.runFlags.request("", p)
	if err != nil {
		return r, problem.Invalid(err)
	}
	return r, placeTargets(&r, f.farDirs)
}

const targetsHelp = `A TARGET is a saved agent, a runtime's id or a definition file. TARGET:MODEL names a model,
and the same target may come twice.

The check runs the agents' code with your permissions. Without a check, you judge the results.
It exits with 0 if an entry completed and passed. Then see "paddock comparisons pick".`

func (c *cli) compare() *cobra.Command {
	var flags compareFlags
	cmd := &cobra.Command{
		Use:   "compare TARGET,TARGET... [PROMPT]",
		Short: "Give one prompt to several agents, with your tests as the judge",
		Long: `Give one prompt to several agents, each in a worktree of its own that starts from your files
as they are now. Your checkout stays as it is until you pick one.

TARGET@MACHINE runs on another machine. It starts from the files there, and a pick merges it there.

` + targetsHelp,
		Example: `  paddock compare claude,codex "Fix the flaky login test" --check "npm test"
  paddock compare claude:opus,claude:sonnet "Port the parser" --check "go test ./..." --retries 2 --budget 5
  paddock compare claude,claude@server:opus "Fix the build" --check make --machine-cwd server=/srv/shop`,
		Args: takes(1, 2), ValidArgsFunction: completeTargets,
	}
	flags.register(cmd)
	cmd.Flags().StringArrayVar(&flags.farDirs, "machine-cwd", nil,
		"the folder on a machine, as `NAME=PATH` (default: the same place below its home)")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		person := c.findPerson()
		request, err := flags.request(cmd, args[0], person)
		if err != nil {
			return err
		}
		if err := c.readComparePrompt(ctx, s, person, &flags, args[1:], &request); err != nil {
			return err
		}
		return c.runComparison(ctx, s, person, &flags, request)
	})
	return cmd
}

func (c *cli) readComparePrompt(
	ctx context.Context, s *service.Services, p *person, flags *compareFlags, args []string, r *compare.Request,
) error {
	source, err := c.readPrompt(ctx, &flags.runFlags, args, &r.Input)
	if err != nil {
		return err
	}
	if err := c.handOff(ctx, s, p, flags.handoff, &r.Spec, &r.Input); err != nil {
		return err
	}
	isCommand, files := false, flags.files()
	for _, target := range r.Targets {
		spec, err := s.Launcher.Identify(ctx, runs.Spec{Target: target.Name})
		if err != nil {
			return err
		}
		isCommand = isCommand || s.Launcher.RunsPrompt(spec)
		files = append(files, target.Name)
	}
	prompt := r.Input.Text
	r.Input.Text, err = c.addPiped(ctx, prompt, source, isCommand, files)
	if err != nil {
		return err
	}
	if r.Spec.Expand && !source.fromStdin && r.Input.Text != prompt {
		return problem.Invalidf("--expand would also act on the piped text: save that to a file, and name it as @FILE")
	}
	return nil
}

func (c *cli) replay() *cobra.Command {
	var flags compareFlags
	cmd := &cobra.Command{
		Use:   "replay SESSION TARGET,...",
		Short: "Give a past turn to other agents, from the files as they were",
		Long: `Give the prompt of a past run to other agents, each in a worktree that has the files as they
were before that run. They also get the conversation before it.

` + targetsHelp,
		Example: `  paddock replay 3f2a --run 2 codex,claude:opus --check "make test"`,
		Args:    takes(2, 2), ValidArgsFunction: completeSessions,
	}
	number := cmd.Flags().Int("run", 0, "replay the run with this `number` (default: the last)")
	flags.register(cmd, "from", "digest", "cwd", "project", "task", "image", "expand")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		if cmd.Flags().Changed("run") && *number < 1 {
			return problem.Invalidf("--run takes a number from 1")
		}
		person := c.findPerson()
		request, err := flags.request(cmd, args[1], person)
		if err != nil {
			return err
		}
		past, err := s.Launcher.PastRun(ctx, args[0], *number)
		if err != nil {
			return err
		}
		request.Replay = &past
		return c.runComparison(ctx, s, person, &flags, request)
	})
	return cmd
}

func (c *cli) runComparison(
	ctx context.Context, s *service.Services, p *person, flags *compareFlags, request compare.Request,
) error {
	for _, target := range request.Targets {
		c.connectAsking(ctx, s, target.Machine)
	}
	var plan compare.Plan
	err := c.askUntilSettled(ctx, s, p, &request.Spec, func() (err error) {
		plan, err = prepareAsking(ctx, s, p, request)
		return err
	})
	if err != nil {
		return err
	}
	if flags.detach {
		return c.detachComparison(ctx, s, plan, flags.output)
	}
	progress := c.showProgress(ctx, plan.Comparison, flags.output, p)
	comparison, err := s.Comparisons.Run(ctx, plan, progress.observer())
	progress.finish()
	if err != nil {
		return err
	}
	if err := c.printComparison(comparison, flags.output); err != nil {
		return err
	}
	syncEntries(ctx, s, comparison)
	switch {
	case ctx.Err() != nil:
		return exitCancelled
	case comparison.Succeeded():
		return nil
	case comparison.Status == runtimes.StatusCancelled:
		return exitCancelled
	default:
		return exitFailed
	}
}

func (c *cli) detachComparison(ctx context.Context, s *service.Services, plan compare.Plan, output string) error {
	if err := s.Comparisons.Detach(ctx, plan); err != nil {
		return err
	}
	comparison, err := s.Comparisons.Get(ctx, plan.Comparison.ID)
	if err != nil {
		return err
	}
	if output != "text" {
		return c.printComparison(comparison, output)
	}
	c.out.line(comparison.ID)
	if c.err.terminal {
		c.err.line(c.err.paint(faint, "To see it: paddock comparisons show "+comparison.ID))
	}
	return nil
}

func (c *cli) printComparison(comparison compare.Comparison, output string) error {
	switch output {
	case "json":
		return c.out.json(comparison)
	case "ndjson":
		return json.NewEncoder(c.out.document()).Encode(struct {
			Type string `json:"type"`
			compare.Comparison
		}{Type: "comparison", Comparison: comparison})
	}
	c.err.line("")
	c.showEntries(comparison)
	return nil
}

// comparisonOwner is what a detached comparison's own process runs. Its stdout is its starter's pipe.
func (c *cli) comparisonOwner() *cobra.Command {
	return &cobra.Command{
		Use: compare.OwnerCommand, Hidden: true, Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, args []string) error {
			c.err = c.out
			return c.with(func(ctx context.Context, s *service.Services, _ []string) error {
				return s.Comparisons.Own(ctx, os.Stdin, os.Stdout)
			})(cmd, args)
		},
	}
}

func entryName(entry compare.Entry) string { return fmt.Sprintf("%d %s", entry.Number, entry.Target) }

// oneLine returns the start of a text, for a table's cell.
func oneLine(text string, length int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > length {
		runes = append(runes[:length-1], '…')
	}
	return printable(string(runes))
}
