package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/termchat"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

func (c *cli) chat() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "chat [TARGET] [PROMPT]",
		Short: "Hold a conversation with an agent",
		Long: `Hold a conversation with an agent, in this terminal.

TARGET is a saved agent, a runtime's id, or a JSON or YAML file that defines an agent.
Without one you choose from a list, or get the agent of the session that you resume.
In the chat, /help lists the keys and / the commands.`,
		Example: `  paddock chat claude
  paddock chat codex --permission-mode plan "How would you add caching?"
  paddock chat --continue
  paddock chat --resume 3f2a`,
		Args:              takes(0, 2),
		ValidArgsFunction: completeTargets,
		RunE: c.with(func(ctx context.Context, services *service.Services, args []string) error {
			return c.holdChat(ctx, services, &flags, args)
		}),
	}
	flags.register(cmd)
	cmd.Flags().Bool("expand", false, "a chat always does this") // So that a command line of run's works here too.
	_ = cmd.Flags().MarkHidden("expand")
	return cmd
}

func (c *cli) holdChat(ctx context.Context, s *service.Services, flags *runFlags, args []string) error {
	if c.served != nil {
		return c.settleServedChat(ctx, s, flags)
	}
	if !newScreen(os.Stdin).terminal || !c.out.terminal || os.Getenv("TERM") == "dumb" {
		return problem.Invalidf(`a chat needs a terminal: in a script or a pipe, use "paddock run"`)
	}
	args = append(args, "", "")
	spec, input, err := flags.request(args[0], c.personBeforeChat())
	if err != nil {
		return problem.Invalid(err)
	}
	input.Text = cmp.Or(args[1], input.Text)
	options := termchat.Options{
		Keyboard: os.Stdin, Screen: c.out.file, Inbox: termchat.NewInbox(),
		Library: c.library(s), FormatCost: formatCost,
	}
	open := c.chatHere
	if c.machine != nil {
		open = c.chatThere
	}
	leave, err := open(ctx, s, flags, preparedRun{Spec: spec, Input: input}, &options)
	if err != nil {
		return err
	}
	defer leave() // Also when the terminal closes, a run goes on.
	c.warnOfBudget(ctx, s)

	ending, err := termchat.Run(ctx, options)
	if ending.SessionID != "" {
		comeBack := "To resume: "
		if ending.Busy {
			comeBack = "The run goes on. To come back: "
		}
		c.err.line(c.err.paint(faint, comeBack) + "paddock chat --resume " + shortID(ending.SessionID))
		c.suggestMerge(flags.worktree)
	}
	return err
}

// chatHere gives the options this machine's chats.
func (c *cli) chatHere(
	ctx context.Context, s *service.Services, flags *runFlags, run preparedRun, options *termchat.Options,
) (leave func(), _ error) {
	if err := c.chooseForChat(ctx, s, &run.Spec); err != nil {
		return nil, err
	}
	chat, err := c.settleChat(ctx, s, c.personBeforeChat(), flags, run)
	if err != nil {
		return nil, err
	}
	chats := runs.NewChats(s.Launcher, options.Inbox.Put)
	chats.Use(chat.Spec)
	chats.FollowQuietly()
	options.Chats, options.Changes = chats, s.Reviews
	options.SessionID, options.Input, options.Settings = chat.SessionID, chat.Input, chat.Spec.Settings()
	return chats.Leave, nil
}

// A settledChat is a chat's command line with nothing left open.
type settledChat struct {
	Spec  runs.Spec
	Input runtimes.UserInput
	// SessionID is empty for a new session.
	SessionID string
}

func (c *cli) settleChat(
	ctx context.Context, s *service.Services, p *person, flags *runFlags, run preparedRun,
) (chat settledChat, err error) {
	run.Spec.Chat = true
	spec, err := c.identify(ctx, s, p, flags, run.Spec, &run.Input)
	if err != nil {
		return chat, err
	}
	if err := c.enterWorktree(ctx, s, p, &spec); err != nil {
		return chat, err
	}
	err = c.askUntilSettled(ctx, s, p, &spec, func() error {
		_, err := s.Launcher.Prepare(ctx, spec)
		return err
	})
	if err != nil {
		return chat, err
	}
	spec.CheckModel = false
	chat = settledChat{Spec: spec, Input: run.Input}

	// A session that is open elsewhere is shown, and its next message then makes the fork.
	shown := spec.Options.ID
	if spec.Origin.Kind == store.Fork && !flags.given.Fork {
		shown = spec.Origin.SessionID
	}
	session, err := s.History.Find(ctx, shown)
	if errors.Is(err, store.ErrNotFound) {
		return chat, nil
	}
	chat.SessionID = session.ID
	if err == nil && spec.Options.Name != "" {
		err = s.History.Rename(ctx, session.ID, spec.Options.Name)
	}
	return chat, err
}

// chooseForChat gives a spec that has no target that of its session, else one that the user picks.
func (c *cli) chooseForChat(ctx context.Context, s *service.Services, spec *runs.Spec) error {
	if spec.Target != "" {
		return nil
	}
	dir := spec.Options.Dir
	if spec.Project != "" && c.machine == nil {
		project, err := s.Projects.Get(ctx, spec.Project)
		if err != nil {
			return err
		}
		dir = project.Dir
	}
	var session history.Session
	var err error
	switch {
	case spec.Continue:
		session, err = c.newestSession(ctx, s, dir)
	case spec.Resume == pickMark:
		session, err = c.pickSession(ctx, s, "", dir)
	case spec.Resume != "":
		if err = c.takeIn(ctx, s); err == nil {
			session, err = c.library(s).Find(ctx, spec.Resume)
		}
	default:
		spec.Target, err = c.pickTarget(ctx, s)
		return err
	}
	spec.Target = cmp.Or(session.Agent, session.Runtime)
	spec.Resume = session.ID
	spec.Continue = false
	return err
}

// personBeforeChat asks on stdout, which a chat has checked to be a terminal, as it has stdin.
func (c *cli) personBeforeChat() *person {
	return &person{screen: c.out, typed: c.findKeyboard().nextLine}
}
