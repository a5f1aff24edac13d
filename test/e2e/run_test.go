package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestRunFindAndResume(t *testing.T) {
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			m := machine.New(t)
			require.Equal(t, machine.Output{Stdout: "kumquat\n"}, m.Pipe(t, "\ufeff[[say kumquat]]\r\n", "run", agent))

			session := list(t, m, "history", "list")[0]
			require.Subset(t, session, object{"runtime": agent, "title": "[[say kumquat]]", "cwd": m.Dir, "resumable": true})
			require.Subset(t, session["usage"], object{"inputTokens": 100.0, "cacheReadTokens": 50.0, "outputTokens": 10.0})
			id, native := session["id"].(string), agent+":"+session["nativeId"].(string)

			m.Dir = m.Home // A session is resumed in its own folder.
			for _, ref := range []string{id[:6], native} {
				require.Subset(t, result(t, m, agent, "--resume", ref, "[[recall]]"), object{"output": "kumquat", "session_id": id})
			}
			shown := machine.Decode[struct {
				Cwd      string
				Messages []object
			}](t, m.Run(t, "history", "show", native, "--json"))
			require.Equal(t, session["cwd"], shown.Cwd)
			require.Len(t, shown.Messages, 6)
			require.Subset(t, shown.Messages[5], object{"role": "assistant", "text": "kumquat", "redacted": false})

			m.Env = append(m.Env, "PADDOCK_HOME="+filepath.Join(m.Home, "fresh"))
			require.Subset(t, result(t, m, agent, "--resume", native, "[[recall]]"), object{"output": "kumquat", "session_id": native})
		})
	}
}

func TestWithoutATerminalRequestsAreDeniedUnlessAllowed(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	var types []any
	for line := range strings.Lines(m.Run(t, "run", "claude", "--output", "ndjson", "[[sh touch made]]")) {
		if event := machine.Decode[object](t, line); !slices.Contains([]any{"text_delta", "usage", "context"}, event["type"]) {
			types = append(types, event["type"])
		}
	}
	require.Equal(t, []any{"session_started", "tool_started", "permission_request", "permission_resolved", "permission_denied", "tool_finished", "done"}, types)
	require.NoFileExists(t, filepath.Join(m.Dir, "made"))

	require.Equal(t, "Tool finished.\n", m.Run(t, "run", "claude", "--on-permission", "allow", "[[sh touch made]]"))
	require.FileExists(t, filepath.Join(m.Dir, "made"))
}

func TestDefinitionsTasksAndFlagsAreLayered(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Files(t, map[string]string{
		"project/agent.yaml": "\ufeffruntime_id: Bash\r\nruntime_config:\r\n  env: {B: agent, C: agent, LANG: null}\r\n",
		"project/task.json": `{"execution_id": "job-7", "prompt_xml": "<command>echo $A $B $C $D [$LANG]; echo oops >&2; exit 4</command>",
			"project_env_vars": {"A": "project", "B": "project"}, "allowed_tools": [], "budget_usd": null}`,
	})
	out := m.Try(t, "run", "agent.yaml", "--task", "task.json", "--config", `{"env":{"C":"config","D":"config"}}`, "--env", "D=flag,x", "--output", "json")
	require.Equal(t, 1, out.Status)
	got := machine.Decode[object](t, out.Stdout)
	require.Subset(t, got, object{
		"success": false, "output": "project agent config flag,x []\n", "structured": object{"stderr": "oops\n", "exit_code": 4.0},
		"files_changed": []any{}, "tokens_used": 0.0, "cost_usd": nil, "errors": []any{"NON_ZERO_EXIT: The command exited with status 4."},
	})
	require.Contains(t, m.Run(t, "history", "show", got["session_id"].(string), "--json"), `"label": "job-7"`)
}

func TestBadInputIsNamedAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Files(t, map[string]string{"project/task.json": `{"promt_xml": "x"}`, "project/note.txt": "text", "project/mcp.json": `{"mcpServers": {"a": {"comand": "x"}}}`})
	for args, want := range map[string]string{
		"rnu":                                  `did you mean "run"?`,
		"history lst":                          `did you mean "list"?`,
		"run":                                  "an argument is missing",
		"run cluade hi":                        `did you mean "claude"?`,
		"run claude":                           "the prompt is empty",
		"run claude two words":                 "in quotes",
		"run missing.yaml hi":                  "no such file",
		"run claude hi --effort hihg":          `did you mean "high"?`,
		"run claude hi --output jsno":          `did you mean "json"?`,
		"run claude hi --permission-mode yolo": "use one of ask, accept-edits",
		"run claude hi --on-permission ask":    "needs a terminal",
		"run claude hi --timeout 90":           "write it as 90s",
		"run claude hi --image note.txt":       "is not a PNG",
		"run claude hi --image /dev/zero":      "limit of 20 MiB",
		"run claude hi --mcp-config mcp.json":  `did you mean "command"?`,
		"run claude hi --resume nope":          `there is no session "nope"`,
		"run claude hi --profile p":            "does not take a profile",
		"run claude --task task.json":          `did you mean "prompt_xml"?`,
		`run codex hi --config {"model":"m"}`:  `did you mean "model_id"?`,
		"run bash true --budget 1":             "does not take a budget",
		"run bash true --model m":              "does not take a model",
		"run bash true --cwd nowhere":          "does not exist",
		"history list --since 01/02/2026":      "write 2026-01-02 or 2026-02-01",
		"config set timout 1m":                 `did you mean "timeout"?`,
		"keys set NAME value":                  "hidden prompt or stdin",
		"doctor nope":                          "unknown runtime",
		"stop nope":                            "no live run",
	} {
		out := m.Try(t, strings.Fields(args)...)
		require.Equal(t, 2, out.Status, args)
		require.Contains(t, out.Stderr, want, args)
		require.Empty(t, out.Stdout, args)
	}
	require.Contains(t, m.Pipe(t, strings.Repeat("x", 4<<20+1), "run", "bash").Stderr, "limit of 4 MiB")
	require.Empty(t, list(t, m, "history", "list"))
}

func TestNoSecretIsPrintedOrStored(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	printed := ""
	for _, args := range [][]string{
		{"bash", "echo $ANTHROPIC_API_KEY; echo " + machine.Key + " >&2; exit 1"},
		{"claude", "[[say " + machine.Key + "]]"},
		{"claude", "--on-permission=allow", "[[sh echo " + machine.Key + " | tee copy]]"},
		{"codex", "[[say " + machine.Key + "]]"},
	} {
		for _, output := range []string{"json", "ndjson"} {
			out := m.Try(t, append([]string{"run", "--output", output}, args...)...)
			printed += out.Stdout + out.Stderr
		}
	}
	require.Contains(t, printed, "[redacted]")
	require.False(t, strings.Contains(printed+ownFiles(t, m), machine.Key[:12]))
}

func TestTrustIsRememberedUntilItIsTakenBack(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Files(t, map[string]string{"project/CLAUDE.md": "Mention the okapi.", "project/inner/file": ""})
	loads := func(args ...string) bool {
		out := m.Try(t, append([]string{"run", "claude", "hello"}, args...)...)
		loaded := strings.Contains(m.LastRequest(t), "okapi")
		require.Equal(t, !loaded, strings.Contains(out.Stderr, "CLAUDE.md. To trust it, add --trust."))
		return loaded
	}
	require.False(t, loads())
	require.True(t, loads("--trust"))
	require.True(t, loads("--cwd", "inner"))
	m.Run(t, "trust", "rm", ".")
	require.False(t, loads())
}

func TestSettingsAreDefaults(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Run(t, "config", "set", "bash.shell", "sh")
	require.Equal(t, "sh\n", m.Run(t, "config", "get", "bash.shell"))
	require.Equal(t, "sh", m.Run(t, "run", "bash", "printf ${0##*/}"))
	require.Equal(t, "bash", m.Run(t, "run", "bash", "printf ${0##*/}", "--config", `{"shell":"bash"}`))

	m.Run(t, "config", "set", "timeout", "200ms")
	require.Equal(t, "timeout", result(t, m, "bash", "sleep 60")["status"])
	m.Run(t, "config", "unset", "timeout")
	require.Equal(t, "completed", result(t, m, "bash", "sleep 0.4")["status"])
}
