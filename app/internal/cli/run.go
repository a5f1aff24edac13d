package cli

import (
	"cmp"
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
  paddock run claude --resume 3f2a "Now add a test for it"
  paddock run codex --from 3f2a "Finish the migration"
  git diff | paddock run claude "Review this diff" --output json`,
		Args: takes(1, 2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			offers, _ := completeRuntimes(cmd, args, typed)
			saved, _ := completeAgents(cmd, args, typed)
			return append(saved, offers...), cobra.ShellCompDirectiveDefault
		},
		RunE: c.with(func(ctx context.Context, services *service.Services, args []string) error {
			return c.runPrompt(ctx, services, &flags, args)
		}),
	}
	flags.register(cmd)
	return cmd
}

func (c *cli) runPrompt(ctx context.Context, services *service.Services, flags *runFlags, args []string) error {
	opts, input, err := flags.request()
	if err != nil {
		return problem.Invalid(err)
	}
	source, err := c.readPrompt(ctx, flags, args[1:], &input)
	if err != nil {
		return err
	}
	person := c.findPerson()
	origin, err := c.takeOver(ctx, services, person, flags, &opts, &input)
	if err != nil {
		return err
	}
	if opts.OnPermission, err = flags.permissionPolicy(person); err != nil {
		return problem.Invalid(err)
	}
	plan, err := prepare(ctx, services, person, args[0], flags, opts)
	if err != nil {
		return err
	}
	isCommand := services.Launcher.RunsPrompt(plan)
	input.Text, err = c.addPiped(ctx, input.Text, source, isCommand, append(flags.files(), args[0]))
	if err != nil {
		return err
	}
	plan.Origin = cmp.Or(origin, plan.Origin)
	if plan.Origin.Kind == store.Fork && !opts.Fork {
		c.err.line("The session is open elsewhere, so this run goes on in a fork of it.")
	}
	if flags.trust || len(plan.Untrusted) > 0 && person != nil && flags.onPermission == "ask" && person.trusts(ctx, plan) {
		if err := services.Trust.Add(ctx, plan.Dir); err != nil {
			return err
		}
		plan.Options.Trusted = true
	}
	session, err := services.Launcher.Open(ctx, plan)
	if err != nil {
		return err
	}
	defer session.Close()
	// What a resumed session carries over was accepted, or forced, before.
	if chosen := flags.resume == "" || opts.Model+opts.Effort != ""; chosen && !flags.forceModel {
		if err := services.Launcher.CheckModel(ctx, plan); err != nil {
			return err
		}
	}
	run, err := session.Run(c.showCompiling(ctx), input)
	if err != nil {
		return err
	}
	return c.follow(session, run, flags, person, args[0])
}

// follow shows a run until it ends.
func (c *cli) follow(session *runtimes.Session, run *runtimes.Run, flags *runFlags, person *person, target string) error {
	view := &runView{cli: c, streams: flags.output == "text" && c.out.terminal, quiet: flags.output == "ndjson"}
	events := json.NewEncoder(c.out)
	limited := false
	for event := range run.Events() {
		if failure, ok := event.Body.(runtimes.Failure); ok && failure.Error.Code == runtimes.CodeRateLimit {
			limited = true
		}
		if flags.output == "ndjson" && events.Encode(event) != nil {
			run.Cancel() // The reader has gone.
		}
		view.show(event.Body)
		if request, ok := event.Body.(runtimes.PermissionRequest); ok && flags.onPermission == "ask" {
			view.endLine()
			person.decide(run, request)
		}
	}
	result := run.Wait()
	if err := c.printResult(flags.output, result, session.Capabilities()); err != nil {
		return err
	}
	view.summarise(result, target, session.NativeID() != "" || session.Capabilities().HistorySeed)
	if limited {
		c.err.line("To go on in another agent: paddock run AGENT --from " + shortID(result.SessionID))
	}
	return exitFor(result.Status)
}

// prepare asks, where it can, before a secret goes to a new host.
func prepare(ctx context.Context, s *service.Services, p *person, target string, flags *runFlags, opts runtimes.Options) (runs.Plan, error) {
	if flags.project != "" {
		project, err := s.Projects.Get(ctx, flags.project)
		if err != nil {
			return runs.Plan{}, err
		}
		opts.Dir = project.Dir
	}
	for {
		plan, err := s.Launcher.Prepare(ctx, target, flags.resume, opts, flags.apis...)
		consent, ok := errors.AsType[*runtimes.ConsentError](err)
		if !ok {
			return plan, withFix(err)
		}
		if p == nil || !p.confirms(ctx, fmt.Sprintf("Send the secret %s to %s, now and later?", consent.Name, consent.Host)) {
			return plan, fmt.Errorf("%w\nTo agree for one run, add --key %s", err, consent.Name)
		}
		if err := s.Keys.Agree(ctx, consent.Name, consent.Host); err != nil {
			return plan, err
		}
	}
}

// withFix adds the way out to an error about a missing secret.
func withFix(err error) error {
	if missing, ok := errors.AsType[*runtimes.MissingSecretError](err); ok {
		return fmt.Errorf("%w\nTo store it: paddock keys set %s", err, missing.Name)
	}
	return err
}

func (c *cli) printResult(output string, result runtimes.Result, can runtimes.Capabilities) (err error) {
	switch text := result.Output; {
	case output == "json":
		err = c.out.json(result)
	case output == "text" && !c.out.terminal && text != "":
		// A model's answer is lines of text. A command's output passes as it is.
		if can.ModelSelection && text[len(text)-1] != '\n' {
			text += "\n"
		}
		_, err = fmt.Fprint(c.out, text)
	}
	return err
}

func exitFor(status runtimes.Status) error {
	switch status {
	case runtimes.StatusCompleted:
		return nil
	case runtimes.StatusCancelled:
		return exitCancelled
	default:
		return exitFailed
	}
}
