package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/wait"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store/keyring"
)

// usualKey is what a bare --api-key stands for.
const usualKey = "usual"

func (c *cli) login() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login ID",
		Short: "Sign in to an agent, or give it an API key",
		Long: `Sign in to an agent, by its own flow. The agent keeps the login, and Paddock never reads it.

--api-key reads a key from a hidden prompt or stdin, tests it, stores it in the keyring and
links it to the agent.`,
		Example: "  paddock login claude\n  paddock login codex --account work\n  paddock login gemini --api-key",
		Args:    takes(1, 1), ValidArgsFunction: completeRuntimes,
	}
	account := cmd.Flags().String("account", "", "sign in to the account of this `name`")
	key := cmd.Flags().String("api-key", "", "use an API key; where the agent takes several, of this `name`")
	cmd.Flags().Lookup("api-key").NoOptDefVal = usualKey
	local := cmd.Flags().String("local", "", "save an agent that uses this `model` of a local Ollama or LM Studio")
	cmd.MarkFlagsMutuallyExclusive("account", "api-key", "local")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"account": completeAccounts})
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		subject, err := s.Doctor.Subject(ctx, args[0], *account)
		switch {
		case err != nil:
			return err
		case *local != "":
			return c.useLocal(ctx, s, subject, *local)
		case *key != "":
			return c.useKey(ctx, s, args[0], subject, *key)
		case subject.Login == "" && len(subject.Keys) > 0:
			return problem.Invalidf("%s has no sign-in of its own: give it a key with --api-key", subject.Name)
		}
		c.offerLocal(ctx, s, subject)
		return c.signIn(ctx, s, args[0], *account)
	})
	return cmd
}

func (c *cli) signIn(ctx context.Context, s *service.Services, name, account string) error {
	login, err := s.Doctor.PrepareLogin(ctx, name, account)
	if err != nil {
		return err
	}
	if login.LoginHint != "" {
		c.err.line(printable(login.LoginHint))
	}
	if login.Login == doctor.InTerminal {
		err = c.signInHere(ctx, login)
		ctx = context.WithoutCancel(ctx) // Ctrl-C is how people leave an agent.
	} else {
		err = c.signInByBrowser(ctx, login)
	}
	if err != nil {
		return err
	}
	report, err := login.Finish(ctx)
	if err != nil {
		return err
	}
	c.showWhatIsLeft(report)
	if !report.Available {
		return exitFailed
	}
	return nil
}

func (c *cli) signInHere(ctx context.Context, login health.Login) error {
	if c.served != nil {
		return problem.Invalidf("%s signs in only in a terminal. Open one on %s, and run: %s",
			login.Name, c.served.Machine, login.Command())
	}
	if !c.out.terminal || !newScreen(os.Stdin).terminal {
		return problem.Invalidf("%s signs in only in a terminal, with: %s", login.Name, login.Command())
	}
	if login.LoginHint != "" { // The agent may clear the screen.
		_, _ = fmt.Fprint(c.err, "Press Enter to start "+login.Name+". ")
		enter := func() (string, error) { return bufio.NewReader(os.Stdin).ReadString('\n') }
		if _, err := wait.For(ctx, enter); err != nil {
			return err
		}
	}
	_, err := proc.Attach(login.Spec())
	return err
}

func (c *cli) signInByBrowser(ctx context.Context, login health.Login) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	codes := make(chan string)
	askForCodes := func() { go func() { cancel(c.readCodes(ctx, codes)) }() }
	if c.served != nil {
		codes = c.served.codes
		askForCodes = func() { c.served.emit(commandEvent{WantsCodes: true}) }
	} else {
		defer keepTerminal(os.Stdin)()
	}
	return login.InBrowser(ctx, health.LoginDialog{
		Codes: codes, BrowserElsewhere: c.served != nil,
		Line: func(line string) { c.err.line(c.err.paint(faint, line)) },
		Address: func(address string) {
			c.err.line("Open this address in your browser, and sign in there:")
			c.out.line(printable(address))
			switch {
			case login.Login == doctor.InBrowserWithCode:
				askForCodes()
			case c.served != nil && c.served.HasKeyboard:
				c.err.line("If the browser then can't open a page at localhost, that page's address is the code.")
				askForCodes()
			}
		},
	})
}

// readCodes passes on each code that is pasted, and returns why there will be no more.
func (c *cli) readCodes(ctx context.Context, codes chan<- string) error {
	lines := bufio.NewScanner(os.Stdin)
	read := func() (string, bool) {
		more := lines.Scan()
		return lines.Text(), more
	}
	if newScreen(os.Stdin).terminal {
		c.err.line("Then paste the code that it gives you here (hidden), and press Enter.")
		read = func() (string, bool) {
			code, err := term.ReadPassword(int(os.Stdin.Fd()))
			return string(code), err == nil
		}
	}
	patience := time.Duration(0)
	for code, more := read(); more; code, more = read() {
		select {
		case codes <- code:
			patience = time.Minute // For the agent to use it.
		case <-ctx.Done():
			return nil
		}
	}
	select {
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return errNoCode
}

var errNoCode = errors.New("the input ended without a code that works")

// keepTerminal returns what turns the echo on again, if a hidden prompt is left waiting.
func keepTerminal(file *os.File) (restore func()) {
	fd := int(file.Fd())
	state, err := term.GetState(fd)
	return func() {
		if err == nil {
			_ = term.Restore(fd, state)
		}
	}
}

func (c *cli) useKey(
	ctx context.Context, s *service.Services, target string, subject health.Subject, name string,
) error {
	if len(subject.Keys) == 0 {
		return problem.Invalidf("Paddock knows of no key that %s takes: see \"paddock keys link\"", subject.Name)
	}
	if name == usualKey {
		name = subject.Keys[0]
	}
	if !slices.Contains(subject.Keys, name) { // It is not quoted, since it may be the key itself.
		return problem.Invalidf("--api-key takes a key's name: %s. The value is read from a hidden prompt or stdin",
			strings.Join(subject.Keys, ", "))
	}
	if err := keyring.Check(ctx); err != nil {
		return err // Before the user has typed anything.
	}
	value, err := c.readSecret(ctx, name)
	if err != nil {
		return problem.Invalidf("the value: %w", err)
	}
	outcome, err := s.Doctor.UseKey(ctx, target, name, value)
	if err != nil {
		return err
	}
	c.out.checks([]doctor.Check{outcome.Test})
	c.out.line("Stored in the keyring, and linked to " + subject.Name + ".")
	c.warn(outcome.Warning)
	c.showWhatIsLeft(outcome.Report)
	return nil
}

func (c *cli) offerLocal(ctx context.Context, s *service.Services, subject health.Subject) {
	if !subject.TakesLocal {
		return
	}
	for _, server := range s.Doctor.LocalServers(ctx) {
		c.err.line(printable(fmt.Sprintf("%s is running, and needs no sign-in: paddock login %s --local %s",
			server.Name, subject.ID, server.Models[0])))
	}
}

func (c *cli) useLocal(ctx context.Context, s *service.Services, subject health.Subject, model string) error {
	choice := health.LocalChoice{Model: model}
	if subject.IsAgent {
		choice.Runtime = subject.ID
	}
	for _, server := range s.Doctor.LocalServers(ctx) {
		if slices.Contains(server.Models, model) {
			choice.Server = server.ID
		}
	}
	agent, err := s.Doctor.UseLocal(ctx, choice)
	if err == nil {
		c.out.line("Saved. Use it with: paddock chat " + printable(agent.Name))
	}
	return err
}
