package opencode

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/replay"
)

// The recordings are of opencode 1.19.5 on the scripted model, trimmed, and those in the folders
// of opencode 2.2.5 and Kilo 7.7.7. NAME.http.jsonl has the events and answers of the HTTP API.

func TestMain(m *testing.M) {
	recording := os.Getenv("PADDOCK_REPLAY")
	isSecond := filepath.Base(filepath.Dir(recording)) == "second"
	switch {
	case recording == "":
	case slices.Contains(os.Args, "--version"):
		if isSecond {
			fmt.Println("opencode v2.2.5")
		} else {
			fmt.Println("1.19.5")
		}
		return
	case isSecond:
		reportToGate()
	default:
		standInForAPI(strings.TrimSuffix(recording, ".jsonl") + ".http.jsonl")
	}
	replay.Main(m)
}

var createdOrUpdated = regexp.MustCompile(`"(created|updated)":\d+`)

// standInForAPI serves a recording, and reports to the gate as its plugin would. Until a
// subagent's request has its reply, the prompt is kept from the player, which else would end
// the turn first.
func standInForAPI(path string) {
	recording := agentcli.ReadText(path, 1<<20)
	future := time.Now().Add(time.Hour).UnixMilli()
	recording = createdOrUpdated.ReplaceAllString(recording, fmt.Sprintf(`"$1":%d`, future))
	replied := make(chan struct{})
	mux := http.NewServeMux()
	var events []json.RawMessage
	for line := range strings.Lines(recording) {
		entry := agentcli.As[struct {
			Path          string
			Event, Answer json.RawMessage
		}]([]byte(line))
		if entry.Event != nil {
			events = append(events, entry.Event)
			continue
		}
		mux.HandleFunc(entry.Path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(entry.Answer) })
	}
	mux.HandleFunc("/event", func(w http.ResponseWriter, _ *http.Request) {
		for _, event := range events {
			_, _ = fmt.Fprintf(w, "data: %s\n\n", event)
		}
	})
	mux.HandleFunc("/permission/", func(http.ResponseWriter, *http.Request) { close(replied) })
	port := os.Args[slices.Index(os.Args, "--port")+1]
	listener, _ := net.Listen("tcp", net.JoinHostPort(loopback, port))
	go func() { _ = http.Serve(listener, mux) }()
	reportToGate()
	if strings.Contains(recording, `"tool":"task"`) {
		holdPrompt(replied)
	}
}

func reportToGate() {
	loaded, _ := http.NewRequest(http.MethodPost, os.Getenv("PADDOCK_OPENCODE_GATE")+"/loaded", nil)
	loaded.Header.Set("Authorization", "Bearer "+os.Getenv("PADDOCK_OPENCODE_PASSWORD"))
	if response, err := http.DefaultClient.Do(loaded); err == nil {
		_ = response.Body.Close()
	}
}

func holdPrompt(until <-chan struct{}) {
	input := bufio.NewScanner(os.Stdin)
	var player *os.File
	os.Stdin, player, _ = os.Pipe()
	go func() {
		for input.Scan() {
			if strings.Contains(input.Text(), "session/prompt") {
				<-until
			}
			_, _ = fmt.Fprintln(player, input.Text())
		}
		_ = player.Close()
	}()
}

func TestTheBasicsOfVersion2(t *testing.T) {
	replay.Basics{Runtime: New(), Folder: "second", Model: "scripted/m1"}.Check(t)
}

func TestARunWithTodosAnEditAndASubagent(t *testing.T) {
	allow := func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
		return runtimes.Decision{Kind: runtimes.AllowOnce}
	}
	session := replay.Open(t, New(), "tools", runtimes.Options{OnPermission: allow})
	events, result := replay.Run(t, session, runtimes.Input{Text: "Work with opencode"}, nil)
	// The two come by different ways, so only their own order is fixed.
	var main, subagent []runtimes.Event
	for _, event := range events {
		if event.ParentID == "" {
			main = append(main, event)
		} else {
			subagent = append(subagent, event)
		}
	}
	require.Equal(t, `
reasoning_delta: Let me think.
text_delta: Looking.
plan: {"items":[{"text":"Dig","status":"in_progress"}]}
tool_started: Edit a.txt
permission_request: Allow Edit?
permission_resolved: allow_once
tool_finished: Wrote file successfully.
tool_started: task helper
tool_finished: <task id="ses_d3cbe51ddffe7dZ8pNPmbjJYQ0
text_delta: All done.
context: {"usedTokens":335,"maxTokens":0}
done: completed`, "\n"+replay.Outline(main), result.Errors)
	require.Contains(t, replay.Outline(subagent), "  tool_started: Bash echo okapi\n")
	require.EqualValues(t, 1660, result.TokensUsed)
	require.Equal(t, runtimes.CostReported, result.Usage.CostSource)
}

// A hookObserver notes whether a run tells it of a hook.
type hookObserver struct{ heard bool }

func (*hookObserver) Note(string) string { return "" }

func (o *hookObserver) Before(_ context.Context, run runtimes.Observed) func(runtimes.Observation) []string {
	run.Follow(func(event runtimes.Event) {
		if call, ok := event.Body.(runtimes.ToolStarted); ok && call.Name == "Hook" {
			o.heard = true
		}
	})
	return func(seen runtimes.Observation) []string { return seen.Edited }
}

func TestWhatTheUsersPluginsWriteCountsAsTheRuns(t *testing.T) {
	allow := func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
		return runtimes.Decision{Kind: runtimes.AllowOnce}
	}
	for settings, want := range map[string]bool{`{"plugin":["format"]}`: true, `{}`: false} {
		observer := &hookObserver{}
		env := runtimes.Env{"OPENCODE_CONFIG_CONTENT": &settings}
		session := replay.Open(t, New(), "tools", runtimes.Options{OnPermission: allow, Env: env, Observer: observer})
		_, result := replay.Run(t, session, runtimes.Input{Text: "Work with opencode"}, nil)
		require.True(t, result.Success, result.Errors)
		require.Equal(t, want, observer.heard, settings)
	}
}
