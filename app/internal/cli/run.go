package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

func (c *cli) run() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run TARGET [PROMPT]",
		Short: "Send a prompt to an agent",
		Long: `Send a prompt to an agent, and record the run.

TARGET is a saved agent, a runtime's id, or a JSON or YAML file that defines an agent.
Text that is piped in is sent after PROMPT, but is never added to a shell command.
With no PROMPT, or with -, the prompt is read from stdin.`,
		Example: `  paddock run claude "Why does the build fail?"
  paddock run codex --permission-mode accept-edits "Fix the failing test"
  paddock run claude --continue "Now add a test for it"
  paddock run codex --from 3f2a "Finish the migration"
  paddock run claude --detach --on-limit wait "Port the parser"
  git diff | paddock run claude "Review this diff" --output json`,
		Args:              takes(1, 2),
		ValidArgsFunction: completeTargets,
		RunE: c.with(func(ctx context.Context, services *service.Services, args []string) error {
			return c.runPrompt(ctx, services, &flags, args)
		}),
	}
	flags.registerOutput(cmd)
	flags.register(cmd)
	return cmd
}

func completeTargets(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	offers, _ := completeRuntimes(cmd, args, typed)
	saved, _ := completeAgents(cmd, args, typed)
	return append(saved, offers...), cobra.ShellCompDirectiveDefault
}

func (c *cli) runPrompt(ctx context.Context, services *service.Services, flags *runFlags, args []string) error {
	person := c.findPerson()
	if c.served != nil {
		run := c.served.prepared(flags)
		spec, err := c.identify(ctx, services, person, flags, run.Spec, &run.Input)
		if err != nil {
			return err
		}
		return c.startRun(ctx, services, person, flags, spec, run.Input)
	}
	spec, input, err := flags.request(args[0], person)
	if err != nil {
		return problem.Invalid(err)
	}
	source, err := c.readPrompt(ctx, flags, args[1:], &input)
	if err != nil {
		return err
	}
	if c.machine != nil {
		return c.runThere(ctx, services, flags, preparedRun{Spec: spec, Input: input}, source)
	}
	spec, err = c.identify(ctx, services, person, flags, spec, &input)
	if err != nil {
		return err
	}
	isCommand := services.Launcher.RunsPrompt(spec)
	input.Text, err = c.withPiped(ctx, flags, preparedRun{Spec: spec, Input: input}, source, isCommand)
	if err != nil {
		return err
	}
	return c.startRun(ctx, services, person, flags, spec, input)
}

func (c *cli) withPiped(
	ctx context.Context, flags *runFlags, run preparedRun, source promptSource, isCommand bool,
) (string, error) {
	text, err := c.addPiped(ctx, run.Input.Text, source, isCommand, append(flags.files(), run.Spec.Target))
	if err == nil && run.Spec.Expand && !source.fromStdin && text != run.Input.Text {
		err = problem.Invalidf("--expand would also act on the piped text: save that to a file, and name it as @FILE")
	}
	return text, err
}

func (c *cli) startRun(
	ctx context.Context, services *service.Services, person *person, flags *runFlags,
	spec runs.Spec, input runtimes.UserInput,
) error {
	if err := c.enterWorktree(ctx, services, person, &spec); err != nil {
		return err
	}
	c.warnOfBudget(ctx, services)
	if flags.detach {
		return c.detach(ctx, services, person, spec, input, flags.output)
	}
	var watch *runs.Watch
	err := c.askUntilSettled(ctx, services, person, &spec, func() (err error) {
		watch, err = c.start(ctx, services, spec, input)
		return err
	})
	if err != nil {
		return err
	}
	defer watch.Close()
	defer c.suggestMerge(flags.worktree)
	return c.follow(c.untilTheEnd(ctx), watch, follower{output: flags.output, person: person, owns: true})
}

