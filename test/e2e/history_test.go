package e2e

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func hits(t *testing.T, m *machine.Machine, args ...string) []object {
	return machine.Decode[struct{ Hits []object }](t, m.Run(t, append([]string{"history", "search", "--json", "--limit", "0"}, args...)...)).Hits
}

func tokensOf(usage any) int64 {
	u := usage.(object)
	return int64(u["inputTokens"].(float64) + u["cacheTokens"].(float64) + u["outputTokens"].(float64))
}

func tokensBy(t *testing.T, m *machine.Machine, by string) map[string]int64 {
	tokens := map[string]int64{}
	for _, row := range machine.Decode[struct{ Rows []object }](t, m.Run(t, "usage", "--json", "--by", by)).Rows {
		tokens[row["key"].(string)] = tokensOf(row)
	}
	return tokens
}

// withOwnStore is the same user with a Paddock that has run nothing.
func withOwnStore(t *testing.T, m *machine.Machine) *machine.Machine {
	other := *m
	other.Env = append([]string{"PADDOCK_HOME=" + t.TempDir()}, m.Env...)
	return &other
}

func TestARealAgentsSessionIsCountedOnceAndResumed(t *testing.T) {
	for _, agent := range []string{"claude", "codex", "gemini", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			m := machine.New(t)
			ran := result(t, m, agent, "[[sh echo $((6*7))zebra]]", "--on-permission", "allow")
			require.Equal(t, true, ran["success"], ran)

			importer := withOwnStore(t, m)
			for _, m := range []*machine.Machine{m, importer} {
				sessions := list(t, m, "history", "list")
				require.Len(t, sessions, 1)
				require.Equal(t, []any{m.Dir, true}, []any{sessions[0]["cwd"], sessions[0]["resumable"]})
				require.EqualValues(t, ran["tokens_used"], tokensBy(t, m, "runtime")[agent])
				require.Len(t, hits(t, m, "42ZEB"), 1)
				require.Len(t, hits(t, m, "zebra", "--role", "user"), 1)
			}

			id := list(t, importer, "history", "list")[0]["id"].(string)
			resumed := result(t, importer, agent, "--resume", id, "[[say again]]")
			require.Equal(t, []any{"again", id}, []any{resumed["output"], resumed["session_id"]}, resumed)
			require.Contains(t, m.LastRequest(t), "42zebra")
			for _, m := range []*machine.Machine{m, importer} {
				require.EqualValues(t, ran["tokens_used"].(float64)+resumed["tokens_used"].(float64), tokensBy(t, m, "runtime")[agent])
				require.Len(t, hits(t, m, "again"), 2)
				require.Len(t, list(t, m, "history", "list"), 1)
			}
		})
	}
}

func TestASessionThatIsOpenElsewhereIsForked(t *testing.T) {
	for _, agent := range []string{"claude", "codex", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			m := machine.New(t)
			terminal := withOwnStore(t, m).Command(machine.Paddock, "run", agent, "--on-permission", "allow", "[[escalate touch up; sleep 600]]")
			require.NoError(t, terminal.Start())
			defer func() { _, _ = terminal.Process.Signal(os.Interrupt), terminal.Wait() }()
			eventually(t, "the tool", func() bool { return os.Remove(filepath.Join(m.Dir, "up")) == nil })
			eventually(t, "the transcript", func() bool { return len(hits(t, m, "sleep", "--role", "user")) > 0 })

			parent := list(t, m, "history", "list")[0]
			require.Contains(t, m.Run(t, "history", "resume", parent["id"].(string)), "fork")
			forked := result(t, m, agent, "--resume", parent["id"].(string), "[[say aside]]")
			require.Equal(t, "aside", forked["output"], forked)
			require.Contains(t, m.LastRequest(t), "sleep 600")
			require.Len(t, list(t, m, "history", "list"), 2)
			require.Len(t, hits(t, m, "sleep", "--role", "user"), 1)
			require.Contains(t, m.Run(t, "history", "show", forked["session_id"].(string)), "fork of "+parent["id"].(string))
			require.NotContains(t, m.Run(t, "history", "show", parent["id"].(string)), "aside")
		})
	}
}

func TestARateLimitLeadsToAHandoff(t *testing.T) {
	m := machine.New(t)
	limited := m.Try(t, "run", "codex", "Plant the quince, with "+machine.Key+" [[spent 3600]]")
	_, id, offered := strings.Cut(strings.TrimSpace(limited.Stderr), "--from ")
	require.True(t, offered, limited.Stderr)
	id = strings.Fields(id)[0]

	digest := m.Run(t, "history", "digest", id)
	require.Contains(t, digest, "Plant the quince, with [redacted]")
	m.Files(t, map[string]string{"project/digest.md": "\ufeff" + strings.Replace(digest, "quince", "medlar", 1)})
	taken := result(t, m, "claude", "--from", id, "--digest", "digest.md", "[[say planted]]")
	require.Equal(t, "planted", taken["output"])
	require.Contains(t, m.LastRequest(t), "Plant the medlar")
	require.Contains(t, m.Run(t, "history", "show", id), "handoff to "+taken["session_id"].(string))
	require.Contains(t, m.Try(t, "run", "bash", "--from", id, "true").Stderr, "holds no conversation")
}

