package apicall

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

func TestAModelThatReasonsGetsRoom(t *testing.T) {
	for model, want := range map[string]bool{
		"claude-sonnet-5-5": true, "claude-sonnet-4-6": false, "gpt-6-sol": true, "o3-mini": true, "gpt-4o": false,
		"gpt-5.3-chat-latest": false, "gemini-2.5-pro": true, "gemini-2.0-flash": false, "qwen3:8b": true,
		"openai/gpt-oss-20b": true, "llama3": false,
	} {
		require.Equal(t, want, reasons(provider.Request{Model: model}), model)
	}
	for want, configs := range map[string][]runtimes.Config{
		`"max_tokens":64000`: {{"effort": "low"}, {"enable_thinking": true}},
		`"max_tokens":900`:   {{"effort": "high", "max_tokens": 900}},
	} {
		for _, config := range configs {
			require.Contains(t, sent(t, anthropicDialect, config, nil).body, want)
		}
	}
	require.Contains(t, sent(t, openaiDialect, runtimes.Config{"effort": "none"}, nil).body, `"max_output_tokens":4096`)
}

func TestAnUnknownModelThatReasonsIsAskedAgainWithRoom(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		cut := stream(d.start + fill(d.thought, "Hmm.") + fill(d.text, "The ans") + fill(d.end, d.cut))
		s := serve(t, cut, stream(d.say("ok")))
		result, notices := d.trial(s.URL, runtimes.Config{"model_id": "new"}).run(t)
		require.Equal(t, []any{true, "ok", int64(2300)}, []any{result.Success, result.Output, result.TokensUsed})
		require.Equal(t, runtimes.NoticeRetrying, notices[0].Code)
		require.Contains(t, s.requests()[0].body, ":4096")
		require.NotContains(t, s.requests()[1].body, ":4096")

		s = serve(t, cut)
		result, _ = d.trial(s.URL, runtimes.Config{"model_id": "new"}).run(t)
		require.Contains(t, result.Error.Message, "cut off")
		require.Len(t, s.requests(), 2)
	})
}

func TestResponsesShowsReasoningAndKeepsRemarksOutOfTheAnswer(t *testing.T) {
	d := openaiDialect
	s := serve(t, stream(d.start+fill(d.thought, "One.")+data(`{"type":"response.reasoning_summary_part.done"}`)+
		fill(d.thought, "Two.")+fill(d.text, "Let me see.")+
		data(`{"type":"response.output_item.done","item":{"type":"message","phase":"commentary"}}`)+d.say("ok")))
	run, err := d.trial(s.URL, nil).start(t)
	require.NoError(t, err)
	reasoning := ""
	for _, delta := range runtimetest.Bodies[runtimes.ReasoningDelta](slices.Collect(run.Events())) {
		reasoning += delta.Text
	}
	require.Equal(t, "One.\n\nTwo.", reasoning)
	require.Equal(t, "ok", run.Wait().Output)
}

func TestResponsesDoesWithoutASummaryWhereItIsRefused(t *testing.T) {
	d := openaiDialect
	refusal := respond(400, "", `{"error":{"message":"Your organization must be verified to generate reasoning summaries."}}`)
	s := serve(t, refusal, stream(d.say("ok")))
	result, _ := d.trial(s.URL, runtimes.Config{"effort": "low"}).run(t)
	require.Equal(t, "ok", result.Output, result.Errors)
	require.Contains(t, s.requests()[1].body, `"reasoning":{"effort":"low"}`)
	require.NotContains(t, sent(t, d, runtimes.Config{"model_id": "gpt-4o"}, nil).body, "reasoning")
}

var png = []byte("\x89PNG\r\n\x1a\n")

func TestLaterTurnsSeeEarlierImagesAndCalls(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		s := serve(t, stream(d.say("ok")))
		c, _ := d.withTools(t, s.URL)
		look := &runtimes.ToolCall{ID: "call-1-1", Name: "look", Input: json.RawMessage(`{"n":7}`)}
		c.History = []runtimes.Message{
			{Role: runtimes.RoleUser, Images: []runtimes.Image{{Data: png}}},
			{Role: runtimes.RoleAssistant, Text: "Looking."},
			{Role: runtimes.RoleTool, Text: "seen", Tool: look},
			{Role: runtimes.RoleTool, Text: "again", Tool: look},
			{Role: runtimes.RoleTool, Text: "gone", Tool: &runtimes.ToolCall{Name: "Bash", Input: json.RawMessage(`{}`), Error: true}},
		}
		result, _ := c.run(t)
		require.True(t, result.Success, result.Errors)
		body := s.requests()[0].body
		require.Regexp(t, `iVBORw0KGgo=.*Looking\..*n\\?":7.*seen.*again.*turn ended.*failed tool Bash \{\}\]\\ngone\\n\\nhi`, body)
		require.Contains(t, body, "image/png")
		results := map[string]string{
			"anthropic": `"tool_result"`, "openai": `"function_call_output"`, "openai-compat": `"tool_call_id"`, "gemini": `"functionResponse"`,
		}
		require.Equal(t, 2, strings.Count(body, results[d.id]))
		require.NotContains(t, body, "call-1-1")
	})
}

