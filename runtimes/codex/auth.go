package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

var _ doctor.Authenticator = adapter{}

func (adapter) Guide() doctor.Guide { return agent.Guide() }

func keyInUse(setup runtimes.Setup) string {
	user := userSettings(setup)
	return agentcli.FirstSet(setup, cmp.Or(user.Providers[user.Provider].EnvKey, "CODEX_API_KEY"))
}

// SignIn goes through app-server, since "codex login" revokes the old login before the new
// one is made, so that giving up would leave none.
func (adapter) SignIn(ctx context.Context, setup runtimes.Setup, open func(address string)) error {
	// With a key, Codex is told to keep its login off the disk.
	setup.Environ = proc.Layer(setup.Environ, runtimes.Env{"CODEX_API_KEY": nil})
	return agentcli.InNeutralFolder(setup, func(setup runtimes.Setup) error {
		conn, err := agent.Start(ctx, setup, serverLaunch(runtimes.Request{Setup: setup}, ""), func(runtimes.Body) {})
		if err != nil {
			return err
		}
		waiter := loginWaiter{outcome: make(chan error, 1)}
		rpc := agentcli.NewRPC(ctx, conn, waiter, withdrawal)
		err = waiter.signIn(ctx, rpc, setup, open)
		return rpc.Close().Verdict(err)
	})
}

// A loginWaiter hears the end of a sign-in.
type loginWaiter struct {
	deaf
	outcome chan error
}

func (w loginWaiter) Notification(method string, params json.RawMessage) {
	if method != "account/login/completed" {
		return
	}
	completed := agentcli.As[struct {
		Success bool
		Error   string
	}](params)
	var err error
	if !completed.Success {
		err = errors.New(cmp.Or(completed.Error, "Codex gave no reason"))
	}
	select {
	case w.outcome <- err:
	default:
	}
}

func (w loginWaiter) signIn(ctx context.Context, rpc *agentcli.RPC, setup runtimes.Setup, open func(string)) error {
	if err := greet(rpc, setup); err != nil {
		return err
	}
	var started struct{ AuthURL string }
	if err := rpc.Call("account/login/start", agentcli.Object{"type": "chatgpt"}, &started); err != nil {
		return err
	}
	open(started.AuthURL)
	select {
	case err := <-w.outcome:
		return err
	case <-rpc.Gone():
		return agentcli.ErrGone
	case <-ctx.Done():
		return ctx.Err()
	}
}

// findSandbox is for Windows, where Codex's sandbox works only after a set-up.
func findSandbox(rpc *agentcli.RPC, f *agentcli.Findings) {
	var readiness struct{ Status string }
	_ = rpc.Call("windowsSandbox/readiness", nil, &readiness) // Then it is unknown.
	f.More = append(f.More, sandboxRow(readiness.Status))
}

func sandboxRow(status string) doctor.Check {
	row := doctor.Check{
		Name: "Sandbox", Status: doctor.Warn, Reason: doctor.SandboxFailed,
		Fix: "Run `codex` in a terminal, and accept its offer to set up the sandbox.",
	}
	switch status {
	case "ready":
		return doctor.Check{Name: row.Name, Status: doctor.OK, Detail: "Set up"}
	case "notConfigured":
		row.Detail = "Codex's Windows sandbox is not set up, so it can't confine commands."
	case "updateRequired":
		row.Detail = "Codex's Windows sandbox must be set up again for this version."
	default:
		return doctor.Check{Name: row.Name, Status: doctor.Unknown, Reason: doctor.Unsupported, Detail: "Unknown"}
	}
	return row
}
