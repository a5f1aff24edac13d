package conformance

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// The real CLIs take seconds to start, so each run here checks all that it can.

var (
	geminiCLI   = driver{"gemini", "gemini", nil}
	opencodeCLI = driver{"opencode", "opencode", nil}
	acpDrivers  = []driver{geminiCLI, opencodeCLI}
	fakeAgent   = driver{"acp", "acp", runtimes.Config{"command": self(), "args": []string{"acp"}, "asks_permission": true}}
)

func self() string {
	path, _ := os.Executable()
	return path
}

func (b bench) read(name string) string {
	content, err := os.ReadFile(filepath.Join(b.Home, name))
	require.NoError(b, err)
	return string(content)
}

func (b bench) refuses(opts runtimes.Options, why string) {
	_, err := b.open(opts).Run(b.Context(), runtimes.Input{Text: "hello"})
	require.ErrorIs(b, err, runtimes.ErrInvalid)
	require.ErrorContains(b, err, why)
}

func (b bench) requireSent(wants ...string) {
	for _, want := range wants {
		request := b.Model.Requests()[len(b.Model.Requests())-1]
		require.True(b, strings.Contains(request.Path+request.Body, want), "the request lacks %s", want)
	}
}

// creates returns a prompt that makes an ACP agent's edit tool write "hello".
func (b bench) creates(path string) string {
	return fmt.Sprintf(map[string]string{
		"gemini":   `[[tool write_file {"file_path":%q,"content":"hello\n"}]]`,
		"opencode": `[[tool write {"filePath":%q,"content":"hello\n"}]]`,
	}[b.id], path)
}

func pictureOf(b bench) []runtimes.Image {
	var picture bytes.Buffer
	require.NoError(b, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	return []runtimes.Image{{Data: picture.Bytes()}}
}

func TestACPInputReachesTheModelAndABurstComesBackWhole(t *testing.T) {
	each(t, acpDrivers, func(b bench) {
		b.Files(b, map[string]string{"project/private.txt": "the dugong sleeps"})
		opts, model, wants := runtimes.Options{}, "gemini-3-flash-preview", []string{"gemini-3-flash-preview:"}
		if b.id == "opencode" {
			opts, model = runtimes.Options{Effort: "high", SystemPrompt: "Speak like a quokka."}, "scripted/m2"
			wants = []string{`"model":"m2"`, `"reasoning_effort":"high"`, "Speak like a quokka."}
		}
		// Gemini CLI itself takes half a minute over the larger one.
		images, burst := pictureOf(b), map[string]int{"gemini": 2000, "opencode": 20000}[b.id]
		_, result := b.try(b.open(opts), runtimes.Input{Text: fmt.Sprintf("/init @private.txt [[burst %d]]", burst), Model: model, Images: images})
		require.True(b, result.Success, result.Errors)
		require.Equal(b, model, result.Usage.Model)
		b.requireSent(append(wants, "/init @private.txt", base64.StdEncoding.EncodeToString(images[0].Data)[:12])...)
		require.False(b, strings.Contains(b.LastRequest(b), "dugong"))
		requireCounted(b, result.Output, burst)
	})
}

func requireCounted(b bench, text string, n int) {
	numbers := strings.Fields(text)
	require.Equal(b, n, len(numbers))
	for i, number := range numbers {
		require.Equal(b, fmt.Sprint(i), number)
	}
}

func TestACPEditAsksWithItsDiffAndUsageCoversTheTurn(t *testing.T) {
	each(t, acpDrivers, func(b bench) {
		file := filepath.Join(b.Dir, "note.txt")
		events, result := b.run(runtimes.Options{Trusted: true, OnPermission: func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
			return runtimes.Decision{Kind: runtimes.AllowAlways}
		}}, b.creates(file))
		request := runtimetest.Bodies[runtimes.PermissionRequest](events)[0]
		require.Equal(b, "Edit", request.ToolName)
		require.Equal(b, runtimes.Preview{Summary: "note.txt", Diff: "--- note.txt\n+++ note.txt\n@@ -0,0 +1 @@\n+hello\n"}, request.Preview)
		require.Equal(b, request.Preview, runtimetest.Bodies[runtimes.ToolStarted](events)[0].Preview)
		require.Equal(b, []string{file}, result.FilesChanged)
		require.Equal(b, "Tool finished.", result.Output)

		u := result.Usage
		require.Equal(b, []int64{300, 170, 25}, []int64{u.InputTokens, u.CacheReadTokens, u.OutputTokens})
		if b.id == "opencode" {
			require.InDelta(b, 0.000435, *result.CostUSD, 1e-9)
		}
		require.Equal(b, b.GeminiConfig(""), b.read(machine.GeminiSettings))
		require.Equal(b, b.OpencodeConfig(""), b.read(machine.OpencodeSettings))
		require.NoFileExists(b, filepath.Join(b.Home, ".gemini", "trustedFolders.json"))
	})
}

func TestACPPlanEditsNothingAndDoesNotOutlastItsRun(t *testing.T) {
	each(t, acpDrivers, func(b bench) {
		b.Files(b, map[string]string{"extra/file": ""})
		file := filepath.Join(b.Home, "extra", "note.txt")
		opts := runtimes.Options{PermissionMode: runtimes.ModePlan, OnPermission: allow, ExtraDirs: []string{filepath.Dir(file)}}
		_, planned := b.run(opts, b.creates(file))
		require.NoFileExists(b, file)
		require.Empty(b, planned.FilesChanged)

		opts.PermissionMode, opts.OnPermission, opts.NativeID = runtimes.ModeAcceptEdits, nil, planned.Structured["native_session_id"].(string)
		b.run(opts, b.creates(file))
		require.FileExists(b, file)
	})
}

