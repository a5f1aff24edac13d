//go:build !windows

package bash

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/paddock-app/paddock/runtimes"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func execute(t *testing.T, task runtimes.Task, env ...string) (runtimes.Result, error) {
	registry, err := runtimes.NewRegistry(runtimes.Host{Environ: func() []string { return append(env, "PATH=/usr/bin:/bin") }}, New())
	require.NoError(t, err)
	return registry.Execute(t.Context(), "bash", task)
}

func TestWhichCommandRuns(t *testing.T) {
	for prompt, want := range map[string]string{
		"echo as typed": "as typed\n",
		"<t>x <command>echo '&amp;' && echo '<b>'</command><command>no</command></t>": "&amp;\n<b>\n",
		"cat </dev/null >/dev/null; cat <<EOF\nhere\nEOF":                             "here\n",
		"cat\necho stdin is empty":                                                    "stdin is empty\n",
		`printf '\xe4\xbd'; sleep 0.05; printf '\xa0\xff'`:                            "你\ufffd",
		": " + strings.Repeat("x", 1<<20) + "; echo long":                             "long\n",
	} {
		result, err := execute(t, runtimes.Task{PromptXML: prompt})
		require.NoError(t, err)
		require.Equal(t, want, result.Output)
	}
	result, err := execute(t, runtimes.Task{PromptXML: "<command>echo prompt</command>", RuntimeConfig: runtimes.Config{"command": "echo config"}})
	require.NoError(t, err)
	require.Equal(t, "config\n", result.Output)
}

func TestProseIsNeverRun(t *testing.T) {
	for _, prompt := range []string{"", " \n", "<task>rm the logs</task>", "do <br/> this", "<command>echo", "<command> </command>"} {
		_, err := execute(t, runtimes.Task{PromptXML: prompt})
		require.ErrorIs(t, err, runtimes.ErrInvalid, prompt)
	}
}

func TestWhichShellRuns(t *testing.T) {
	shell := func(config runtimes.Config, env ...string) runtimes.Result {
		result, err := execute(t, runtimes.Task{PromptXML: `printf %s "${0##*/}"`, RuntimeConfig: config}, env...)
		require.NoError(t, err)
		return result
	}
	require.Equal(t, "bash", shell(nil).Output)
	require.Equal(t, "sh", shell(nil, "DAP_BASH_SHELL=sh").Output)
	require.Equal(t, "sh", shell(nil, "PADDOCK_BASH_SHELL=sh", "DAP_BASH_SHELL=bash").Output)
	require.Equal(t, "sh", shell(runtimes.Config{"shell": "/bin/sh"}, "PADDOCK_BASH_SHELL=bash").Output)
	require.Contains(t, shell(nil, "PADDOCK_BASH_SHELL=nope").Errors[0], `PADDOCK_BASH_SHELL is "nope"`)
}

func TestATimeOutKeepsTheOutputSoFar(t *testing.T) {
	result, err := execute(t, runtimes.Task{PromptXML: "echo out; echo err >&2; sleep 60", TimeoutMS: 1000})
	require.NoError(t, err)
	require.Equal(t, runtimes.StatusTimeout, result.Status)
	require.Equal(t, "out\n", result.Output)
	require.Equal(t, map[string]any{"stderr": "err\n", "exit_code": nil}, result.Structured)
}

func TestEndlessOutputKeepsItsStartAndEnd(t *testing.T) {
	result, err := execute(t, runtimes.Task{PromptXML: "echo start; yes | head -c 20000000; echo end"})
	require.NoError(t, err)
	require.InDelta(t, 16<<20, len(result.Output), 8<<10)
	require.True(t, strings.HasPrefix(result.Output, "start\n") && strings.HasSuffix(result.Output, "end\n"))
	require.Equal(t, 1, strings.Count(result.Output, "bytes left out"))
}
