package opencode

import (
	"context"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

//go:embed gate.js
var gatePlugin []byte

// A gate decides the commands that opencode's own rules can't see whole. opencode
// 1.19 matches only the programs that a command calls, so `> file` or `export A=1`
// runs unasked, and so does a redirect on a program that a rule allows.
type gate struct {
	password string
	// action is that of the user's rule for any command: allow, ask or deny.
	action string

	mu       sync.Mutex
	loaded   bool
	session  *acpclient.Session
	approved map[string]string // Commands, by the id of their call.
}

// changesFolder lists the programs that opencode matches against no rule.
var changesFolder = []string{"cd", "chdir", "popd", "pushd", "push-location", "set-location"}

// seenWhole reports whether opencode's rules apply to all that a command does.
func seenWhole(command string) bool {
	programs, ok := rules.Programs(command)
	programs = slices.DeleteFunc(programs, func(name string) bool { return name == "cd" })
	unmatched := slices.ContainsFunc(programs, func(name string) bool {
		return slices.Contains(changesFolder, strings.ToLower(name))
	})
	// Its parser misses a backquoted command in a here-document.
	return ok && len(programs) > 0 && !unmatched && !strings.Contains(command, "`")
}

// open starts the gate and adds its plugin to the launch, with a file in scratch. It returns
// the function that stops it.
func (g *gate) open(ctx context.Context, request runtimes.Request, env runtimes.Env, scratch string) (func(), error) {
	if g.action == allow {
		return func() {}, nil
	}
	removeDeadLocks(ctx, request.Setup)
	file := filepath.Join(scratch, "paddock-gate.js")
	if err := os.WriteFile(file, gatePlugin, 0o600); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	appendSetting(env, "plugin", address.String())
	env["PADDOCK_OPENCODE_GATE"] = new("http://" + listener.Addr().String())
	// Before it loads any plugin, opencode waits for npm to install a library: for minutes,
	// where there is no network. This plugin needs none. So until the first prompt the gate
	// stands in for that one scope's registry, and refuses at once.
	if !hasOwnCode(request) {
		env["npm_config_@opencode-ai:registry"] = env["PADDOCK_OPENCODE_GATE"]
	}

	server := &http.Server{Handler: g, ReadHeaderTimeout: patience}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // A command that can't reach it does not run.
	return func() {
		_ = server.Close()
		serving.Wait()
	}, nil
}

// attach fails unless the plugin is in place, which it is once a session is open.
func (g *gate) attach(session *acpclient.Session) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.action != allow && !g.loaded {
		return &runtimes.Error{
			Code:    runtimes.CodeProcessError,
			Message: "opencode did not load Paddock's plugin, without which it runs some commands unasked.",
			Fix:     "Leave out --pure and OPENCODE_PURE, or use the permission mode bypass.",
		}
	}
	g.session = session
	g.approved = map[string]string{}
	return nil
}

// detach denies every command until the next run.
func (g *gate) detach() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.session = nil
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+g.password)) != 1 {
		http.Error(w, "Wrong password.", http.StatusUnauthorized)
		return
	}
	g.mu.Lock()
	g.loaded = true
	session := g.session
	g.mu.Unlock()
	if r.URL.Path == "/loaded" {
		return
	}
	denial := errDenied
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, lines.Limit))
	if err == nil && session != nil {
		session.Guard(func() { denial = g.decide(r.Context(), session, body) })
	}
	if denial != nil {
		http.Error(w, denial.Error(), http.StatusForbidden)
	}
}

var errDenied = errors.New("permission to run this command was denied")

func (g *gate) decide(ctx context.Context, session *acpclient.Session, body []byte) error {
	asked := agentcli.As[struct {
		ID    string
		Input json.RawMessage
	}](body)
	// By its exact key: a struct would also take "Command", which opencode does not run.
	command, _ := agentcli.As[agentcli.Object](asked.Input)["command"].(string)
	g.remember(asked.ID, "")
	switch {
	case seenWhole(command):
		return nil
	case g.action == deny:
		const reason = "Your opencode rules allow no redirects, assignments or scripts."
		session.Turn.Emit(runtimes.PermissionDenied{ID: asked.ID, ToolName: rules.Shell, Reason: reason})
		return errDenied
	}
	call := acpclient.Call{ID: asked.ID, Kind: acpclient.KindShell, Input: asked.Input}
	call.Command = command
	if !session.Permit(ctx, call) {
		return errDenied
	}
	g.remember(asked.ID, command)
	return nil
}

func (g *gate) remember(id, command string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.approved[id] = command
}

// mark keeps the user from being asked again when opencode asks about the same command.
func (g *gate) mark(call *acpclient.Call) {
	g.mu.Lock()
	defer g.mu.Unlock()
	call.Permitted = call.Kind == acpclient.KindShell && call.Command != "" && g.approved[call.ID] == call.Command
}
