package runs

import (
	"context"
	"strconv"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A PastRun is a recorded run, with the prompt that began it.
type PastRun struct {
	store.Run
	// Input is as it is stored, which is without secrets.
	Input runtimes.UserInput
	// Typed is set if the prompt's /command and @files could act.
	Typed bool
}

// PastRun finds a session's run by its number, where 0 is the last. The ref may also be a run's id.
func (l Launcher) PastRun(ctx context.Context, ref string, number int) (PastRun, error) {
	sessionID, err := Live{Launcher: l}.sessionID(ctx, ref)
	if err != nil {
		return PastRun{}, err
	}
	if session := sessionOfRun(ref); number == 0 && session != "" && session != ref {
		number, _ = strconv.Atoi(ref[len(session)+len(":run"):])
	}
	if err := l.store.RequireHere(ctx, sessionID); err != nil {
		return PastRun{}, err
	}
	runs, err := l.store.Runs(ctx, sessionID)
	switch {
	case err != nil:
		return PastRun{}, err
	case len(runs) == 0:
		return PastRun{}, problem.Invalidf("Paddock has made no run of %s, so it has not seen its files", sessionID)
	case number < 0 || number > len(runs):
		return PastRun{}, problem.Invalidf("there is no run %d: the session has %s",
			number, plural.Count(len(runs), "run"))
	case number == 0:
		number = len(runs)
	}
	run := runs[number-1]
	prompt, _, err := l.promptOfTurn(ctx, sessionID, run.ID)
	if err != nil {
		return PastRun{}, err
	}
	images, err := l.store.Images(ctx, prompt.ID)
	return PastRun{Run: run, Input: runtimes.UserInput{Text: prompt.Text, Images: images}, Typed: !prompt.Passed()}, err
}

// ForkBefore points an identified spec at a new session that has the conversation before a run.
func (l Launcher) ForkBefore(ctx context.Context, spec Spec, run PastRun) (Spec, error) {
	name := spec.Options.Name
	err := l.forkAt(ctx, run.SessionID, run.ID, &spec)
	spec.Options.Name = name
	return spec, err
}

// Capabilities returns what the runtime can do with the plan's options.
func (p Plan) Capabilities() runtimes.Capabilities { return p.can }
