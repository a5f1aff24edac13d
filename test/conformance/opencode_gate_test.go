package conformance

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

// shellBench has a model that runs the commands in turn, for the prompt "Run them".
func shellBench(t *testing.T, d driver, commands ...string) bench {
	var script []modelserver.Reply
	for _, command := range commands {
		script = append(script, modelserver.Reply{Call: &modelserver.Call{Shell: command}})
	}
	script = append(script, modelserver.Reply{Text: []string{"Done."}})
	return bench{t, machine.New(t, map[string][]modelserver.Reply{"Run them": script}), d}
}

func askedCommands(events []runtimes.Event) (commands []string) {
	for _, request := range runtimetest.Bodies[runtimes.PermissionRequest](events) {
		commands = append(commands, request.Command)
	}
	return commands
}

func TestOpencodeRunsNothingThatItsRulesCannotSee(t *testing.T) {
	t.Parallel()
	hidden := []string{
		"> keep.txt", "A=1 > keep.txt", "export A=1 > keep.txt", "cd . > keep.txt", "(( 1 )) > keep.txt", "[[ -e a ]] > keep.txt",
		"echo a > keep.txt", "{ echo a; } > keep.txt", "echo a; > keep.txt", "PATH=.; echo a", "echo <<E\n`rm keep.txt`\nE",
	}
	b := shellBench(t, opencodeCLI, append([]string{"echo allowed 2>&1"}, hidden...)...)
	b.Files(t, map[string]string{
		"project/keep.txt": "kept", machine.OpencodeSettings: b.OpencodeConfig(`"permission":{"bash":{"echo *":"allow"}},`),
	})
	for mode, asked := range map[runtimes.PermissionMode][]string{runtimes.ModeAsk: hidden, runtimes.ModePlan: nil} {
		events, _ := b.run(runtimes.Options{PermissionMode: mode}, "Run them")
		require.Equal(t, asked, askedCommands(events))
		require.Len(t, runtimetest.Bodies[runtimes.PermissionDenied](events), len(hidden))
		require.Equal(t, "allowed\n", runtimetest.Bodies[runtimes.ToolFinished](events)[0].Output)
		require.Equal(t, "kept", b.read("project/keep.txt"))
	}
}

func TestOpencodeAsksOnceForACommand(t *testing.T) {
	t.Parallel()
	commands := []string{"> one", "echo a > two", "touch three"}
	b := shellBench(t, opencodeCLI, commands...)
	events, _ := b.run(runtimes.Options{OnPermission: allow}, "Run them")
	require.Equal(t, commands, askedCommands(events))
	for _, name := range []string{"one", "two", "three"} {
		require.FileExists(t, filepath.Join(b.Dir, name))
	}
}

func TestOpencodeStopsWhileAHeldCommandWaits(t *testing.T) {
	t.Parallel()
	b := shellBench(t, opencodeCLI, "> made")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	run, err := b.open(runtimes.Options{OnPermission: runtimes.AwaitAnswer}).Run(ctx, runtimes.Input{Text: "Run them"})
	require.NoError(t, err)
	for event := range run.Events() {
		if event.Type() == "permission_request" {
			cancel()
		}
	}
	require.Equal(t, runtimes.StatusCancelled, run.Wait().Status)
	require.NoFileExists(t, filepath.Join(b.Dir, "made"))
}

func TestOpencodeDoesNotRunWithoutItsPlugin(t *testing.T) {
	each(t, []driver{opencodeCLI}, func(b bench) {
		_, result := b.try(b.open(runtimes.Options{Env: runtimes.Env{"OPENCODE_PURE": new("1")}}), runtimes.Input{Text: "hello"})
		require.Contains(b, result.Error.Fix, "OPENCODE_PURE")
		require.Empty(b, b.Model.Requests())
	})
}

func TestOpencodesPluginWaitsForNoRegistry(t *testing.T) {
	each(t, []driver{opencodeCLI}, func(b bench) {
		var asked atomic.Bool
		registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			asked.Store(true)
			w.WriteHeader(http.StatusNotFound)
		}))
		defer registry.Close()
		env := runtimes.Env{"npm_config_offline": nil, "npm_config_registry": &registry.URL}
		b.run(runtimes.Options{Env: env, OnPermission: allow}, "[[sh env > ~/seen]]")
		require.False(b, asked.Load())
		require.NotContains(b, b.read("seen"), ":registry=")
	})
}

func TestOpencodeAsksAboutACommandThatStartsElsewhere(t *testing.T) {
	built.ReleaseOnly(t)
	t.Parallel()
	outside := t.TempDir()
	touchIn := func(dir string) modelserver.Reply {
		input, _ := json.Marshal(map[string]string{"command": "touch made", "description": "Touch", "workdir": dir})
		return modelserver.Reply{Call: &modelserver.Call{Name: "bash", Input: string(input)}}
	}
	script := []modelserver.Reply{touchIn("sub"), touchIn(outside), {Text: []string{"Done."}}}
	b := bench{t, machine.New(t, map[string][]modelserver.Reply{"Run them": script}), opencodeCLI}
	b.Files(t, map[string]string{"project/sub/keep.txt": "kept"})
	events, _ := b.try(b.open(runtimes.Options{AllowedTools: []string{"Bash(touch *)"}}), runtimes.Input{Text: "Run them"})
	require.NoFileExists(t, filepath.Join(outside, "made"))
	require.FileExists(t, filepath.Join(b.Dir, "sub", "made"))
	require.Contains(t, runtimetest.Bodies[runtimes.PermissionRequest](events)[0].Prompt, "It runs in "+outside)
}