func (c *cli) detach(
	ctx context.Context, s *service.Services, p *person, spec runs.Spec, input runtimes.UserInput, output string,
) error {
	var receipt runs.Receipt
	err := c.askUntilSettled(ctx, s, p, &spec, func() (err error) {
		receipt, err = s.Launcher.Detach(ctx, spec, input)
		return err
	})
	if err != nil {
		return err
	}
	c.served.emit(commandEvent{Session: receipt.SessionID})
	switch output {
	case "json":
		return c.out.json(receipt)
	case "ndjson":
		return json.NewEncoder(c.out.document()).Encode(receipt)
	}
	c.out.line(printable(receipt.SessionID))
	if c.err.terminal {
		c.err.line(c.err.paint(faint, "To watch it: paddock attach "+shortID(receipt.SessionID)))
	}
	return nil
}

// identify settles the session that the flags mean. For a handoff, it puts the digest
// before the prompt.
func (c *cli) identify(
	ctx context.Context, s *service.Services, p *person, flags *runFlags, spec runs.Spec, input *runtimes.UserInput,
) (runs.Spec, error) {
	if spec.Resume == pickMark {
		var err error
		spec.Resume, err = c.pickFor(ctx, s, spec)
		if err != nil {
			return spec, err
		}
	} else if spec.Resume != "" || spec.Continue {
		if _, err := c.update(ctx, s.History.Import); err != nil {
			return spec, err
		}
	}
	if err := c.handOff(ctx, s, p, flags.handoff, &spec, input); err != nil {
		return spec, err
	}
	spec, err := s.Launcher.Identify(ctx, spec)
	if spec.Origin.Kind == store.Fork && !flags.given.Fork {
		c.err.line("The session is open elsewhere, so this goes on in a fork of it.")
	}
	return spec, err
}

// pickFor offers the target's sessions in the spec's workspace, and returns the id of one.
func (c *cli) pickFor(ctx context.Context, s *service.Services, spec runs.Spec) (string, error) {
	if c.machine != nil {
		session, err := c.pickSession(ctx, s, s.Launcher.RuntimeOf(ctx, spec.Target), spec.Options.Dir)
		return session.ID, err
	}
	spec.Resume = ""
	spec, err := s.Launcher.Identify(ctx, spec)
	if err != nil {
		return "", err
	}
	session, err := c.pickSession(ctx, s, spec.Runtime, spec.Options.Dir)
	return session.ID, err
}

// askUntilSettled calls start again each time that the user has answered what it failed
// for: whether to trust the folder, or to send a secret to a new host.
func (c *cli) askUntilSettled(
	ctx context.Context, s *service.Services, p *person, spec *runs.Spec, start func() error,
) error {
	for {
		err := start()
		if untrusted, ok := errors.AsType[*runs.TrustError](err); ok {
			spec.AskTrust = false
			spec.Trust = p.trusts(ctx, untrusted)
			continue
		}
		consent, ok := errors.AsType[*runtimes.ConsentError](err)
		if !ok {
			return c.withFix(err)
		}
		question := fmt.Sprintf("Send the secret %s to %s, now and later?", consent.Name, consent.Host)
		if p == nil || !p.confirms(ctx, question) {
			return fmt.Errorf("%w\nTo agree for one run, add --key %s", err, consent.Name)
		}
		if err := s.Keys.Agree(ctx, consent.Name, consent.Host); err != nil {
			return err
		}
	}
}

// withFix adds the way out to an error about a missing secret.
func (c *cli) withFix(err error) error {
	missing, ok := errors.AsType[*runtimes.MissingSecretError](err)
	switch {
	case !ok:
		return err
	case c.served != nil:
		return fmt.Errorf("%w on %s\nTo send yours with each run that needs it: paddock keys link %s --machine %[2]s",
			err, c.served.Machine, missing.Name)
	}
	return fmt.Errorf("%w\nTo store it: paddock keys set %s", err, missing.Name)
}
