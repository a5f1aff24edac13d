package health

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/linestream"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/terminal"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A Login is an agent's own sign-in, ready to start. The agent talks to its provider and
// keeps the token: Paddock sees only what it prints.
type Login struct {
	Subject
	doctor  Doctor
	name    string
	runtime runtimes.Runtime
	setup   runtimes.Setup
	program locate.Program
	args    []string
}

// A LoginDialog is the user's side of a sign-in in the browser.
type LoginDialog struct {
	// Address is called once, with the page on which to sign in.
	Address func(address string)
	// Line gets what else the agent prints.
	Line func(line string)
	// Codes are what the user pastes. They go to the agent's input, and nowhere else.
	Codes <-chan string
	// BrowserElsewhere is set if the browser is on another machine. For a sign-in that takes no
	// code, Codes are then the addresses at localhost that the browser could not open.
	BrowserElsewhere bool
}

// PrepareLogin takes a runtime's id or a saved agent's name, and an account's name or "".
func (d Doctor) PrepareLogin(ctx context.Context, name, account string) (Login, error) {
	runtime, opts, err := d.resolve(ctx, name, account)
	if err != nil {
		return Login{}, err
	}
	flow := guideOf(runtime).Login
	l := Login{Subject: subjectOf(runtime, opts.Account.Name), doctor: d, name: name, runtime: runtime, args: flow.Args}
	if flow.Kind == "" {
		return Login{}, problem.Invalidf("%s has no sign-in of its own", l.Name)
	}
	opts.Keys = nil
	if l.setup, err = d.registry.Setup(ctx, l.ID, opts); err != nil {
		return Login{}, err
	}
	report, err := d.probeWithoutKeys(ctx, l.ID, opts)
	if err != nil {
		return Login{}, err
	}
	path := selectedInstall(report).Path
	if path == "" {
		return Login{}, problem.Invalidf("%s is not installed: run `paddock install %s`", l.Name, l.ID)
	}
	query := locate.Query{Names: []string{flow.Program}}
	if flow.Program == "" {
		query.Overrides = []locate.Override{{Source: "its install", Value: path}}
	}
	l.program, err = locate.Choose(ctx, query, l.setup.Environ)
	return l, err
}

const loginTimeout = 15 * time.Minute

var (
	webAddress = lazyregexp.New(`https://[^\s"'<>]+`)
	// ownDialog matches the agent's words for what a [LoginDialog] does in its place.
	ownDialog = lazyregexp.New(`^(Opening browser|If the browser didn't open|Paste code here.*>$)`)
)

// InBrowser runs a sign-in that needs no terminal, until it succeeds or ctx ends.
func (l Login) InBrowser(ctx context.Context, dialog LoginDialog) error {
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, errors.New("it was not finished in time"))
	defer cancel()
	if dialog.BrowserElsewhere && l.Login == doctor.InBrowser {
		dialog = dialog.relayingCallbacks(ctx)
	}
	var err error
	if own, ok := l.runtime.(doctor.Authenticator); ok {
		err = own.SignIn(ctx, l.setup, dialog.Address)
	} else {
		err = l.runCommand(ctx, dialog)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return fmt.Errorf("signing in to %s failed: %w", l.Name, err)
	}
	return nil
}

func (l Login) runCommand(ctx context.Context, dialog LoginDialog) error {
	dir, err := transcript.Scratch() // No project's hooks can start there.
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	listening, stop := context.WithCancel(ctx)
	defer stop()
	codes := &pastedCodes{}
	show := l.doctor.redacting(dialog.Line)
	found := false
	// A browser that the agent started would be ended with it, and all its tabs.
	noBrowser := runtimes.Env{"BROWSER": new("true"), "DISPLAY": nil, "WAYLAND_DISPLAY": nil, "PWD": &dir}
	spec := l.program.Spec(dir, proc.Layer(l.setup.Environ, noBrowser), l.args...)
	return linestream.Run(ctx, spec, codes.relay(listening, dialog.Codes), func(line string) {
		if address := webAddress().FindString(line); address != "" && !found {
			found = true
			dialog.Address(strings.TrimRight(address, ".,"))
			if strings.TrimSpace(line) == address {
				return
			}
		}
		if !ownDialog().MatchString(line) {
			show(codes.hide(line))
		}
	})
}

// pastedCodes keeps what the user pasted out of what an agent prints.
type pastedCodes struct {
	mu    sync.Mutex
	codes []string
}

func (p *pastedCodes) relay(ctx context.Context, pasted <-chan string) <-chan string {
	relayed := make(chan string)
	go func() {
		for {
			select {
			case code, open := <-pasted:
				if !open {
					return
				}
				code = strings.Join(strings.Fields(code), "") // A code that was wrapped stays one line.
				p.mu.Lock()
				p.codes = append(p.codes, strings.Split(code, "#")...)
				p.mu.Unlock()
				select {
				case relayed <- code:
				case <-ctx.Done():
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	return relayed
}

func (p *pastedCodes) hide(line string) string {
	const shortest = 8 // Less is a slip of the hand, and would be found in ordinary words.
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, code := range p.codes {
		if len(code) >= shortest {
			line = strings.ReplaceAll(line, code, redact.Mark)
		}
	}
	return line
}

// Spec starts a sign-in that needs a terminal. Its folder is no project.
func (l Login) Spec() proc.Spec {
	return l.program.Spec(proc.Home(l.setup.Environ), l.setup.Environ, l.args...)
}

// Command is the same for another terminal. Of the variables it has only the account's
// folder, since others may hold secrets.
func (l Login) Command() terminal.Command {
	spec := l.Spec()
	command := terminal.Command{Args: append([]string{spec.Path}, spec.Args...)}
	name := filepath.Base(spec.Path)
	if onPath, err := locate.Find(name, os.Environ()); err == nil && onPath.Path == spec.Path {
		command.Args[0] = name
	}
	if holder, ok := l.runtime.(runtimes.AccountHolder); ok {
		variable, _ := holder.ConfigFolder()
		if dir := proc.Getenv(spec.Env, variable); dir != "" {
			command.Env = map[string]string{variable: dir}
		}
	}
	return command
}

// Finish examines the agent after a sign-in.
func (l Login) Finish(ctx context.Context) (doctor.Report, error) {
	// After a terminal, only a changed file shows that there is a new login. Nor does a new
	// login fix a key in a variable.
	reports, err := l.doctor.Examine(ctx, Exam{Account: l.Account, Fresh: true}, l.name)
	inVariable := proc.Getenv(l.setup.Environ, loginOf(reports[0]).Source) != ""
	if err != nil || l.Login == doctor.InTerminal || inVariable || reports[0].Available {
		return reports[0], err
	}
	doctor.RecordOf(l.runtime, l.setup).Forget()
	reports, err = l.doctor.Examine(ctx, Exam{Account: l.Account}, l.name)
	return reports[0], err
}
