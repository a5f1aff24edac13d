package replay

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

// Open returns a session whose agent plays testdata/NAME.jsonl, in an empty home and folder.
// The program is given as the config's "binary_path", unless the config has "command".
func Open(t *testing.T, runtime runtimes.Runtime, name string, opts runtimes.Options) *runtimes.Session {
	recording, err := filepath.Abs(filepath.Join("testdata", name+".jsonl"))
	require.NoError(t, err)
	program, err := os.Executable()
	require.NoError(t, err)
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	environ := []string{
		recordingVariable + "=" + recording, "HOME=" + home, "USERPROFILE=" + home, "GORACE=atexit_sleep_ms=0",
		"SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "GOCOVERDIR=" + t.TempDir(), "PADDOCK_HOME=" + home,
	}
	const prices = `{"m1": {"input": 1, "output": 2, "cache_read": 0.5}}`
	require.NoError(t, os.WriteFile(filepath.Join(home, "prices.json"), []byte(prices), 0o600))
	registry, err := runtimes.NewRegistry(runtimes.Host{Environ: func() []string { return environ }}, runtime)
	require.NoError(t, err)

	config := runtimes.Config{}
	maps.Copy(config, opts.Config)
	if _, ok := config["command"]; ok {
		config["command"] = program
	} else {
		config["binary_path"] = program
	}
	opts.Config = config
	opts.Dir = filepath.Join(home, "project")
	opts.Timeout = time.Minute
	require.NoError(t, os.Mkdir(opts.Dir, 0o700))
	session, err := registry.Open(t.Context(), runtime.Describe().ID, opts)
	require.NoError(t, err)
	t.Cleanup(session.Close)
	if opts.Warm != nil {
		t.Cleanup(opts.Warm.Close)
	}
	return session
}

// Run reads a run to its end, and checks what holds for every run. Watch may be nil.
func Run(
	t *testing.T, session *runtimes.Session, input runtimes.Input, watch func(*runtimes.Run, runtimes.Body),
) ([]runtimes.Event, runtimes.Result) {
	run, err := session.Run(t.Context(), input)
	require.NoError(t, err)
	var events []runtimes.Event
	for event := range run.Events() {
		events = append(events, event)
		if watch != nil {
			watch(run, event.Body)
		}
	}
	require.NoError(t, runtimetest.CheckEvents(events))
	return events, run.Wait()
}

// Outline returns a line for each event but the start and usage. A part's deltas are joined,
// and a subagent's lines are indented.
func Outline(events []runtimes.Event) string {
	var outline []string
	parts := map[string]int{} // Their places in the outline.
	for _, event := range events {
		head := event.Type() + ": "
		if event.ParentID != "" {
			head = "  " + head
		}
		delta, isText := event.Body.(runtimes.TextDelta)
		if reasoning, ok := event.Body.(runtimes.ReasoningDelta); ok {
			delta, isText = runtimes.TextDelta(reasoning), true
		}
		place, begun := parts[delta.PartID]
		switch {
		case isText && begun && delta.Replace:
			outline[place] = head + delta.Text
		case isText && begun:
			outline[place] += delta.Text
		case isText:
			parts[delta.PartID] = len(outline)
			outline = append(outline, head+delta.Text)
		case !slices.Contains([]string{"session_started", "usage"}, event.Type()):
			outline = append(outline, strings.TrimRight(head+gist(event.Body), " "))
		}
	}
	return strings.Join(outline, "\n")
}

func gist(body runtimes.Body) string {
	switch body := body.(type) {
	case runtimes.UserInput:
		return body.Text
	case runtimes.ToolStarted:
		return strings.Join(strings.Fields(body.Name+" "+body.Summary+" "+body.Command), " ")
	case runtimes.ToolFinished:
		first, _, _ := strings.Cut(body.Output, "\n")
		if body.Error {
			first = "(failed) " + first
		}
		return fmt.Sprintf("%.40s", first)
	case runtimes.PermissionRequest:
		return body.Prompt + " " + body.Plan
	case runtimes.PermissionResolved:
		return body.OptionID + " " + string(body.Mode)
	case runtimes.PermissionDenied:
		return body.Reason
	case runtimes.Notice:
		return body.Code + ": " + body.Message
	case runtimes.Failure:
		return string(body.Error.Code)
	case runtimes.Done:
		return string(body.Status)
	default:
		return encode(body)
	}
}
