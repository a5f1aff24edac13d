package conformance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/codex"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// imported returns what an import makes of Codex's only session.
func (b bench) imported() (session transcript.Session, messages []transcript.Message) {
	reader := transcript.Of(codex.New())
	sources, err := reader.Sources(b.Context(), transcript.Place{Environ: b.Env})
	require.NoError(b, err)
	require.Len(b, sources, 1)
	for batch, err := range reader.Read(b.Context(), sources[0], nil) {
		require.NoError(b, err)
		session, messages = batch.Session, append(messages, batch.Messages...)
	}
	return session, messages
}

func TestWhatCodexRefusesIsADenialAndIsInItsHistory(t *testing.T) {
	each(t, []driver{codexServer, codexExec}, func(b bench) {
		if b.name == codexExec.name {
			b.config = runtimes.Config{"extra_args": []string{"--sandbox", "read-only"}}
		}
		b.Files(b, map[string]string{".codex/rules/mine.rules": `prefix_rule(pattern = ["rm"], decision = "forbidden")`})
		session := b.open(runtimes.Options{})
		cases := []struct {
			prompt, command, output string
			denials                 int
		}{
			{"[[sh touch made]]", "touch made", "Read-only file system", 1},
			{"[[sh sleep 0.5; touch late]]", "touch late", "Read-only file system", 1},
			{`[[tool exec_command {"cmd":"mkdir direct"}]]`, "mkdir direct", "Read-only file system", 1},
			{`[[tool exec const r = await tools.exec_command({cmd: 'touch short'}); text(r.output);]]`, "touch short", "Read-only", 1},
			{"[[sh rm file]]", "rm file", "rejected", 1},
			{"[[sh echo sandbox: permission denied]]", "echo sandbox", "denied", 0},
			{"[[sh ls missing]]", "ls missing", "No such file", 0},
		}
		for _, c := range cases {
			events, result := b.try(session, runtimes.Input{Text: c.prompt})
			require.Equal(b, "Tool finished.", result.Output, c.prompt)
			started := runtimetest.Bodies[runtimes.ToolStarted](events)
			require.Len(b, started, 1, c.prompt)
			require.Contains(b, started[0].Command, c.command)
			require.Contains(b, runtimetest.Bodies[runtimes.ToolFinished](events)[0].Output, c.output)
			require.Len(b, runtimetest.Bodies[runtimes.PermissionDenied](events), c.denials, c.prompt)
		}

		var calls, results []transcript.Message
		_, messages := b.imported()
		for _, message := range messages {
			switch message.Kind {
			case transcript.ToolCall:
				calls = append(calls, message)
			case transcript.ToolResult:
				results = append(results, message)
			}
		}
		require.Len(b, calls, len(cases))
		for i, c := range cases {
			require.Contains(b, calls[i].Preview.Command, c.command)
			require.Contains(b, results[i].Text, c.output)
			require.Equal(b, !strings.HasPrefix(c.command, "echo"), results[i].Failed, c.prompt)
		}
	})
}

func TestAPatchThatCodexRejectsIsADenial(t *testing.T) {
	each(t, []driver{codexServer}, func(b bench) {
		// With rules of its own, the folder is not where Codex takes its configuration from.
		b.Files(b, map[string]string{"project/.codex/rules/ours.rules": `prefix_rule(pattern = ["rm"], decision = "forbidden")`})
		events, _ := b.run(runtimes.Options{PermissionMode: runtimes.ModePlan}, b.writes("note.txt"))
		require.Equal(b, "note.txt", runtimetest.Bodies[runtimes.ToolStarted](events)[0].Summary)
		require.Equal(b, "Edit", runtimetest.Bodies[runtimes.PermissionDenied](events)[0].ToolName)
		session, _ := b.imported()
		require.Equal(b, b.Dir, session.Dir)
	})
}
