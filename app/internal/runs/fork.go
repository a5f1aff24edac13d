package runs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/store"
)

// forkAt points a spec at a new session that has all of another before one of its turns.
// With no turn, it has all of it.
func (l Launcher) forkAt(ctx context.Context, sessionID, turnID string, spec *Spec) error {
	session, err := l.store.Session(ctx, sessionID)
	if err != nil {
		return err
	}
	if session.Machine != "" {
		return store.OnOtherMachine(session.ID, session.Machine)
	}
	if spec.Options.Name, err = l.forkName(ctx, session); err != nil {
		return err
	}
	var before time.Time
	if turnID != "" {
		var prompt store.Message
		if prompt, before, err = l.promptOfTurn(ctx, session.ID, turnID); err != nil {
			return err
		}
		// Sending a program's text again must not make it act, since it may be a stranger's.
		couldAct := strings.HasPrefix(prompt.Text, "/") || strings.Contains(prompt.Text, "@")
		if prompt.Passed() && couldAct {
			spec.Expand = false
		}
		if session, err = l.ownerOfTurn(ctx, session, before); err != nil {
			return err
		}
	}
	spec.Options.ID = uuid.NewString()
	spec.Origin = Origin{SessionID: session.ID, Kind: store.Fork, Before: before, MaySeed: true}
	if session.Resumable && session.Runtime == spec.Runtime {
		spec.Options.NativeID, spec.Options.Fork = session.NativeID, true
		spec.Options.ForkBefore = before
	}
	return nil
}

// ownerOfTurn goes up from a fork to the session from which it has inherited a turn.
func (l Launcher) ownerOfTurn(ctx context.Context, session store.Session, start time.Time) (store.Session, error) {
	for start.Before(session.StartedAt) {
		parent, isFork, err := l.forkParent(ctx, session.ID)
		if err != nil || !isFork {
			return session, err
		}
		if session, err = l.store.Session(ctx, parent.SessionID); err != nil {
			return session, err
		}
	}
	return session, nil
}

var forkSuffix = lazyregexp.New(` \(fork \d+\)$`)

// forkName numbers the forks of a session and of its forks, which would all have one title.
func (l Launcher) forkName(ctx context.Context, session store.Session) (string, error) {
	title := forkSuffix().ReplaceAllString(session.Title, "")
	nearby, err := l.store.Sessions(ctx, store.Filter{Root: session.Root, Limit: 500})
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s (fork %d)", title, n)
		if !slices.ContainsFunc(nearby, func(other store.Session) bool { return other.Title == name }) {
			return name, err
		}
	}
}