func TestDeepSeekGetsTheFieldThatItWantsOnEarlierCalls(t *testing.T) {
	d := compatDialect
	s := serve(t, respond(400, "", `{"error":{"message":"The reasoning_content must be passed back."}}`), stream(d.say("ok")))
	c, _ := d.withTools(t, s.URL)
	c.History = []runtimes.Message{
		{Role: runtimes.RoleUser, Text: "Look."},
		{Role: runtimes.RoleTool, Text: "seen", Tool: &runtimes.ToolCall{Name: "look", Input: json.RawMessage(`{}`)}},
	}
	result, _ := c.run(t)
	require.Equal(t, "ok", result.Output, result.Errors)
	require.Contains(t, s.requests()[1].body, `"reasoning_content":""`)
}

func TestTheOldestImagesMakeRoom(t *testing.T) {
	var run runtimes.Request
	run.Input = runtimes.Input{Text: "hi", Images: []runtimes.Image{{Data: png}}}
	for i := range maxImages {
		run.History = append(run.History,
			runtimes.Message{Role: runtimes.RoleUser, Text: fmt.Sprint(i), Images: run.Input.Images},
			runtimes.Message{Role: runtimes.RoleAssistant, Text: "ok"})
	}
	messages := conversationOf(run)
	require.Equal(t, provider.Message{Text: "[An earlier image is left out here.]\n\n0"}, messages[0])
	require.Len(t, messages[2].Images, 1)
}

func TestA403IsABadKeyOnlyIfItSaysSo(t *testing.T) {
	for message, want := range map[string]runtimes.ErrorCode{
		"Country, region, or territory not supported":                          runtimes.CodeTurnFailed,
		"Your API key does not have permission to use the specified resource.": runtimes.CodeTurnFailed,
		"Project p does not have access to model m":                            runtimes.CodeTurnFailed,
		"Your API key was reported as leaked.":                                 runtimes.CodeAuth,
		"Invalid API key":                                                      runtimes.CodeAuth,
	} {
		s := serve(t, respond(403, "", `{"error":{"message":"`+message+`"}}`))
		c := openaiDialect.trial(s.URL, nil)
		result, _ := c.run(t)
		require.Equal(t, want, result.Error.Code, message)
		require.Contains(t, result.Error.Message, message)
		require.Equal(t, want == runtimes.CodeAuth, strings.Contains(result.Error.Fix, "keys set"))

		report, err := doctor.Examine(t.Context(), c.registry(t), "api-call", doctor.Options{Run: c.Options, Fresh: true})
		require.NoError(t, err)
		rejected := slices.ContainsFunc(report.Checks, func(c doctor.Check) bool { return c.Reason == doctor.AuthRejected })
		require.Equal(t, want == runtimes.CodeAuth, rejected)
	}
}

func TestADroppedStreamIsPutIntoWords(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		next := fill(d.text, "more")
		for name, drop := range map[string]func(http.ResponseWriter, *http.Request){
			"closed": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
			"reset": func(w http.ResponseWriter, _ *http.Request) {
				conn, _, _ := http.NewResponseController(w).Hijack()
				_ = conn.(*net.TCPConn).SetLinger(0)
				_ = conn.Close()
			},
			"in an event":     stream(next[:len(next)-12]),
			"a damaged event": stream(next[:len(next)-12] + "\n\n"),
		} {
			s := serve(t, func(w http.ResponseWriter, r *http.Request) {
				stream(d.start+fill(d.text, "half"))(w, r)
				drop(w, r)
			})
			result, _ := d.trial(s.URL, nil).run(t)
			require.Equal(t, runtimes.CodeTurnFailed, result.Error.Code, name)
			require.Regexp(t, `127\.0\.0\.1:\d+ .*(was complete|cut off or damaged)\.$`, result.Error.Message, name)
			require.Contains(t, result.Error.Fix, "Try again", name)
		}
	})
}
