// Package cli is the command: cobra commands over package service. Results go to
// stdout; progress, questions and errors go to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/paddock-app/paddock/app/internal/instance"
	"github.com/paddock-app/paddock/app/internal/machines"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
)

// An exitStatus is an outcome that has been reported already.
type exitStatus int

const (
	exitFailed    exitStatus = 1
	exitInvalid   exitStatus = 2
	exitCancelled exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// cli is one invocation.
type cli struct {
	program  runs.Program
	out, err *screen
	// keyboard is nil until it is first looked for.
	keyboard *keyboard
	// working is set once the command line has been accepted.
	working bool
	// leftStdin is set if a run did not look at stdin.
	leftStdin bool

	args []string
	// services are set where they are open already.
	services *service.Services
	// machine is where the command is to be carried out, and nil for this one. On that
	// machine, served is set.
	machine *machines.Machine
	served  *servedCommand
}

// Main runs the command, and returns its exit status.
func Main(program runs.Program, args []string) int {
	collectLess(args)
	ctx, stop := interruptible()
	defer stop()
	c := &cli{program: program, out: newScreen(os.Stdout), err: newScreen(os.Stderr)}
	return int(c.execute(ctx, args))
}

func (c *cli) execute(ctx context.Context, args []string) exitStatus {
	c.args = args
	root := c.root()
	root.SetArgs(markBareResume(args))
	command, err := root.ExecuteContextC(ctx)
	c.noteUnreadStdin()
	err = c.out.explain(err)

	status, reported := errors.AsType[exitStatus](err)
	switch {
	case err == nil || reported:
		return status
	case ctx.Err() != nil:
		return exitCancelled
	case !c.working:
		c.complain(plainMisuse(command, err))
		c.err.line(fmt.Sprintf("See %q.", command.CommandPath()+" --help"))
		return exitInvalid
	}
	c.complain(problem.Advise(err))
	if errors.Is(err, runtimes.ErrBusy) {
		c.err.line(`To give that run a message, use "paddock send". To watch it, use "paddock attach".`)
	}
	if problem.IsInvalid(err) {
		return exitInvalid
	}
	return exitFailed
}

func (c *cli) complain(err error) {
	c.err.line(c.err.paint(red, "paddock: ") + c.err.advice(err.Error()))
}

// interruptible returns a context that ends with Ctrl-C, a hang-up or a closed
// pipe, so that the run's processes are ended before Paddock exits.
func interruptible() (context.Context, func()) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// If that takes too long, the next signal has its usual effect.
	context.AfterFunc(ctx, func() { time.AfterFunc(3*time.Second, stop) })
	// A write to a closed pipe now fails, where it would have killed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return ctx, stop
}

func (c *cli) root() *cobra.Command {
	var examine bool
	var flags doctorFlags
	afterD := pflag.NewFlagSet("doctor", pflag.ContinueOnError)
	flags.register(afterD)
	root := &cobra.Command{
		Use:   "paddock",
		Short: "Run, check and remember your coding agents",
		Long: `Run your coding agents, review what they change, and search their history.
With no command, Paddock opens its window.`,
		Version: c.program.Version,
		Example: `  paddock doctor
  paddock run claude "Why does the build fail?"`,
		SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			if examine {
				return nil
			}
			err := noSubcommand(cmd, args)
			afterD.VisitAll(func(flag *pflag.Flag) {
				if flag.Changed && err == nil {
					err = fmt.Errorf("--%s needs a command, or -d", flag.Name)
				}
			})
			return err
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if examine {
				return c.examine(cmd.Context(), flags, args)
			}
			if window := instance.Window(); window != "" {
				c.working = true
				return proc.Launch(window)
			}
			return cmd.Help()
		},
	}
	root.AddCommand(manPage())
	root.SetVersionTemplate("paddock {{.Version}}\n")
	root.Flags().BoolVarP(&examine, "doctor", "d", false, `short for "paddock doctor", and takes its flags`)
	afterD.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	root.Flags().AddFlagSet(afterD)
	root.AddCommand(c.keeper(), c.lookUp(), c.comparisonOwner()) // These are hidden.
	addSection(root, "Run agents", c.run(), c.chat(), c.ps(), c.attach(), c.answer(), c.send(), c.stop())
	addSection(root, "Review and compare their work",
		c.diff(), c.undo(), c.redo(), c.worktrees(), c.compare(), c.replay(), c.comparisons())
	addSection(root, "History and cost", c.history(), c.blame(), c.usage(), c.quota(), c.prices())
	addSection(root, "Set up", c.doctor(), c.install(), c.login(), c.inspect(), c.runtimes(),
		c.keys(), c.accounts(), c.agents(), c.projects(), c.config(), c.trust(), c.grants(), c.machines())
	addSection(root, "Tools and servers", c.apis(), c.tools(), c.mcp(), c.serve(), c.transform(), c.transforms())
	root.SetCompletionCommandGroupID("Set up")
	c.addRoutes(root)
	shortenHelp(root)
	return root
}

// addSection adds commands under a heading of the help.
func addSection(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading + ":"})
	for _, command := range commands {
		command.GroupID = heading
	}
	root.AddCommand(commands...)
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: noSubcommand, SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	for _, command := range commands {
		cmd.Example += command.Example + "\n"
	}
	cmd.Example = cmd.Example[:len(cmd.Example)-1]
	return cmd
}

// An action is what a command does with its arguments.
type action func(ctx context.Context, s *service.Services, args []string) error

// A loader is an action that returns a value.
type loader[T any] func(ctx context.Context, s *service.Services, args []string) (T, error)

func (c *cli) open(ctx context.Context) (_ *service.Services, closeServices func()) {
	if c.services != nil {
		return c.services, func() {}
	}
	services := service.Open(ctx, c.program)
	return services, services.Close
}

// with runs an action with the services open.
func (c *cli) with(action action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c.working = true
		if cmd.Flags().Changed("cwd") {
			c.err.folder = cmd.Flag("cwd").Value.String()
		}
		services, closeServices := c.open(cmd.Context())
		defer closeServices()
		if err := services.StoreErr; err != nil {
			return problem.AdviseOpening(err)
		}
		return action(cmd.Context(), services, args)
	}
}

// listing adds --json to a command that prints what load returns.
func listing[T any](c *cli, cmd *cobra.Command, load loader[T], show func(T)) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = c.with(func(ctx context.Context, services *service.Services, args []string) error {
		value, err := load(ctx, services, args)
		if err != nil {
			return err
		}
		if *asJSON {
			return c.out.json(value)
		}
		show(value)
		return nil
	})
	return cmd
}
