package cli

import (
	"context"
	"errors"

	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/machines/wire"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/termchat"
)

// chatThere has the far side settle a chat's command line, and gives the options that machine's chats.
func (c *cli) chatThere(
	ctx context.Context, s *service.Services, flags *runFlags, run preparedRun, options *termchat.Options,
) (leave func(), _ error) {
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	need := s.Launcher.NeedOf(ctx, run.Spec) // Before the target can be one that the far side has named.
	if err := c.chooseForChat(ctx, s, &run.Spec); err != nil {
		return nil, err
	}
	need.Targets = append(need.Targets, run.Spec.Target)
	originID, err := c.handOffThere(ctx, s, flags.handoff, &run)
	if err == nil && run.Spec.Resume == pickMark {
		run.Spec.Resume, err = c.pickFor(ctx, s, run.Spec)
	}
	if err != nil {
		return nil, err
	}
	bringing, err := c.machine.BringFor(ctx, need)
	if err != nil {
		return nil, err
	}
	remote := c.newRemoteCommand(nil)
	remote.request.Run, remote.person = &run, c.personBeforeChat()
	remote.request.HasPerson = true
	if err := remote.run(bringing); err != nil {
		return nil, err
	}
	if remote.chat == nil {
		return nil, errors.New(c.machine.Name + " did not start the chat")
	}
	c.linkHandoff(ctx, s, remote.sessionID, originID)
	if remote.chat.SessionID != "" {
		options.SessionID, err = c.machine.NoteSession(ctx, remote.chat.SessionID)
		if err != nil {
			return nil, err
		}
	}

	need.Targets = []string{run.Spec.OnLimit} // Each message brings its own agent.
	chats := c.machine.Chats(options.Inbox.Put)
	chats.Use(remote.chat.Spec, need)
	chats.FollowQuietly()
	far := termchat.Remote{Machine: c.machine, Services: s}
	options.Chats, options.Changes, options.Files = chats, far, far
	options.Input, options.Settings = remote.chat.Input, remote.chat.Spec.Settings()
	options.Machine = c.machine.Name
	options.Offline = func() bool { return c.machine.Info().State != wire.Connected }
	s.Machines.OnChange(func(machines.Info) { options.Inbox.Put(runs.Update{}) }) // It has the screen drawn again.
	return func() {
		chats.Leave()
		c.bringHistory(ctx, s)
	}, nil
}

// settleServedChat is the far half of chatThere.
func (c *cli) settleServedChat(ctx context.Context, s *service.Services, flags *runFlags) error {
	chat, err := c.settleChat(ctx, s, c.findPerson(), flags, c.served.prepared(flags))
	if err != nil {
		return err
	}
	chat.Spec.Brought = nil
	c.served.emit(commandEvent{Session: chat.Spec.Options.ID})
	c.served.emit(commandEvent{Chat: &chat})
	return nil
}

// library has the sessions and agents of the command's machine.
func (c *cli) library(s *service.Services) termchat.Library {
	if c.machine != nil {
		return termchat.Remote{Machine: c.machine, Services: s}
	}
	return termchat.Stored{Services: s}
}
