package conformance

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// These tests play what a protocol allows and the pinned CLIs can't be made to send.

// player prints the lines of "script". At a "<" it waits for one, and notes it in "heard".
const player = `while IFS= read -r line <&3; do
	case $line in "<") IFS= read -r got; printf '%s\n' "$got" >> "$HOME/heard";; *) printf '%s\n' "$line";; esac
done 3<"$HOME/script"`

// openings lead up to the point where each agent has its prompt.
var openings = map[string]string{
	"claude": `<
		{"type":"system","subtype":"init","session_id":"s","model":"m"}`,
	"codex": `<
		{"id":1,"result":{}}
		<
		<
		{"id":2,"result":{}}
		<
		{"id":3,"result":{"thread":{"id":"t"},"model":"m"}}
		<
		{"id":4,"result":{"turn":{"id":"u"}}}
		{"method":"turn/started","params":{"threadId":"t","turn":{"id":"u"}}}`,
	"acp": `<
		{"id":1,"result":{"protocolVersion":1}}
		<
		{"id":2,"result":{"sessionId":"s"}}
		<`,
}

const (
	claudeIdle = "\n" + `{"type":"system","subtype":"session_state_changed","state":"idle"}`
	claudeEnds = `{"type":"result","subtype":"success","num_turns":1}` + claudeIdle
	codexEnds  = `{"method":"turn/completed","params":{"threadId":"t","turn":{"id":"u","status":"completed"}}}`
	acpEnds    = `{"id":3,"result":{"stopReason":"end_turn"}}`
)

type played struct {
	runtimes.Result
	events []runtimes.Event
	heard  string // The last line that the agent waited for.
}

func play(t *testing.T, id string, opts runtimes.Options, lines ...string) (p played) {
	b := bench{t, machine.Bare(t), driver{id, id, map[string]runtimes.Config{"acp": {"command": "acp"}}[id]}}
	b.Program(t, id, player)
	b.Files(t, map[string]string{"script": strings.ReplaceAll(openings[id]+"\n"+strings.Join(lines, "\n")+"\n", "\t", "")})
	opts.Timeout = time.Minute
	p.events, p.Result = b.try(b.open(opts), runtimes.Input{Text: "hello"})
	heard := strings.Split(strings.TrimSpace(b.read("heard")), "\n")
	p.heard = heard[len(heard)-1]
	return p
}

func codexItem(stage, item string) string {
	return `{"method":"item/` + stage + `","params":{"threadId":"t","item":` + item + `}}`
}

func acpUpdate(update string) string {
	return `{"method":"session/update","params":{"sessionId":"s","update":` + update + `}}`
}

func acpAsks(call string) string {
	return `{"id":"r","method":"session/request_permission","params":{"toolCall":` + call +
		`,"options":[{"optionId":"yes","kind":"allow_once"},{"optionId":"no","kind":"reject_once"}]}}`
}

func TestARequestThatTheAgentWithdrawsIsSettled(t *testing.T) {
	for id, script := range map[string][]string{
		"claude": {
			`{"type":"control_request","request_id":"r","request":{"subtype":"can_use_tool","tool_name":"Bash","tool_use_id":"c","input":{}}}`,
			`{"type":"control_cancel_request","request_id":"r"}`, "<", claudeEnds,
		},
		"codex": {
			`{"id":0,"method":"item/commandExecution/requestApproval","params":{"itemId":"c"}}`,
			`{"method":"serverRequest/resolved","params":{"threadId":"t","requestId":0}}`, "<", codexEnds,
		},
		"acp": {acpAsks(`{"toolCallId":"c"}`), `{"method":"$/cancel_request","params":{"requestId":"r"}}`, "<", acpEnds},
	} {
		p := play(t, id, runtimes.Options{OnPermission: runtimes.AwaitAnswer}, script...)
		require.True(t, p.Success, p.Errors)
		require.Empty(t, runtimetest.Bodies[runtimes.PermissionDenied](p.events))
		require.Empty(t, runtimetest.Bodies[runtimes.PermissionResolved](p.events)[0].OptionID)
		require.Contains(t, p.heard, map[string]string{"claude": `"deny"`, "codex": `"decline"`, "acp": `"cancelled"`}[id])
	}
}

