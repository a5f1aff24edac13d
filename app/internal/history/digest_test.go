package history

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/handoff"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

func said(role runtimes.Role, text string) store.Message {
	return store.Message{Role: role, Kind: store.KindText, Text: text}
}

func called(id, tool, input, summary string) store.Message {
	m := store.Message{Role: runtimes.RoleTool, Kind: store.KindToolCall}
	m.CallID, m.ToolName, m.Input, m.Summary = id, tool, json.RawMessage(input), summary
	return m
}

func returned(id, output string, failed bool) store.Message {
	m := store.Message{Role: runtimes.RoleTool, Kind: store.KindToolResult, Text: output}
	m.CallID, m.Failed = id, failed
	return m
}

func TestAHandoffHasTheRealTaskTheFilesAndOpenTodos(t *testing.T) {
	undone := said(runtimes.RoleUser, "Delete everything")
	undone.Undone = true
	digest := digestByTools([]store.Message{
		said(runtimes.RoleUser, "Continue, please."), called("1", "Write", "{}", "early.go"), undone,
		said(runtimes.RoleUser, "Add a basket"), called("2", "Edit", "{}", "refused.go"), returned("2", "No", true),
		called("3", "TaskCreate", `{"subject":"Write it"}`, ""), returned("3", "Task #7 created", false),
		called("4", "TaskCreate", `{"subject":"Test it"}`, ""), returned("4", "Task #8 created", false),
		called("5", "TaskUpdate", `{"taskId":"7","status":"completed"}`, ""), said(runtimes.RoleUser, "go on"),
	})
	require.Equal(t, "Add a basket", digest.Task)
	require.Equal(t, []string{"early.go"}, digest.Files)
	require.Equal(t, []string{"Test it"}, digest.Todos)
	require.NotContains(t, digest.Text(strings.Clone), "Delete everything")

	const plan = `{"plan":[{"step":"Read","status":"completed"},{"step":"Fix","status":"in_progress"}]}`
	require.Equal(t, []string{"Fix"}, digestByTools([]store.Message{called("1", "update_plan", plan, "")}).Todos)
}

func TestASecondHandoffKeepsWhatTheFirstHad(t *testing.T) {
	messages := []store.Message{
		said(runtimes.RoleUser, "Add a basket"), called("1", "Write", "{}", "basket.js"),
		called("2", "TodoWrite", `{"todos":[{"content":"Test it","status":"pending"}]}`, ""),
	}
	for i := range 40 {
		messages = append(messages, said(runtimes.RoleAssistant, fmt.Sprintf("Step %d.\n\n%s", i, strings.Repeat("word ", 80))))
	}
	prompt := digestByTools(messages).Text(strings.Clone) + "\n\nNow the checkout"
	require.Equal(t, "Now the checkout", handoff.Instruction(prompt))

	messages = []store.Message{said(runtimes.RoleUser, prompt), called("1", "Write", "{}", "checkout.js")}
	second := digestByTools(messages).Text(strings.Clone)
	require.Equal(t, 40, strings.Count(second, "Agent: Step "))
	require.Equal(t, 1, strings.Count(second, "<earlier_session>"))
	for _, want := range []string{"## The task\n\nAdd a basket", "- basket.js\n- checkout.js", "- Test it", "User: Now the checkout"} {
		require.Contains(t, second, want)
	}

	for range 20 {
		messages = append(messages, said(runtimes.RoleAssistant, strings.Repeat("é", 1900)))
	}
	full := digestByTools(messages).Text(strings.Clone)
	require.LessOrEqual(t, len(full), handoff.Limit)
	require.Greater(t, len(full), handoff.Limit-300)
	require.Contains(t, full, "## The latest request\n\nNow the checkout")
}

func digestByTools(messages []store.Message) handoff.Digest {
	return digestOf(messages, changedFiles(messages))
}

func TestAFailureCountsOnlyAgainstItsOwnCall(t *testing.T) {
	for _, id := range []string{"call_0", ""} { // Some models number their calls anew in each turn.
		denial := store.Message{Role: runtimes.RoleSystem, Kind: store.KindDenial}
		denial.CallID = id
		require.Equal(t, []string{"written.go"}, changedFiles([]store.Message{
			called(id, "Write", "{}", "written.go"), returned(id, "Done", false),
			called(id, "Bash", "{}", "go test"), returned(id, "FAIL", true),
			called(id, "Edit", "{}", "failed.go"), returned(id, "No match", true),
			called(id, "Edit", "{}", "denied.go"), denial,
		}))
	}
}
