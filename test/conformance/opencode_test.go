package conformance

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

func TestOpencodesSubagentAsksAndIsCountedBehindALockedPort(t *testing.T) {
	t.Parallel()
	b := bench{t, machine.New(t, map[string][]modelserver.Reply{"Delegate this": {
		{Call: &modelserver.Call{Name: "task", Input: `{"description":"helper","prompt":"[[sh touch made]]","subagent_type":"general"}`}},
		{Text: []string{"Delegated."}},
	}}), opencodeCLI}
	pinned, err := os.Readlink(filepath.Join(b.Bin, "opencode"))
	require.NoError(t, err)
	b.Program(t, "opencode", `printf %s "$5" > ~/port; exec `+pinned+` "$@"`)

	events, result := b.run(runtimes.Options{OnPermission: func(ctx context.Context, request runtimes.PermissionRequest) runtimes.Decision {
		if response, err := new(http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get("http://127.0.0.1:" + b.read("port") + "/session"); assert.NoError(t, err) {
			assert.Equal(t, http.StatusUnauthorized, response.StatusCode)
			assert.NoError(t, response.Body.Close())
		}
		return allow(ctx, request)
	}}, "Delegate this")
	require.Equal(t, "touch made", runtimetest.Bodies[runtimes.PermissionRequest](events)[0].Command)
	require.FileExists(t, filepath.Join(b.Dir, "made"))
	require.Equal(t, "Delegated.", result.Output)
	require.EqualValues(t, 600, result.Usage.InputTokens)
}

func TestOpencodeKeepsTheUsersRulesAndAsksForTheRest(t *testing.T) {
	t.Parallel()
	shell := func(command string) modelserver.Reply {
		return modelserver.Reply{Call: &modelserver.Call{Shell: command}}
	}
	b := bench{t, machine.New(t, map[string][]modelserver.Reply{"Run three": {
		shell("touch denied"), shell("printenv OPENCODE_SERVER_PASSWORD"), shell("ls missing"), {Text: []string{"Done."}},
	}}), opencodeCLI}
	settings := b.OpencodeConfig(`// Mine.` + "\r\n" + `"permission":{"bash":{"touch *":"deny","printenv *":"allow"}},`)
	settings = strings.Replace(settings, `"$schema":"https://opencode.ai/config.json",`, "", 1) // opencode adds it.
	b.Files(t, map[string]string{machine.OpencodeSettings: settings})

	events, _ := b.run(runtimes.Options{OnPermission: allow}, "Run three")
	requests, finished := runtimetest.Bodies[runtimes.PermissionRequest](events), runtimetest.Bodies[runtimes.ToolFinished](events)
	require.Len(t, requests, 1)
	require.Equal(t, "ls missing", requests[0].Command)
	require.NoFileExists(t, filepath.Join(b.Dir, "denied"))
	require.Len(t, runtimetest.Bodies[runtimes.PermissionDenied](events), 1)
	require.Equal(t, "[redacted]", strings.TrimSpace(finished[1].Output))
	require.True(t, finished[2].Error)
	require.Equal(t, settings, b.read(machine.OpencodeSettings))
}

func TestOpencodeRefusesAnUntrustedFolderWithPlugins(t *testing.T) {
	for name, content := range map[string]string{
		".opencode/plugins/a.js": "", "opencode.jsonc": `{/* Ours. */ "plugin":["a"]}`, ".opencode/opencode.json": `{"plugins":["a"]}`, "opencode.json": "{\xff",
	} {
		b := bench{t, machine.Bare(t), opencodeCLI}
		b.Files(t, map[string]string{"project/" + name: content})
		b.refuses(runtimes.Options{}, "trust this folder")
	}
}

func TestOpencodeRefusesAMisspeltAgent(t *testing.T) {
	each(t, []driver{opencodeCLI}, func(b bench) {
		_, result := b.try(b.open(runtimes.Options{Agent: "biuld"}), runtimes.Input{Text: "hello"})
		require.Contains(b, result.Error.Message, `did you mean "build"?`)
		require.Empty(b, b.Model.Requests())
	})
}

func TestACPRetriesShowAsNotices(t *testing.T) {
	each(t, acpDrivers, func(b bench) {
		run, err := b.open(runtimes.Options{}).Run(b.Context(), runtimes.Input{Text: "[[status 500]]"})
		require.NoError(b, err)
		for event := range run.Events() {
			if notice, ok := event.Body.(runtimes.Notice); ok && notice.Code == runtimes.NoticeRetrying {
				run.Cancel()
			}
		}
		require.Equal(b, runtimes.StatusCancelled, run.Wait().Status)
	})
}