func TestAnMCPServersRequestForInputIsDeclined(t *testing.T) {
	for id, script := range map[string][]string{
		"claude": {`{"type":"control_request","request_id":"r","request":{"subtype":"elicitation","mcp_server_name":"demo","message":"Name?"}}`, "<", claudeEnds},
		"codex":  {`{"id":0,"method":"mcpServer/elicitation/request","params":{"serverName":"demo","message":"Name?"}}`, "<", codexEnds},
	} {
		p := play(t, id, runtimes.Options{}, script...)
		require.Contains(t, p.heard, `{"action":"decline"}`)
		require.Equal(t, "The MCP server demo asked for input, which was declined: Name?", runtimetest.Bodies[runtimes.Notice](p.events)[0].Message)
	}
}

func TestEveryBlockOfAToolsResultShows(t *testing.T) {
	blocks := []string{
		`{"type":"text","text":"one"}`, `{"type":"image","data":"AA=="}`,
		`{"type":"resource","resource":{"uri":"file:///a","text":"two"}}`, `{"type":"resource_link","uri":"file:///b","name":"b"}`,
	}
	list := "[" + strings.Join(blocks, ",") + "]"
	for id, script := range map[string][]string{
		"claude": {
			`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"c","name":"T"}]}}`,
			`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c","content":` + list + `}]}}`, claudeEnds,
		},
		"codex": {codexItem("completed", `{"type":"mcpToolCall","id":"c","result":{"content":`+list+`}}`), codexEnds},
		"acp": {acpUpdate(`{"sessionUpdate":"tool_call","toolCallId":"c","status":"completed","content":[{"type":"content","content":` +
			strings.Join(blocks, `},{"type":"content","content":`) + `}]}`), acpEnds},
	} {
		finished := runtimetest.Bodies[runtimes.ToolFinished](play(t, id, runtimes.Options{}, script...).events)
		require.Equal(t, []runtimes.ToolFinished{{ID: "c", Output: "one\n[image]\ntwo\nfile:///b"}}, finished, id)
	}
}

func TestAFailureGetsItsCodeAndItsReason(t *testing.T) {
	claudeFails := func(kind, parent string) string {
		return `{"type":"assistant","error":"` + kind + `","parent_tool_use_id":` + parent + "}\n" + `{"type":"result","is_error":true,"result":"No."}` + claudeIdle
	}
	codexFails := func(info string) string {
		return `{"method":"turn/completed","params":{"threadId":"t","turn":{"id":"u","status":"failed","error":` +
			`{"message":"No.","additionalDetails":"why","codexErrorInfo":"` + info + `"}}}}`
	}
	for _, c := range []struct {
		id, script string
		code       runtimes.ErrorCode
		message    string
	}{
		{"claude", claudeFails("oauth_org_not_allowed", "null"), runtimes.CodeAuth, "No."},
		{"claude", claudeFails("rate_limit", `"a subagent"`), runtimes.CodeTurnFailed, "No."},
		{"codex", codexFails("apiKeySpendLimitExceeded"), runtimes.CodeRateLimit, "No. (why)"},
		{"codex", codexFails("projectSpendLimitExceeded"), runtimes.CodeRateLimit, "No. (why)"},
		{"codex", codexFails("organizationSpendLimitExceeded"), runtimes.CodeRateLimit, "No. (why)"},
		{"acp", `{"id":3,"error":{"code":-32603,"message":"Internal error","data":"rate limit"}}`, runtimes.CodeRateLimit, "Internal error: rate limit"},
		{"acp", `{"id":3,"error":{"code":-32603,"message":"Internal error","data":{"message":"why"}}}`, runtimes.CodeTurnFailed, "Internal error: why"},
	} {
		failure := play(t, c.id, runtimes.Options{}, c.script).Error
		require.Equal(t, []any{c.code, c.message}, []any{failure.Code, failure.Message}, c.script)
	}
}

func TestClaudeShowsTheAPIsOwnToolsAndAChangeOfModel(t *testing.T) {
	advice := func(id, content string) string {
		return `{"type":"assistant","message":{"content":[{"type":"server_tool_use","id":"` + id + `","name":"advisor"},` +
			`{"type":"advisor_tool_result","tool_use_id":"` + id + `","content":` + content + `}]}}`
	}
	p := play(t, "claude", runtimes.Options{},
		advice("a", `{"type":"advisor_result","text":"Go on."}`), advice("b", `{"type":"advisor_tool_result_error"}`),
		`{"type":"system","subtype":"model_refusal_fallback","content":"Switched."}`,
		`{"type":"system","subtype":"api_retry","attempt":1,"max_retries":2,"retry_delay_ms":549.25,"error_status":null}`, claudeEnds)
	require.Equal(t, []runtimes.ToolFinished{{ID: "a", Output: "Go on."}, {ID: "b", Output: "[advisor_tool_result_error]", Error: true}},
		runtimetest.Bodies[runtimes.ToolFinished](p.events))
	require.Equal(t, []runtimes.Notice{
		{Code: runtimes.NoticeWarning, Message: "Switched."},
		{Code: runtimes.NoticeRetrying, Message: "The request to the provider failed, so Claude Code is retrying in 1s (attempt 1 of 2)."},
	}, runtimetest.Bodies[runtimes.Notice](p.events))
}

