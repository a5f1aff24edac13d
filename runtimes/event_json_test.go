package runtimes_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func roundTrip[T any](t *testing.T, value T) (back T) {
	doc, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(doc, &back))
	return back
}

func TestEveryEventSurvivesJSON(t *testing.T) {
	reset := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	input := json.RawMessage(`{"n":12345678901234567890}`)
	for _, body := range []runtimes.Body{
		runtimes.SessionStarted{SessionID: "s", NativeID: "n", Model: "m"},
		runtimes.TextDelta{Text: "<a>\n", PartID: "p", Replace: true},
		runtimes.ReasoningDelta{Text: "b", PartID: "q"},
		runtimes.UserInput{ID: "i", Text: "c", Images: []runtimes.Image{{MediaType: "image/png", Data: []byte{0, 255}}}},
		runtimes.ToolStarted{ID: "t", Name: "Bash", Input: input, Preview: runtimes.Preview{Command: "ls"}},
		runtimes.ToolFinished{ID: "t", Output: "d", Error: true},
		runtimes.PermissionRequest{ID: "t", ToolID: "t", Input: input, Plan: "# Plan"},
		runtimes.PermissionResolved{ID: "t", OptionID: "allow_once", Answers: map[string][]string{"1": {"e"}}},
		runtimes.PermissionDenied{ID: "t", ToolName: "Bash", Reason: "f"},
		runtimes.Usage{InputTokens: 1 << 60, CostUSD: new(0.1), CostSource: runtimes.CostReported},
		runtimes.Context{UsedTokens: 1, MaxTokens: 2},
		runtimes.Quota{Windows: []runtimes.QuotaWindow{{Minutes: 300, UsedPercent: 12.5, ResetsAt: &reset}}},
		runtimes.Plan{Items: []runtimes.PlanItem{{Text: "g", Status: runtimes.PlanInProgress}}},
		runtimes.Notice{Code: runtimes.NoticeHook, Message: "h"},
		runtimes.Failure{Error: runtimes.Error{Code: runtimes.CodeRateLimit, QuotaSpent: true, ResetsAt: &reset}},
		runtimes.Done{Status: runtimes.StatusCompleted, ExitCode: new(0)},
	} {
		for _, parentID := range []string{"", `call "1"`} {
			event := runtimes.Event{RunID: "s:run1", ParentID: parentID, Body: body}
			require.Equal(t, event, roundTrip(t, event))
		}
	}
}

func TestAnUnknownEventMarshalsBackUnchanged(t *testing.T) {
	const doc = `{"type":"later","runId":"r","z":12345678901234567890,"a":[null]}`
	var event runtimes.Event
	require.NoError(t, json.Unmarshal([]byte(doc), &event))
	require.Equal(t, "later", event.Type())
	require.Equal(t, "r", event.RunID)
	back, err := json.Marshal(event)
	require.NoError(t, err)
	require.Equal(t, doc, string(back))

	require.ErrorContains(t, json.Unmarshal([]byte(`{"runId":"r"}`), &event), "no type")
	require.ErrorContains(t, json.Unmarshal([]byte(`{"type":"notice","code":1}`), &event), "notice")
}

func TestOptionsInputAndDecisionsSurviveJSON(t *testing.T) {
	require.Equal(t, runtimes.Options{}, roundTrip(t, runtimes.Options{}))
	big := json.Number("12345678901234567890")
	opts := runtimes.Options{
		NativeID: "n", Fork: true, ForkBefore: time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC),
		History: []runtimes.Message{{Role: runtimes.RoleTool, Tool: &runtimes.ToolCall{ID: "t"}}},
		Config:  runtimes.Config{"seed": big, "body": json.RawMessage(`{"z":12345678901234567890,"a":1}`)},
		Context: map[string]any{"id": big, "nested": map[string]any{"id": big}},
		Env:     runtimes.Env{"SET": new(""), "UNSET": nil},
		Schema:  json.RawMessage(`{"type":"object"}`), Timeout: time.Hour, MaxTurns: 3,
	}
	local := opts
	local.OnPermission, local.Warm = runtimes.AwaitAnswer, &runtimes.Warm{}
	require.Equal(t, opts, roundTrip(t, local))

	input := runtimes.Input{ID: "i", Text: "/a", Images: []runtimes.Image{{Data: []byte{255}}}, Model: "m", Expand: true}
	require.Equal(t, input, roundTrip(t, input))
	decision := runtimes.Decision{Kind: runtimes.RejectOnce, Reason: "r", Automatic: true, Mode: runtimes.ModeAsk}
	require.Equal(t, decision, roundTrip(t, decision))
}
