//go:build !windows

package pyfunc

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A project is a folder, and an environment with only Python on its PATH.
type project struct {
	*testing.T
	dir, python string
}

func newProject(t *testing.T, source string) project {
	found, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output() // Past any version manager's shim.
	if err != nil && os.Getenv("PADDOCK_TEST_ALL") == "" {
		t.Skip("there is no python3")
	}
	require.NoError(t, err)
	p := project{t, t.TempDir(), strings.TrimSpace(string(found))}
	p.write("pkg/mod.py", source)
	return p
}

func (p project) write(name, content string) {
	path := filepath.Join(p.dir, name)
	require.NoError(p, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(p, os.WriteFile(path, []byte(content), 0o600))
}

func (p project) environ() []string { return []string{"PATH=" + filepath.Dir(p.python), "LC_ALL=C"} }

func (p project) run(config runtimes.Config) runtimes.Result {
	if config["callable_path"] == nil {
		config["callable_path"] = "pkg.mod:run"
	}
	registry, err := runtimes.NewRegistry(runtimes.Host{Environ: p.environ}, New())
	require.NoError(p, err)
	task := runtimes.Task{PromptXML: "你好", Context: map[string]any{"n": 1}, WorkingDirectory: p.dir, RuntimeConfig: config}
	result, err := registry.Execute(p.Context(), "python-func", task)
	require.NoError(p, err)
	return result
}

func TestConformance(t *testing.T) {
	p := newProject(t, `
import subprocess, time
def run(state, config):
    verb, _, rest = state["prompt_xml"].partition(" ")
    if verb == "hang": time.sleep(100)
    if verb == "sh": rest = subprocess.run(rest, shell=True, stdout=subprocess.DEVNULL).args
    return {"output": rest} if rest else 1 / 0`)
	runtimetest.Run(t, runtimetest.Subject{
		Runtime: New(), Hang: "hang", Fail: "fail",
		Say: func(text string) string { return "say " + text }, Shell: func(command string) string { return "sh " + command },
		Setup: func(t *testing.T) ([]string, runtimes.Options) {
			return []string{"PATH=" + filepath.Dir(p.python) + ":/usr/bin:/bin", "PYTHONPATH=" + p.dir},
				runtimes.Options{Dir: t.TempDir(), Config: runtimes.Config{"callable_path": "pkg.mod:run"}}
		},
	})
}

func TestTheContract(t *testing.T) {
	p := newProject(t, `
import asyncio, os, threading, time
async def run(state, config):
    print('{"returned": {}} 你'); os.write(1, b"\xff")
    await asyncio.sleep(0)
    if config.get("linger"): threading.Thread(target=time.sleep, args=[1000]).start()
    return {"z": state, "__audit": {"tokens_used": 5, "cost_usd": 0.25}, "a": 2**70, "own": config.get("own")}`)
	p.write("json.py", "raise SystemExit")
	result := p.run(runtimes.Config{"own": "key"})
	require.Equal(t, `{"z":{"prompt_xml":"你好"},"a":1180591620717411303424,"own":"key"}`, result.Output, result.Errors)
	require.Equal(t, []any{int64(5), 0.25}, []any{result.TokensUsed, *result.CostUSD})
	structured, _ := json.Marshal(result.Structured)
	require.JSONEq(t, `{"audit":{"tokens_used":5,"cost_usd":0.25},"state_delta":`+result.Output+`}`, string(structured))
	require.Contains(t, p.run(runtimes.Config{"pass_prompt": false, "pass_context": true, "linger": true}).Output, `"z":{"context":{"n":1}}`)

	for _, word := range []string{"one", "two"} { // Of one size, and within one second.
		p.write("pkg/mod.py", "\ufeffdef run(state, config):\r\n    return {'output': '"+word+"'}")
		require.Equal(t, word, p.run(runtimes.Config{}).Output)
	}
	require.NoDirExists(t, filepath.Join(p.dir, "pkg", "__pycache__"))
}

func TestAFailureIsShort(t *testing.T) {
	for source, want := range map[string]string{
		"import json\ndef run(s, c):\n  json.loads('x')": `^TURN_FAILED: mod.py, line 3: JSONDecodeError: Expecting value[^\n]*$`,
		"import nowhere":                             `mod.py, line 1: ModuleNotFoundError: No module named 'nowhere'$`,
		"def run(:":                                  `SyntaxError: .*mod.py, line 1`,
		"other = 1":                                  `The module 'pkg.mod' has no 'run'`,
		"run = 1":                                    `is not a function`,
		"run = lambda s: {}":                         `TypeError: .*takes 1 positional argument`,
		"run = lambda s, c: [1]":                     `returned list, and not a dict`,
		"run = lambda s, c: {'a': {1}}":              `what JSON can't hold: .*set`,
		"run = lambda s, c: {'a': float('nan')}":     `what JSON can't hold`,
		"run = lambda s, c: {'a': 'x' * (33 << 20)}": `limit of 32 MiB`,
		"import sys; run = lambda s, c: sys.exit(3)": `SystemExit: 3`,
		"import os; run = lambda s, c: os._exit(4)":  `PROCESS_ERROR: .*status 4`,
		"import os; run = lambda s, c: os.abort()":   `PROCESS_ERROR: .*SIGABRT`,
	} {
		require.Regexp(t, want, strings.Join(newProject(t, source).run(runtimes.Config{}).Errors, ""))
	}
	require.Contains(t, newProject(t, "").run(runtimes.Config{"callable_path": "pkg.absent:run"}).Errors[0], "There is no module 'pkg.absent'")
}

func TestTheProjectsEnvironmentComesBeforePATH(t *testing.T) {
	p := newProject(t, "")
	require.NoError(t, exec.Command(p.python, "-m", "venv", "--without-pip", filepath.Join(p.dir, ".venv")).Run())
	packages, _ := filepath.Glob(filepath.Join(p.dir, ".venv/lib/*/site-packages"))
	require.NoError(t, os.WriteFile(filepath.Join(packages[0], "installed.py"), []byte("run = lambda s, c: {'output': 'found'}"), 0o600))
	p.write(".git/HEAD", "")
	p.dir = filepath.Join(p.dir, "pkg")
	require.Equal(t, "found", p.run(runtimes.Config{"callable_path": "installed:run"}).Output)
	require.Equal(t, "found", p.run(runtimes.Config{"callable_path": "installed:run", "python": "../.venv/bin/python"}).Output)
	require.Contains(t, p.run(runtimes.Config{"callable_path": "installed:run", "python": p.python}).Errors[0], "no module 'installed'")
	require.Contains(t, p.run(runtimes.Config{"python": "python9"}).Errors[0], `python is "python9"`)
}
