package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/paddock-app/paddock/app/internal/machines/wire"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A preparedRun is a run's command line, with the files and the input that it names.
type preparedRun struct {
	Spec  runs.Spec
	Input runtimes.UserInput
	// From is a session of the far side to take over, and Digest the user's own digest of it.
	From, Digest string
}

// runThere is runPrompt on the near side.
func (c *cli) runThere(
	ctx context.Context, s *service.Services, flags *runFlags, run preparedRun, source promptSource,
) error {
	isCommand, err := s.Launcher.TargetRunsPrompt(ctx, run.Spec.Target)
	if err != nil {
		return err
	}
	run.Input.Text, err = c.withPiped(ctx, flags, run, source, isCommand)
	if err != nil {
		return err
	}
	originID, err := c.handOffThere(ctx, s, flags.handoff, &run)
	if err != nil {
		return err
	}
	if err := c.connect(ctx); err != nil {
		return err
	}
	if run.Spec.Resume == pickMark {
		run.Spec.Resume, err = c.pickFor(ctx, s, run.Spec)
		if err != nil {
			return err
		}
	}
	c.warnOfBudget(ctx, s)
	bringing, err := c.machine.BringFor(ctx, s.Launcher.NeedOf(ctx, run.Spec))
	if err != nil {
		return err
	}
	remote := c.newRemoteCommand([]string{run.Spec.Target})
	remote.request.Run, remote.request.Follows = &run, true
	err = remote.run(bringing)
	if remote.sessionID == "" {
		return err
	}
	c.linkHandoff(ctx, s, remote.sessionID, originID)
	if errors.Is(err, wire.ErrRestarted) && !flags.detach {
		err = c.attachAgain(ctx, remote, flags.output)
	}
	if !flags.detach {
		c.bringHistory(ctx, s)
	}
	return err
}

// bringHistory puts what has just happened there in this machine's history, if that is quick.
func (c *cli) bringHistory(ctx context.Context, s *service.Services) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if c.machine.Info().State == wire.Connected {
		_, _ = s.History.SyncMachine(ctx, c.machine.Name, nil) // The next sync does the rest.
	}
}

// attachAgain follows a run whose output the far side has lost, as after a day without a connection.
func (c *cli) attachAgain(ctx context.Context, lost *remoteCommand, output string) error {
	if lost.printed {
		return fmt.Errorf("%w. To see the whole run: paddock attach %s", wire.ErrRestarted, shortID(lost.sessionID))
	}
	remote := c.newRemoteCommand([]string{c.machine.FarID(lost.sessionID)})
	remote.request.CommandLine = []string{"attach", "--output", output, "SESSION"}
	remote.person, remote.request.Follows = lost.person, true
	return remote.run(ctx)
}

// handOffThere leaves --from to the far side if that has the session. Otherwise it puts the
// digest before the prompt, and returns the session's id.
func (c *cli) handOffThere(
	ctx context.Context, s *service.Services, f handoffFlags, run *preparedRun,
) (originID string, _ error) {
	if f.from == "" {
		return "", nil
	}
	location, err := s.History.MachineOf(ctx, f.from)
	if err != nil {
		return "", err
	}
	if location.Machine == "" {
		_, err = c.findFresh(ctx, s, f.from)
	}
	isUnknown := errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrAmbiguous)
	if isUnknown || c.machine.Is(ctx, location.Machine) {
		run.From, run.Digest = location.SessionID, f.digestText
		return "", nil
	}
	c.catchUpWith(ctx, s, location.Machine)
	handoff, err := s.History.Handoff(ctx, f.from)
	if err != nil {
		return "", err
	}
	run.Spec.Origin = runs.Origin{Kind: store.Handoff}
	run.Input.Text = cmp.Or(f.digestText, handoff.Digest) + "\n\n" + cmp.Or(run.Input.Text, handoff.Instruction)
	return handoff.SessionID, nil
}

func (c *cli) linkHandoff(ctx context.Context, s *service.Services, sessionID, originID string) {
	if originID == "" {
		return
	}
	if err := s.History.LinkHandoff(context.WithoutCancel(ctx), sessionID, originID); err != nil {
		c.warn("The two sessions could not be linked: " + err.Error())
	}
}

// prepared returns the near side's run, with its folders as this machine has them.
func (cmd *servedCommand) prepared(flags *runFlags) preparedRun {
	run := *cmd.Run
	flags.handoff = handoffFlags{from: run.From, digestText: run.Digest}
	run.Spec.ExpandHome()
	return run
}

// start gives a served command's run a keeper of its own, so that only Ctrl+C ends it.
func (c *cli) start(
	ctx context.Context, s *service.Services, spec runs.Spec, input runtimes.UserInput,
) (*runs.Watch, error) {
	if c.served == nil {
		return s.Launcher.Start(c.showCompiling(ctx), spec, input)
	}
	watch, err := s.Launcher.StartDetached(ctx, spec, input)
	if err != nil {
		return nil, err
	}
	c.served.emit(commandEvent{Session: watch.SessionID})
	context.AfterFunc(ctx, func() {
		if c.served.present.Err() == nil {
			watch.Stop()
		}
	})
	return watch, nil
}

// untilTheEnd outlasts Ctrl+C, after which there is still a run's end to show.
func (c *cli) untilTheEnd(ctx context.Context) context.Context {
	if c.served != nil {
		return c.served.present
	}
	return context.WithoutCancel(ctx)
}
