package apicall

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/mcp"
)

// calling is a reply that thinks, says a word, and calls "look" and "change" with {"$id":7}.
func (d dialect) calling() string {
	reply, names := d.start, []string{"look", "change"}
	switch d.id {
	case "anthropic":
		block := func(start string) string {
			return sse("content_block_start", `{"type":"content_block_start","content_block":`+start+`}`)
		}
		delta := func(delta string) string {
			return sse("content_block_delta", `{"type":"content_block_delta","delta":`+delta+`}`)
		}
		reply += block(`{"type":"thinking"}`) + fill(d.thought, "Hmm.") + delta(`{"type":"signature_delta","signature":"c2ln"}`) + block(`{"type":"text"}`) + fill(d.text, "Calling.")
		for _, name := range names {
			reply += block(`{"type":"tool_use","id":"`+name+`-id","name":"`+name+`","input":{}}`) +
				delta(`{"type":"input_json_delta","partial_json":"{\"id\""}`) + delta(`{"type":"input_json_delta","partial_json":":7}"}`)
		}
		return reply + fill(d.end, "tool_use")
	case "openai":
		item := func(item string) string { return data(`{"type":"response.output_item.done","item":` + item + `}`) }
		reply += item(`{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"c2ln"}`) + fill(d.text, "Calling.") +
			item(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Calling."}]}`)
		for _, name := range names {
			reply += item(`{"type":"function_call","call_id":"` + name + `-id","name":"` + name + `","arguments":"{\"id\":7}"}`)
		}
		return reply + fill(d.end, d.finished)
	case "gemini":
		reply += fill(d.text, "Calling.")
		for _, name := range names {
			reply += data(`{"candidates":[{"content":{"parts":[{"functionCall":{"id":"` + name + `-id","name":"` + name + `","args":{"id":7}},"thoughtSignature":"c2ln"}]}}]}`)
		}
		return reply + fill(d.end, "STOP")
	}
	reply += fill(d.text, "Calling.")
	for _, name := range names {
		const delta = `{"choices":[{"delta":{"tool_calls":[{"index":%d,"id":%q,"function":{"name":%q,"arguments":%q}}]}}]}`
		reply += data(fmt.Sprintf(delta, 0, name+"-id", name, `{"id"`)) + data(fmt.Sprintf(delta, 0, "", "", `:7}`))
	}
	return reply + fill(d.end, "stop")
}

// withTools returns a trial, and the list of the calls that reach its tools.
func (d dialect) withTools(t *testing.T, url string) (trial, *[]string) {
	var made []string
	tool := func(name string) tools.Tool {
		return tools.Tool{Name: name, ReadOnly: name == "look", InputSchema: []byte(`{"type":"object","properties":{"$id":{"type":"integer"}}}`),
			Run: func(_ context.Context, call *tools.Call) (any, error) {
				made = append(made, name+string(call.Args))
				return "result of " + name, nil
			}}
	}
	catalog, err := tools.New(tools.Options{}, tool("look"), tool("change"))
	require.NoError(t, err)
	c := d.trial(url, nil)
	c.Tools = mcp.Toolbox(catalog, "")
	return c, &made
}

func TestToolsAreCalledAndAnswered(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		s := serve(t, stream(d.calling()), stream(d.say("Done.")))
		c, made := d.withTools(t, s.URL)
		c.OnPermission = func(context.Context, runtimes.PermissionRequest) runtimes.Decision {
			return runtimes.Decision{Kind: runtimes.AllowOnce}
		}
		run, err := c.start(t)
		require.NoError(t, err)
		events := slices.Collect(run.Events())
		require.NoError(t, runtimetest.CheckEvents(events))
		result := run.Wait()
		require.Equal(t, []any{true, "Done.", int64(2300)}, []any{result.Success, result.Output, result.TokensUsed})
		require.Equal(t, []string{`look{"$id":7}`, `change{"$id":7}`}, *made)
		asked := runtimetest.Bodies[runtimes.PermissionRequest](events)
		require.Len(t, asked, 1)
		require.Equal(t, runtimetest.Bodies[runtimes.ToolStarted](events)[1].ID, asked[0].ToolID)

		require.Contains(t, s.requests()[0].body, `"properties":{"id":{"type":"integer"}}`)
		second := s.requests()[1].body
		require.Regexp(t, `Calling\..*change-id.*result of look.*result of change`, second)
		require.Equal(t, 2, strings.Count(second, "look-id"))
		require.Equal(t, d.id != "openai-compat", strings.Contains(second, "c2ln"), "a signature must go back")
	})
}

func TestAChangeNeedsPermission(t *testing.T) {
	for name, c := range map[string]struct {
		mode    runtimes.PermissionMode
		allowed []string
		calls   int
	}{
		"nobody to ask": {calls: 1}, "edits only": {mode: runtimes.ModeAcceptEdits, calls: 1}, "plan": {runtimes.ModePlan, []string{"change"}, 1},
		"pre-approved": {allowed: []string{"change"}, calls: 2}, "bypass": {mode: runtimes.ModeBypass, calls: 2},
	} {
		d := openaiDialect
		s := serve(t, stream(d.calling()), stream(d.say("Done.")))
		trial, made := d.withTools(t, s.URL)
		trial.PermissionMode, trial.AllowedTools = c.mode, c.allowed
		result, _ := trial.run(t)
		require.True(t, result.Success, name)
		require.Len(t, *made, c.calls, name)
		require.Equal(t, c.calls == 1, strings.Contains(s.requests()[1].body, "unauthorized"), name)
	}
}

func TestTheLoopIsBounded(t *testing.T) {
	d := anthropicDialect
	s := serve(t, stream(d.calling()))
	c, _ := d.withTools(t, s.URL)
	result, _ := c.run(t)
	require.Contains(t, result.Error.Message, "limit of 25 requests")
	require.Len(t, s.requests(), 25)

	c.BudgetUSD = 0.002
	result, _ = c.run(t)
	require.Equal(t, runtimes.CodeBudget, result.Error.Code)
	require.Len(t, s.requests(), 27)
}
