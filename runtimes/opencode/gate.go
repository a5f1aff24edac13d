package opencode

import (
	"context"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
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

//go:embed gate2.js
var secondGatePlugin []byte

// A gate decides the commands that opencode's own rules can't see whole. opencode
// 1.19 matches only the programs that a command calls, so `> file` or `export A=1`
// runs unasked, and so does a redirect on a program that a rule allows.
type gate struct {
	brand    Brand
	password string
	// instructions are for the plugin of opencode 2, which takes a system prompt in no other way.
	instructions string
	// action is that of the user's rule for any command: allow, ask or deny.
	action string

	mu      sync.Mutex
	loaded  bool
	session *acpclient.Session
	seen    map[string]seenCall // By the call's id.
}

// A seenCall is a command that has come to the gate.
type seenCall struct {
	input json.RawMessage
	// approved is the command, once the user has allowed it.
	approved string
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
	b := g.brand
	b.removeDeadLocks(ctx, request.Setup)
	file := filepath.Join(scratch, "paddock-gate.js")
	stop, err := g.serve(ctx, env, file, gatePlugin)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	b.appendSetting(env, "plugin", address.String())
	// Before it loads any plugin, opencode waits for npm to install a library: for minutes,
	// where there is no network. This plugin needs none. So until the first prompt the gate
	// stands in for that one scope's registry, and refuses at once.
	if !b.hasOwnCode(request) {
		env["npm_config_"+b.Scope+":registry"] = env["PADDOCK_OPENCODE_GATE"]
	}
	return stop, nil
}

// openSecond is open for opencode 2, whose plugins are folders.
func (g *gate) openSecond(
	ctx context.Context, request runtimes.Request, env runtimes.Env, scratch string,
) (func(), error) {
	if g.action == allow && request.SystemPrompt == "" && len(request.MCPServers) == 0 {
		return func() {}, nil
	}
	g.instructions = request.SystemPrompt
	servers, _ := json.Marshal(slices.AppendSeq([]string{}, maps.Keys(request.MCPServers)))
	env["PADDOCK_OPENCODE_SERVERS"] = new(string(servers))
	g.brand.appendSetting(env, "plugins", scratch)
	return g.serve(ctx, env, filepath.Join(scratch, "index.js"), secondGatePlugin)
}

func (g *gate) serve(ctx context.Context, env runtimes.Env, file string, plugin []byte) (stop func(), _ error) {
	var listener net.Listener
	err := os.WriteFile(file, plugin, 0o600)
	if err == nil {
		listener, err = new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
	}
	if err != nil {
		return nil, fmt.Errorf("set up the check of %s's commands: %w", g.brand.Agent.Name, err)
	}
	env["PADDOCK_OPENCODE_GATE"] = new("http://" + listener.Addr().String())
	env["PADDOCK_OPENCODE_PASSWORD"] = &g.password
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
	if isNeeded := g.action != allow || g.instructions != ""; isNeeded && !g.loaded {
		name := g.brand.Agent.Name
		return &runtimes.Error{
			Code:    runtimes.CodeProcessError,
			Message: name + " did not load Paddock's plugin, without which it runs some commands unasked.",
			Fix:     "Leave out --pure and " + g.brand.variable("PURE") + ", or use the permission mode bypass.",
		}
	}
	g.session = session
	g.seen = map[string]seenCall{}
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
		_, _ = io.WriteString(w, g.instructions)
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
	g.remember(asked.ID, seenCall{input: asked.Input})
	switch {
	case g.action == allow, seenWhole(command):
		return nil
	case g.action == deny:
		reason := "Your " + g.brand.Agent.Name + " rules allow no redirects, assignments or scripts."
		session.Turn.Emit(runtimes.PermissionDenied{ID: asked.ID, ToolName: rules.Shell, Reason: reason})
		return errDenied
	}
	call := acpclient.Call{ID: asked.ID, Kind: acpclient.KindShell, Input: asked.Input}
	call.Command = command
	if !session.Permit(ctx, call) {
		return errDenied
	}
	g.remember(asked.ID, seenCall{input: asked.Input, approved: command})
	return nil
}

func (g *gate) remember(id string, call seenCall) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.seen[id] = call
}

// mark keeps the user from being asked again when opencode asks about the same command. It also
// adds the command's folder, which opencode's request leaves out.
func (g *gate) mark(call *acpclient.Call) {
	g.mu.Lock()
	defer g.mu.Unlock()
	_, own, _ := strings.Cut(call.ID, ":") // opencode 2 puts a subagent's session in front.
	seen, ok := g.seen[call.ID]
	if !ok {
		seen = g.seen[own]
	}
	call.AddDirs(seen.input)
	call.Permitted = call.Kind == acpclient.KindShell && call.Command != "" && seen.approved == call.Command
}
