package desktop

import (
	"context"
	"errors"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/install"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/terminal"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// An AgentAccount is a runtime, and one of its named accounts or "".
type AgentAccount struct {
	ID      string `json:"id"`
	Account string `json:"account"`
}

// PlanInstall says what Install would run.
func (a *API) PlanInstall(ctx context.Context, id string) (install.Plan, error) {
	return a.services.Doctor.PlanInstall(ctx, id)
}

// Install is a task. It runs only the command that the user has seen.
func (a *API) Install(ctx context.Context, p struct {
	Task    string `json:"task"`
	ID      string `json:"id"`
	Command string `json:"command"`
}) (doctor.Report, error) {
	t := a.tasks.named(p.Task)
	defer t.stop()
	ctx = t.within(ctx)
	plan, err := a.services.Doctor.PlanInstall(ctx, p.ID)
	if err != nil {
		return doctor.Report{}, err
	}
	if plan.Command != p.Command {
		return doctor.Report{}, errors.New("the command has changed since you saw it, so nothing was run")
	}
	return a.services.Doctor.Install(ctx, p.ID, plan, t.addLine)
}

// SignIn is a task, for an agent that signs in through the browser.
func (a *API) SignIn(ctx context.Context, p struct {
	Task string `json:"task"`
	AgentAccount
}) (doctor.Report, error) {
	t := a.tasks.named(p.Task)
	defer t.stop()
	ctx = t.within(ctx)
	login, err := a.services.Doctor.PrepareLogin(ctx, p.ID, p.Account)
	if err != nil {
		return doctor.Report{}, err
	}
	dialog := health.LoginDialog{Address: t.setAddress, Line: t.addLine, Codes: t.codes, BrowserElsewhere: a.isFar}
	if err := login.InBrowser(ctx, dialog); err != nil {
		return doctor.Report{}, err
	}
	return login.Finish(ctx)
}

// SendCode hands a task a pasted code, or the answer to its question.
func (a *API) SendCode(_ context.Context, p struct {
	Task string `json:"task"`
	Code string `json:"code"`
}) (None, error) {
	t := a.tasks.named(p.Task)
	select {
	case t.codes <- p.Code:
		return None{}, nil
	case <-t.stopped:
		return None{}, errors.New("the sign-in is over: start it again")
	}
}

// A TerminalLogin is a sign-in that goes on outside the window.
type TerminalLogin struct {
	Command string `json:"command"`
	// Opened is not set if there is no terminal program, so that the user must run it.
	Opened bool `json:"opened"`
}

// SignInInTerminal opens a terminal with the agent's own command.
func (a *API) SignInInTerminal(ctx context.Context, p AgentAccount) (TerminalLogin, error) {
	login, err := a.services.Doctor.PrepareLogin(ctx, p.ID, p.Account)
	if err != nil {
		return TerminalLogin{}, err
	}
	command := login.Command()
	if a.isFar {
		return TerminalLogin{Command: command.String()}, nil
	}
	err = terminal.Open(command)
	if errors.Is(err, terminal.ErrNone) {
		return TerminalLogin{Command: command.String()}, nil
	}
	return TerminalLogin{Command: command.String(), Opened: true}, err
}

// UseKey tests, stores and links an agent's key.
func (a *API) UseKey(ctx context.Context, p struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Value string `json:"value"`
	// Machine is where the agent runs. The key stays here, and goes along with each run.
	Machine string `json:"machine,omitempty"`
}) (health.KeyOutcome, error) {
	if p.Machine != "" {
		return a.useKeyOn(ctx, p.Machine, p.ID, p.Name, p.Value)
	}
	return a.services.Doctor.UseKey(ctx, p.ID, p.Name, p.Value)
}

func (a *API) useKeyOn(ctx context.Context, machine, id, name, value string) (health.KeyOutcome, error) {
	far, err := a.farFor(ctx, "", machine)
	if err != nil {
		return health.KeyOutcome{}, err
	}
	var outcome health.KeyOutcome
	outcome.Test, err = a.services.Doctor.StoreKey(ctx, id, name, value)
	if err != nil {
		return outcome, err
	}
	if err := a.services.Keys.LinkToMachine(ctx, name, id, far.Name, true); err != nil {
		return outcome, err
	}
	ctx, err = far.Bring(ctx, id)
	if err != nil {
		return outcome, err
	}
	err = far.Call(ctx, farCall, &outcome.Report, "examine", AgentAccount{ID: id})
	return outcome, err
}

// LocalServers lists those that answer.
func (a *API) LocalServers(ctx context.Context, _ None) ([]health.LocalServer, error) {
	return a.services.Doctor.LocalServers(ctx), nil
}

// UseLocal saves an agent for a local model.
func (a *API) UseLocal(ctx context.Context, choice health.LocalChoice) (saved.Definition, error) {
	return a.services.Doctor.UseLocal(ctx, choice)
}

// PlainKeys lists the keys that lie in files, without their values.
func (a *API) PlainKeys(context.Context, None) ([]health.PlainKey, error) {
	return a.services.Doctor.PlainKeys(), nil
}

// MoveKey moves one of those to the keyring.
func (a *API) MoveKey(ctx context.Context, key health.PlainKey) (None, error) {
	return None{}, a.services.Doctor.MoveKey(ctx, key)
}

// SyncAgain starts the import of history anew.
func (a *API) SyncAgain(context.Context, None) (None, error) {
	a.follower.Restart()
	return None{}, nil
}