func TestCodexDescribesEachKindOfTool(t *testing.T) {
	p := play(t, "codex", runtimes.Options{},
		codexItem("started", `{"type":"webSearch","id":"a","query":""}`), codexItem("completed", `{"type":"webSearch","id":"a","query":"okapi"}`),
		codexItem("completed", `{"type":"imageGeneration","id":"b","status":"completed","savedPath":"/okapi.png"}`),
		codexItem("completed", `{"type":"collabAgentToolCall","id":"c","status":"interrupted"}`), codexEnds)
	require.Equal(t, "okapi", runtimetest.Bodies[runtimes.ToolStarted](p.events)[0].Summary)
	require.Equal(t, []runtimes.ToolFinished{{ID: "a"}, {ID: "b", Output: "/okapi.png"}, {ID: "c", Error: true}}, runtimetest.Bodies[runtimes.ToolFinished](p.events))
}

func TestCodexSaysWhatElseACommandAsksFor(t *testing.T) {
	p := play(t, "codex", runtimes.Options{}, `{"id":0,"method":"item/commandExecution/requestApproval","params":`+
		`{"itemId":"c","networkApprovalContext":{"host":"a.test"},"additionalPermissions":{"network":{"enabled":true}}}}`, "<", codexEnds)
	request := runtimetest.Bodies[runtimes.PermissionRequest](p.events)[0]
	require.Equal(t, "Allow a connection to a.test?\n"+`It also asks for {"network":{"enabled":true}}.`, request.Prompt)
	require.JSONEq(t, `{"network":{"host":"a.test"},"permissions":{"network":{"enabled":true}}}`, string(request.Input))
}

func TestCodexCountsASubagentUnderItsOwnModel(t *testing.T) {
	for _, spawn := range []string{
		`{"type":"subAgentActivity","kind":"started","agentThreadId":"sub","model":"small"}`,
		`{"type":"collabAgentToolCall","id":"c","receiverThreadIds":["sub"],"model":"small"}`,
	} {
		p := play(t, "codex", runtimes.Options{}, codexItem("completed", spawn),
			codexItem("completed", `{"type":"subAgentActivity","kind":"interacted","agentThreadId":"sub","model":null}`),
			`{"method":"thread/tokenUsage/updated","params":{"threadId":"sub","turnId":"u","tokenUsage":{"total":{"inputTokens":1},"last":{"inputTokens":1}}}}`, codexEnds)
		require.Equal(t, "small", p.Usage.Model)
	}
}

func TestACPUpdateChangesOnlyWhatItGives(t *testing.T) {
	p := play(t, "acp", runtimes.Options{OnPermission: allow},
		acpUpdate(`{"sessionUpdate":"tool_call","toolCallId":"c","kind":"other","rawInput":{"command":"ls"},"content":[{"content":{"text":"kept"}}]}`),
		acpAsks(`{"toolCallId":"c","kind":"execute","rawInput":null}`), "<",
		acpUpdate(`{"sessionUpdate":"tool_call_update","toolCallId":"c","status":"completed","content":null}`), acpEnds)
	request := runtimetest.Bodies[runtimes.PermissionRequest](p.events)[0]
	require.Equal(t, []string{"Bash", "ls"}, []string{request.ToolName, request.Command})
	require.Equal(t, "kept", runtimetest.Bodies[runtimes.ToolFinished](p.events)[0].Output)
}

func TestACPPromptThatFailsStillHasItsCost(t *testing.T) {
	p := play(t, "acp", runtimes.Options{}, acpUpdate(`{"sessionUpdate":"usage_update","cost":{"amount":0.5,"currency":"USD"}}`), `{"id":3,"error":{"code":-32603}}`)
	require.False(t, p.Success)
	require.Equal(t, new(0.5), p.CostUSD)
}