func TestAnImportThatIsKilledEndsUpExact(t *testing.T) {
	m := machine.Bare(t)
	truth := corpus.New(m.Home)
	require.NoError(t, truth.Fill(40e6))
	for size := range int64(3) {
		sync := m.Command(machine.Paddock, "history", "sync")
		require.NoError(t, sync.Start())
		eventually(t, "the store to grow", func() bool {
			var total int64
			for _, suffix := range []string{"", "-wal"} {
				if info, err := os.Stat(filepath.Join(m.Home, ".local/share/paddock/paddock.db"+suffix)); err == nil {
					total += info.Size()
				}
			}
			return total > (1+4*size)<<20
		})
		_, _ = sync.Process.Kill(), sync.Wait()
	}
	require.Equal(t, truth.Tokens, tokensBy(t, m, "model"))
	require.Len(t, list(t, m, "history", "list", "--limit", "0"), truth.Sessions)
	for _, word := range corpus.Planted {
		require.Len(t, hits(t, m, strings.ToUpper(word)), truth.Hits[word], word)
	}
}

func claudeLines(dir, prompt, model string) string {
	user, _ := json.Marshal(object{"type": "user", "uuid": prompt, "cwd": dir, "message": object{"content": prompt}})
	answer, _ := json.Marshal(object{"type": "assistant", "message": object{"id": "to " + prompt, "model": model, "usage": object{"output_tokens": 5}}})
	return string(user) + "\n" + string(answer) + "\n"
}

func TestTextStaysTextInEveryOutput(t *testing.T) {
	m := machine.Bare(t)
	const prompt, model = "<script>alert(1)</script> \x1b]0;title\a 100% _'", `=HYPERLINK("x"),1`
	dir := filepath.Join(m.Home, `it's $(touch ran) \ here`)
	require.NoError(t, os.Mkdir(dir, 0o700))
	m.Files(t, map[string]string{".claude/projects/p/abc.jsonl": claudeLines(dir, prompt, model)})

	page := m.Run(t, "history", "export", "abc", "--format", "html")
	require.Contains(t, page, "&lt;script&gt;")
	require.NotContains(t, page, "<script")
	require.Contains(t, m.Run(t, "history", "export", "abc"), "```text\n<script>")
	require.Equal(t, prompt, machine.Decode[struct{ Messages []object }](t, m.Run(t, "history", "export", "abc", "--format", "json")).Messages[0]["text"])
	require.NotContains(t, m.Run(t, "history", "list")+m.Run(t, "history", "show", "abc")+m.Run(t, "history", "search", "title"), "\x1b")
	rows, err := csv.NewReader(strings.NewReader(m.Run(t, "usage", "--by", "model", "--csv"))).ReadAll()
	require.NoError(t, err)
	require.Equal(t, []string{"'" + model, "0", "5", "0", "0", "0", "0", "5", "", "", "false"}, rows[1])
	for query, count := range map[string]int{"%": 1, "_'": 1, "(1": 1, "a%t": 0, `"`: 0, "*": 0, "-x OR": 0, "": 0} {
		require.Len(t, hits(t, m, "--", query), count, query)
	}

	m.Program(t, "claude", `echo "$PWD $*" > "$HOME/resumed"`)
	m.Program(t, "xdg-terminal-exec", `shift 4; cd "$1" && eval "$2"`)
	resumed := func() bool {
		text, _ := os.ReadFile(filepath.Join(m.Home, "resumed"))
		return string(text) == dir+" --resume abc\n" && os.Remove(filepath.Join(m.Home, "resumed")) == nil
	}
	require.NoError(t, m.Command("sh", "-c", m.Run(t, "history", "resume", "abc")).Run())
	require.True(t, resumed())
	m.Run(t, "history", "resume", "abc", "--terminal")
	eventually(t, "the terminal", resumed)
	require.NoFileExists(t, filepath.Join(m.Dir, "ran"))
}

func TestChoosingSourcesAndTendingSessions(t *testing.T) {
	m := machine.Bare(t)
	m.Program(t, "claude", "echo 2.1.358")
	m.Files(t, map[string]string{
		".claude/projects/p/one.jsonl":      "not JSON\n" + claudeLines("/work/open", "first", "m"),
		".claude/projects/p/two.jsonl":      claudeLines("/work/client/x", "second", "m"),
		"copy/.claude/projects/p/far.jsonl": claudeLines(`C:\src\app`, "third", "m"),
	})
	titles := func(args ...string) (titles []any) {
		for _, session := range list(t, m, append([]string{"history", "list"}, args...)...) {
			titles = append(titles, session["title"])
		}
		return titles
	}
	require.Len(t, titles(), 2)
	require.Contains(t, m.Try(t, "doctor", "claude").Stdout, "; 1 line could not be read")
	m.Run(t, "history", "sources", "exclude", "/work/client", "--delete")
	require.Equal(t, 2, m.Try(t, "history", "sources", "add-home", ".").Status)
	m.Run(t, "history", "sources", "add-home", "../copy")
	require.ElementsMatch(t, []any{"first", "third"}, titles())
	require.Equal(t, []any{"third"}, titles("--project", "app"))
	require.Contains(t, m.Try(t, "run", "claude", "--resume", "far", "go").Stderr, "--from")

	m.Run(t, "history", "rename", "one", "Mine")
	m.Run(t, "history", "star", "one")
	require.Equal(t, []any{"Mine"}, titles("--starred"))
	m.Run(t, "history", "delete", "one", "far")
	m.Run(t, "history", "sources", "include", "/work/client")
	require.Equal(t, []any{"second"}, titles())
	require.FileExists(t, filepath.Join(m.Home, ".claude/projects/p/one.jsonl"))
}
