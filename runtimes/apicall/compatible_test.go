package apicall

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func deltas(all ...string) (events string) {
	for _, delta := range all {
		events += data(`{"choices":[{"delta":` + delta + `}]}`)
	}
	return events
}

func TestACompatibleServerGetsItsThoughtsBackWithAToolsResult(t *testing.T) {
	const call = `{"tool_calls":[{"index":0,"id":"c","function":{"name":"look","arguments":"{}"}}]}`
	for name, c := range map[string]struct{ reply, want string }{
		"DeepSeek": {deltas(`{"reasoning_content":"Let me"}`, `{"reasoning_content":" look."}`, call), `"reasoning_content":"Let me look."`},
		"OpenRouter": {
			deltas(`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"Let me","signature":""}]}`,
				`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":" look."}]}`,
				`{"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"c2ln"},{"type":"reasoning.encrypted","data":"eA"}]}`, call),
			`"reasoning_details":[{"index":0,"signature":"c2ln","text":"Let me look.","type":"reasoning.text"},{"data":"eA","type":"reasoning.encrypted"}]`,
		},
		"Google": {
			deltas(`{"tool_calls":[{"id":"c","function":{"name":"look"},"extra_content":{"google":{"thought_signature":"c2ln"}}}]}`),
			`"extra_content":{"google":{"thought_signature":"c2ln"}}`,
		},
		"one that sent none": {deltas(`{"reasoning":"Hmm."}`, call), `{"content":"","role":"assistant","tool_calls":[{"function"`},
	} {
		d := compatDialect
		s := serve(t, stream(c.reply+fill(d.end, "tool_calls")), stream(d.say("Done.")))
		trial, _ := d.withTools(t, s.URL)
		result, _ := trial.run(t)
		require.Equal(t, "Done.", result.Output, name)
		require.Contains(t, s.requests()[1].body, c.want, name)
	}
}

func TestMistralsRefusalAndChunksAreUnderstood(t *testing.T) {
	d := compatDialect
	s := serve(t,
		respond(422, "", `{"object":"error","message":{"detail":[{"type":"extra_forbidden","loc":["body","stream_options","include_usage"]}]}}`),
		stream(deltas(`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hmm."}]},{"type":"text","text":"Oui"}]}`, `{"content":"."}`)+fill(d.end, "stop")))
	result, _ := d.trial(s.URL, nil).run(t)
	require.Equal(t, "Oui.", result.Output, result.Errors)
	require.NotContains(t, s.requests()[1].body, "stream_options")
}

func TestAnAnswerThatACompatibleServerBrokeOffFails(t *testing.T) {
	d := compatDialect
	for _, reason := range []string{"insufficient_system_resource", "aborted", "network_error", "model_length", "sensitive"} {
		s := serve(t, stream(fill(d.text, "Half")+fill(d.end, reason)))
		result, _ := d.trial(s.URL, nil).run(t)
		require.False(t, result.Success, reason)
		require.Contains(t, result.Error.Message, reason)
	}
}

func TestAStopAfterAToolCallDoesNotDropIt(t *testing.T) {
	d := compatDialect
	call := data(`{"choices":[{"delta":{"tool_calls":[{"id":"c","function":{"name":"look"}}]},"finish_reason":"tool_calls"}]}`)
	s := serve(t, stream(call+fill(d.end, "stop")), stream(d.say("Done.")))
	trial, _ := d.withTools(t, s.URL)
	result, _ := trial.run(t)
	require.Equal(t, "Done.", result.Output, result.Errors)
}

func TestReasoningThatOnlyTheTotalHasCountsAsOutput(t *testing.T) {
	d := compatDialect
	s := serve(t, stream(fill(d.text, "Yes.")+data(`{"choices":[{"delta":{},"finish_reason":"stop"}],"usage":`+
		`{"prompt_tokens":32,"completion_tokens":9,"total_tokens":135,"completion_tokens_details":{"reasoning_tokens":94}}}`)))
	result, _ := d.trial(s.URL, nil).run(t)
	require.EqualValues(t, 103, result.Usage.OutputTokens, result.Errors)
}
