package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/termchat"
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
	return cmd
}

func (c *cli) holdChat(ctx context.Context, s *service.Services, flags *runFlags, args []string) error {
	if !newScreen(os.Stdin).terminal || !c.out.terminal || os.Getenv("TERM") == "dumb" {
		return problem.Invalidf(`a chat needs a terminal: in a script or a pipe, use "paddock run"`)
	}
	options := termchat.Options{
		Keyboard: os.Stdin, Screen: c.out.File, Inbox: termchat.NewInbox(),
		Library: termchat.Stored{Services: s}, Changes: s.Reviews, FormatCost: formatCost,
	}
	spec, err := c.chatSpec(ctx, s, flags, args, &options)
	if err != nil {
		return err
	}
	c.warnOfBudget(ctx, s)
	chats := runs.NewChats(s.Launcher, options.Inbox.Put)
	defer chats.Leave() // Also when the terminal closes, a run goes on.
	chats.Use(spec)
	chats.FollowQuietly()
	options.Chats = chats
	options.Settings = spec.Settings()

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

// chatSpec settles all that the command line leaves open. It sets the options' session and input.
func (c *cli) chatSpec(
	ctx context.Context, s *service.Services, flags *runFlags, args []string, options *termchat.Options,
) (runs.Spec, error) {
	person := c.personBeforeChat()
	args = append(args, "", "")
	spec, input, err := flags.request(args[0], person)
	if err != nil {
		return spec, problem.Invalid(err)
	}
	input.Text = cmp.Or(args[1], input.Text)
	if err := c.chooseForChat(ctx, s, &spec); err != nil {
		return spec, err
	}
	spec.Chat = true
	if spec, err = c.identify(ctx, s, person, flags, spec, &input); err != nil {
		return spec, err
	}
	if err := c.enterWorktree(ctx, s, person, &spec); err != nil {
		return spec, err
	}
	err = askUntilSettled(ctx, s, person, &spec, func() error {
		_, err := s.Launcher.Prepare(ctx, spec)
		return err
	})
	if err != nil {
		return spec, err
	}
	spec.CheckModel = false
	options.Input = input

	// A session that is open elsewhere is shown, and its next message then makes the fork.
	shown := spec.Options.ID
	if spec.Origin.Kind == store.Fork && !flags.given.Fork {
		shown = spec.Origin.SessionID
	}
	session, err := s.History.Find(ctx, shown)
	if errors.Is(err, store.ErrNotFound) {
		return spec, nil
	}
	options.SessionID = session.ID
	if err == nil && spec.Options.Name != "" {
		err = s.History.Rename(ctx, session.ID, spec.Options.Name)
	}
	return spec, err
}

// chooseForChat gives a spec that has no target that of its session, else one that the user picks.
func (c *cli) chooseForChat(ctx context.Context, s *service.Services, spec *runs.Spec) error {
	if spec.Target != "" {
		return nil
	}
	dir := spec.Options.Dir
	if spec.Project != "" {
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
		if _, err = c.update(ctx, s.History.Import); err == nil {
			session, err = s.History.Find(ctx, spec.Resume)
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

// personBeforeChat reads a line only when it asks, so that it leaves the keyboard to the chat.
func (c *cli) personBeforeChat() *person {
	return &person{screen: c.out, typed: func() <-chan string {
		answer := make(chan string, 1)
		go func() {
			defer close(answer)
			if line, err := bufio.NewReader(os.Stdin).ReadString('\n'); err == nil {
				answer <- strings.TrimSpace(line)
			}
		}()
		return answer
	}}
}
