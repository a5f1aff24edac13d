package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v3/process"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func withSandbox(t *testing.T, scripts map[string]string) *machine.Machine {
	t.Parallel()
	built.Worker(t)
	m := machine.Bare(t)
	for name, source := range scripts {
		require.NoError(t, m.Write("project/"+name, source))
	}
	return m
}

func TestATransformIsAFilter(t *testing.T) {
	m := withSandbox(t, map[string]string{
		"merge.js": `function run(state, config) { console.log("seen"); return { ...state, ...config } }`,
		"spin.js":  `function run() { for (;;); }`,
		"hog.js":   `function run() { for (const all = []; ; ) all.push(new Array(1e5).fill(0)) }`,
	})
	out := m.Pipe(t, "\ufeff{\"z\": 9007199254740993}\r\n", "transform", "merge.js", "--config", `{"y":1,"a":2}`)
	require.Equal(t, `{"z":9007199254740993,"y":1,"a":2}`+"\n", out.Stdout)
	require.Contains(t, out.Stderr, "seen\n")
	require.Equal(t, "{}\n", m.Run(t, "transform", "merge.js"))

	for want, args := range map[string][]string{
		"1 .*time limit of 100ms":    {"spin.js", "--timeout", "100ms"},
		"1 .*memory limit of 16 MiB": {"hog.js", "--memory", "16"},
		"2 .*absent.js":              {"absent.js"},
		`2 .*unknown transform "x"`:  {"x"},
	} {
		out := m.Try(t, append([]string{"transform"}, args...)...)
		require.Regexp(t, "(?s)^"+want, fmt.Sprint(out.Status, " ", out.Stderr))
	}
	out = m.Pipe(t, "{\n'a'}", "transform", "merge.js")
	require.Regexp(t, "2 .*the state: line 2: not valid JSON", fmt.Sprint(out.Status, " ", out.Stderr))
}

func TestTheExamplesWork(t *testing.T) {
	m := withSandbox(t, nil)
	build := exec.Command("go", "build", "-o", filepath.Join(m.Dir, "count.wasm"), "./examples/transforms/word-count")
	build.Dir, build.Env = machine.Checkout(), append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	require.NoError(t, build.Run())
	m.Run(t, "transforms", "add", "Count", "count.wasm")
	module, _ := os.ReadFile(filepath.Join(m.Dir, "count.wasm"))
	require.True(t, string(module) == m.Run(t, "transforms", "show", "count"))
	require.Equal(t, "6 words, 4 different", m.Run(t, "run", "transform", "--config", `{"transform":"count"}`, "To be, or not to be"))

	wants := map[string][2]string{
		"mask-contacts":   {`{"prompt_xml":"a@b.example 192.0.2.7 c@b.example a@b.example"}`, `{"prompt_xml":"[email 1] [address 1] [email 2] [email 1]"}`},
		"code-only":       {`{"output":"Try:\n` + "```sh\\nls\\n```" + `\nDone."}`, `{"output":"ls\n"}`},
		"chat-completion": {`{"choices":[{"message":{"content":"a"}}],"usage":{"prompt_tokens":1,"completion_tokens":2}}`, `{"output":"a","tokens_used":3,"cost_usd":null}`},
		"history-source":  {`{"text":"{\"role\":\"user\",\"content\":\"Hi\"}\n{\"ro"}`, `{"messages":[{"role":"user","text":"Hi"}]}`},
		"drop-links":      {`[{"id":1,"html_url":"u","user":{"url":"u","curl":1},"due":null}]`, `[{"id":1,"user":{"curl":1}}]`},
	}
	for _, example := range list(t, m, "transforms", "examples") {
		name := example["name"].(string)
		m.Run(t, "transforms", "add", name, "--example", name)
		require.JSONEq(t, wants[name][1], m.Pipe(t, wants[name][0], "transform", name).Stdout, name)
	}
	m.Run(t, "transforms", "rm", "COUNT")
	require.Len(t, list(t, m, "transforms", "list"), len(wants))
}

func TestAnAgentsPromptAndAnswerAreTransformed(t *testing.T) {
	m := withSandbox(t, map[string]string{
		"wrap.js":          `const run = ({ prompt_xml }) => ({ prompt_xml: "[[say " + prompt_xml + "]]" })`,
		"shared/shout.js":  `const run = ({ output }) => ({ output: output === "bad" ? 7 : output.toUpperCase() })`,
		"leaky.js":         `const key = "` + machine.Key + `"`,
		"shared/agent.yml": "runtime_id: api-call\nprompt_transform: wrap\noutput_transform: shout.js\nruntime_config: {model_id: m}",
	})
	m.Run(t, "transforms", "add", "wrap", "wrap.js")
	m.Run(t, "agents", "add", "loud", "shared/agent.yml", "--config", `{"base_url":"`+m.Model.URL+`"}`)
	m.Run(t, "transforms", "rm", "wrap")
	out := m.Try(t, "run", "loud", "kumquat")
	require.Regexp(t, `2 .*prompt_transform: .*"wrap"`, fmt.Sprint(out.Status, " ", out.Stderr))
	require.Empty(t, m.Model.Requests())

	m.Run(t, "transforms", "add", "wrap", "wrap.js")
	events := m.Run(t, "run", "loud", "--output", "ndjson", "kumquat")
	require.Contains(t, events, `"KUMQUAT"`)
	require.NotContains(t, events, "kumquat")

	failed := result(t, m, "loud", "bad")
	require.Subset(t, failed, object{"success": false, "output": "bad"})
	require.Contains(t, fmt.Sprint(failed["errors"]), `SANDBOX: output_transform: shout.js: it must return an object with text as "output"`)
	require.Contains(t, m.Try(t, "transforms", "add", "leaky", "leaky.js").Stderr, "never saved in plain text")
}

func TestAWorkerEndsWithItsParent(t *testing.T) {
	m := withSandbox(t, map[string]string{"spin.js": `function run() { for (;;); }`})
	cmd := m.Command(machine.Paddock, "transform", "spin.js", "--timeout", "10m")
	require.NoError(t, cmd.Start())
	var worker *process.Process
	eventually(t, "a worker that spins", func() bool {
		all, _ := process.Processes()
		for _, worker = range all {
			if parent, _ := worker.Ppid(); int(parent) == cmd.Process.Pid {
				times, err := worker.Times()
				return err == nil && times.User > 0.5
			}
		}
		return false
	})
	environ, _ := worker.Environ()
	require.NotContains(t, strings.Join(environ, " "), machine.Key)
	require.NoError(t, cmd.Process.Kill())
	_ = cmd.Wait()
	eventually(t, "the worker's end", func() bool { command, _ := worker.Cmdline(); return command == "" })
}

func TestABuildWithoutGuestsSaysHowToGetThem(t *testing.T) {
	m := withSandbox(t, map[string]string{"one.js": `const run = () => 1`})
	require.Contains(t, m.Run(t, "doctor", "paddock"), "A call ran in WebAssembly")
	require.NoError(t, os.Remove(filepath.Join(m.Bin, "paddock")))
	m.Env = append(m.Env, "PATH="+m.Bin)
	require.Contains(t, m.Try(t, "transform", "one.js").Stderr, "make install")
	require.Contains(t, m.Run(t, "doctor", "--fresh"), "make install")
	require.Equal(t, 1, m.Try(t, "doctor", "http").Status)
}