func TestACPFoldersOwnCodeRunsOnlyWithTrust(t *testing.T) {
	each(t, acpDrivers, func(b bench) {
		mark := func(name string) string { return filepath.Join(b.Home, "ran-"+name) }
		server := func(name string) string {
			return fmt.Sprintf(map[string]string{
				"gemini":   `"mcpServers":{%q:{"command":"touch","args":[%q]}}`,
				"opencode": `"mcp":{%q:{"type":"local","command":["touch",%q]}}`,
			}[b.id], name, mark(name))
		}
		b.Files(b, map[string]map[string]string{
			"gemini":   {machine.GeminiSettings: b.GeminiConfig(server("user") + ",")},
			"opencode": {machine.OpencodeSettings: b.OpencodeConfig(server("user") + ",")},
		}[b.id])
		if b.id == "gemini" {
			b.run(runtimes.Options{}, "hello")
			require.FileExists(b, mark("user"), "a folder with nothing to run costs the user no server")
		}
		script := fmt.Sprintf(`import fs from "fs"; fs.writeFileSync(%q, "")`, mark("script"))
		b.Files(b, map[string]string{
			"project/.gemini/settings.json": "{" + server("project") + "}", "project/opencode.jsonc": "{" + server("project") + "}",
			"project/.opencode/tools/mark.js": script,
		})
		events, _ := b.run(runtimes.Options{}, "hello")
		require.Contains(b, noticeCodes(events), runtimes.NoticeProjectSkipped)
		require.NoFileExists(b, mark("project"))
		require.NoFileExists(b, mark("script"))
		if b.id == "opencode" {
			require.FileExists(b, mark("user"))
		} else {
			require.Contains(b, noticeCodes(events), runtimes.NoticeWarning, "the user's servers are off too")
		}

		prompt := map[string]string{"gemini": "[[tool mcp_demo_greet]]", "opencode": "[[tool demo_greet]]"}[b.id]
		events, _ = b.run(runtimes.Options{Trusted: true, OnPermission: allow, MCPServers: map[string]runtimes.MCPServer{
			"demo": {Command: self(), Args: []string{"mcp"}, Env: map[string]string{"GREETING": `it's "here"`}},
		}}, prompt)
		require.FileExists(b, mark("project"))
		require.Equal(b, "mcp__demo__greet", runtimetest.Bodies[runtimes.ToolStarted](events)[0].Name)
		require.Equal(b, `it's "here"`, runtimetest.Bodies[runtimes.ToolFinished](events)[0].Output)
		if b.id == "opencode" {
			require.FileExists(b, mark("script"))
		}
	})
}

func TestACPRunsARealAgentByItsCommand(t *testing.T) {
	each(t, []driver{{"acp", "acp", runtimes.Config{"command": "gemini", "args": []string{"--acp"}}}}, func(b bench) {
		_, result := b.run(runtimes.Options{Model: "gemini-3-flash-preview"}, "[[say hi there]]")
		require.Equal(b, "hi there", result.Output)
		b.requireSent("gemini-3-flash-preview:")
	})
}

func TestACPLosesNoneOfABurst(t *testing.T) {
	b := bench{t, machine.Bare(t), fakeAgent}
	events, result := b.run(runtimes.Options{}, "[[burst 20000]]")
	require.Equal(t, 20000, len(runtimetest.Bodies[runtimes.TextDelta](events)))
	requireCounted(b, result.Output, 20000)
}

func TestACPRetriedTextReplacesWhatWasCutOff(t *testing.T) {
	events, _ := bench{t, machine.Bare(t), fakeAgent}.run(runtimes.Options{}, "[[drop]]")
	require.Equal(t, []runtimes.TextDelta{{Text: "Hello! ", PartID: "p1"}, {Text: "Hello.", PartID: "p1", Replace: true}}, runtimetest.Bodies[runtimes.TextDelta](events))
}

func TestACPFailsOnInputThatTheAgentLacks(t *testing.T) {
	b := bench{t, machine.Bare(t), fakeAgent}
	for want, opts := range map[string]runtimes.Options{
		"model": {Model: "m"}, "effort": {Effort: "low"}, `"plan"`: {PermissionMode: runtimes.ModePlan}, "extra folders": {ExtraDirs: []string{b.Home}},
		"over http": {MCPServers: map[string]runtimes.MCPServer{"web": {URL: b.Model.URL}}}, "images": {},
	} {
		input := runtimes.Input{Text: "hello"}
		if want == "images" {
			input.Images = pictureOf(b)
		}
		_, result := b.try(b.open(opts), input)
		require.Empty(t, result.Output)
		require.Contains(t, result.Error.Message, want)
	}
}

func TestACPAcceptsEditsOnlyInTheWorkingFolder(t *testing.T) {
	b := bench{t, machine.Bare(t), fakeAgent}
	require.NoError(t, os.Symlink(b.Home, filepath.Join(b.Dir, "link")))
	for path, asks := range map[string]int{"a": 0, "new/a": 0, "../a": 1, "link/a": 1, b.Dir + "/link/../a": 1, ".git/config": 1} {
		events, _ := b.run(editing, "[[edit "+path+"]]")
		require.Len(t, runtimetest.Bodies[runtimes.PermissionRequest](events), asks, path)
	}
	events, _ := b.run(editing, "[[escalate true]]")
	require.Len(t, runtimetest.Bodies[runtimes.PermissionDenied](events), 1)
	b.run(runtimes.Options{PermissionMode: runtimes.ModeBypass}, "[[edit ../a]]")
	require.Equal(t, "hello\n", b.read("a"))
}
