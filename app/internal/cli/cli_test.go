//go:build linux

package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
)

// A user runs the command in this process, with an empty home, no keyring and no agents.
type user struct{ *testing.T }

type object = map[string]any

func newUser(t *testing.T) user {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if name != "TMPDIR" {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", "/usr/bin:/bin")
	t.Setenv("PADDOCK_OFFLINE", "1")
	t.Setenv("PADDOCK_SYSROOT", home)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(home, "no-bus"))
	t.Chdir(t.TempDir())
	return user{t}
}

type outcome struct {
	status         int
	stdout, stderr string
}

func (u user) pipe(stdin string, args ...string) outcome {
	dir := u.TempDir()
	require.NoError(u, os.WriteFile(filepath.Join(dir, "stdin"), []byte(stdin), 0o600))
	for name, stream := range map[string]**os.File{"stdin": &os.Stdin, "stdout": &os.Stdout, "stderr": &os.Stderr} {
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR|os.O_CREATE, 0o600)
		require.NoError(u, err)
		original := *stream
		*stream = file
		defer func() {
			*stream = original
			file.Close()
		}()
	}
	status := Main(runs.Program{Version: "1.2.3"}, args)
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(u, err)
		return string(text)
	}
	return outcome{status: status, stdout: read("stdout"), stderr: read("stderr")}
}

func (u user) try(args ...string) outcome { return u.pipe("", args...) }

func (u user) run(args ...string) string {
	out := u.try(args...)
	require.Zero(u, out.status, "%v: %s", args, out.stderr)
	return out.stdout
}

func decode[T any](u user, text string) (value T) {
	require.NoError(u, json.Unmarshal([]byte(text), &value), text)
	return value
}

func TestARunIsPrintedInEachFormatAndThenFound(t *testing.T) {
	u := newUser(t)
	assert.Equal(t, "paddock 1.2.3\n", u.run("--version"))
	assert.Equal(t, "quokka\n", u.pipe("echo quokka", "run", "bash").stdout)

	failed := u.try("run", "bash", "--env", "WORD=okapi", "echo $WORD; exit 3", "-o", "json")
	result := decode[object](u, failed.stdout)
	assert.Equal(t, 1, failed.status)
	assert.Equal(t, "okapi\n", result["output"])
	assert.Equal(t, "NON_ZERO_EXIT", result["error_code"])

	events := strings.Split(strings.TrimSpace(u.run("run", "bash", "true", "-o", "ndjson")), "\n")
	assert.Equal(t, "session_started", decode[object](u, events[0])["type"])
	assert.Equal(t, "done", decode[object](u, events[len(events)-1])["type"])

	id := result["session_id"].(string)
	assert.Len(t, decode[[]object](u, u.run("history", "list", "--json")), 3)
	assert.Contains(t, u.run("history", "search", "okapi"), id[:8])
	assert.Contains(t, u.run("history", "show", id[:8]), "okapi")

	u.run("history", "backup", "copy.db")
	t.Setenv("PADDOCK_HOME", t.TempDir())
	u.run("history", "restore", "copy.db")
	u.run("history", "check")
	assert.Contains(t, u.run("history", "export", id), "okapi")
}

func TestWhatIsSavedIsUsedByTheNextCommand(t *testing.T) {
	u := newUser(t)
	dir := t.TempDir()
	u.run("projects", "add", "shop", dir)
	u.run("agents", "add", "where", "--runtime", "bash", "--config", `{"command":"pwd"}`)
	assert.Equal(t, dir+"\n", u.run("run", "where", "--project", "shop", "go"))

	u.run("config", "set", "timeout", "50ms")
	assert.Equal(t, "timeout", decode[object](u, u.try("run", "bash", "sleep 60", "-o", "json").stdout)["status"])

	u.run("agents", "rm", "where")
	assert.Equal(t, 2, u.try("run", "where", "go").status)
}

func TestAnEmptyModelClearsTheSavedOne(t *testing.T) {
	u := newUser(t)
	u.run("agents", "add", "reviewer", "--runtime", "claude", "--model", "opus")
	u.run("agents", "edit", "reviewer", "--model", "")
	assert.NotContains(t, u.run("agents", "show", "reviewer"), "opus")
}

func TestAComparisonTakesOverASessionThatIsNotImportedYet(t *testing.T) {
	u := newUser(t)
	const id = "3f2a0000-0000-4000-8000-000000000000"
	dir := filepath.Join(os.Getenv("HOME"), ".claude", "projects", "gone")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	line := `{"type":"user","uuid":"u1","sessionId":"` + id + `","cwd":"/gone/shop",` +
		`"timestamp":"2026-01-02T03:04:05Z","message":{"role":"user","content":"Fix the build"}}` + "\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, id+".jsonl"), []byte(line), 0o600))
	assert.Contains(t, u.try("compare", "bash,bash", "true", "--from", "claude:"+id).stderr, "/gone/shop, is gone")
}

func TestEveryEmptyListingIsAnEmptyArray(t *testing.T) {
	u := newUser(t)
	for _, command := range []string{
		"ps", "history list", "agents list", "projects list", "transforms list", "apis list", "grants list", "trust list",
	} {
		assert.JSONEq(t, "[]", u.run(append(strings.Fields(command), "--json")...), command)
	}
}

func TestWrongUsageExitsWithTwoAndSaysWhatToDo(t *testing.T) {
	u := newUser(t)
	for command, want := range map[string]string{
		"histroy":                                  "history",
		"search okapi":                             "history search",
		"claude -p hi":                             "run claude",
		"history rm 3f2a --yes":                    `did you mean "delete"`,
		"history --nope":                           "unknown flag",
		"diff --stat --json":                       "either",
		"undo":                                     "history list",
		"run":                                      "--help",
		"run cluade hi":                            "claude",
		"run bash true -o xml":                     "ndjson",
		"run bash true --cwd . --project shop":     "either",
		"run bash true --env NAME":                 "NAME=value",
		"run bash true --task missing.yaml":        "missing.yaml",
		"run bash true --on-permission ask":        "needs a terminal",
		"run bash true --fork":                     "--resume",
		"run bash true --resume -o json":           "needs a session",
		"run bash -c --resume a --from b":          "give either --continue or --from",
		"prices set mine":                          "give --input or --remove",
		"prices set mine --input 3":                "give both --input and --output",
		"history sources add mine":                 "--glob is required",
		"inspect claude commands --account nobody": "nobody",
		"chat bash":                                "needs a terminal",
		"config set timeuot 1m":                    "timeout",
		"run \x1b[2Jx hi":                          "2Jx",
	} {
		out := u.try(strings.Fields(command)...)
		assert.Equal(t, 2, out.status, command)
		assert.Empty(t, out.stdout, command)
		assert.Contains(t, out.stderr, want, command)
		assert.NotContains(t, out.stderr, "\x1b", command)
	}
	assert.Contains(t, u.try("run", "Fix the bug in main.go").stderr, "name an agent before it")
	assert.JSONEq(t, "[]", u.run("history", "list", "--json"), "nothing was recorded")
}

func TestATildeThatTheShellLeftInAFolderIsTheHomeFolder(t *testing.T) {
	u := newUser(t)
	assert.Equal(t, os.Getenv("HOME")+"\n", u.run("run", "bash", "pwd", "--cwd=~"))
}

func TestAFilesNameTakesOneRowInListsAndWarnings(t *testing.T) {
	var printed strings.Builder
	c := &cli{out: &screen{Writer: &printed}, err: &screen{Writer: &printed}}
	c.printStat(changes.Diff{
		Files:  []changes.File{{Path: "a\nb", Status: changes.Added, Added: 2, Mixed: true}},
		Totals: changes.Totals{Files: 1, Added: 2},
	})
	assert.Equal(t, `  added     a\nb  +2 -0
1 file, +2 -0
a\nb also shows an edit that was made between runs, on the same lines.
`, printed.String())
}

func TestTheFirstPageOfHelpFitsATerminalAndNamesEveryCommand(t *testing.T) {
	help := newUser(t).run("--help")
	lines := strings.Split(strings.TrimSpace(help), "\n")
	assert.LessOrEqual(t, len(lines), 45)
	for _, line := range lines {
		assert.LessOrEqual(t, len(line), 80, line)
	}
	for _, cmd := range new(cli).root().Commands() {
		if !cmd.Hidden {
			assert.Regexp(t, `(\n +|, |Also: )`+cmd.Name()+`\b`, help)
		}
	}
}

func TestEveryExampleInTheHelpIsAValidCommandLine(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		for _, sub := range cmd.Commands() {
			check(sub)
		}
		if cmd.Hidden {
			return
		}
		assert.NotEmpty(t, cmd.Example, "%s has no example", cmd.CommandPath())
		for _, args := range callsOfPaddock(t, cmd.Example) {
			found, rest, err := new(cli).root().Find(args)
			require.NoError(t, err, args)
			if err := found.ParseFlags(rest); err != nil {
				assert.ErrorIs(t, err, pflag.ErrHelp, args)
				continue
			}
			assert.NoError(t, found.ValidateArgs(found.Flags().Args()), args)
			assert.NoError(t, found.ValidateFlagGroups(), args)
		}
	}
	check(new(cli).root())
}

func callsOfPaddock(t *testing.T, script string) (calls [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	require.NoError(t, err, script)
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "paddock" {
			args := []string{}
			for _, word := range call.Args[1:] {
				arg, _ := expand.Literal(nil, word)
				args = append(args, arg)
			}
			calls = append(calls, args)
		}
		return true
	})
	return calls
}
