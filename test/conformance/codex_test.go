package conformance

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

func TestCodexsPlanIsPartOfItsAnswer(t *testing.T) {
	each(t, []driver{codexServer}, func(b bench) {
		const plan = "<proposed_plan><NL>One<NL>Two<NL></proposed_plan>"
		for said, want := range map[string]string{plan: "One\nTwo\n", "Before<NL>" + plan + "<NL>After": "Before\nOne\nTwo\nAfter"} {
			events, result := b.run(runtimes.Options{PermissionMode: runtimes.ModePlan}, "[[say "+said+"]]")
			require.Equal(b, want, result.Output)
			require.NotContains(b, quote(events), `"replace"`)
		}
	})
}

func TestCodexAsksTheUserAndNotAReviewingModel(t *testing.T) {
	each(t, []driver{codexServer}, func(b bench) {
		b.Files(b, map[string]string{".codex/config.toml": "approvals_reviewer = \"auto_review\"\n" + b.CodexConfig()})
		events, _ := b.run(runtimes.Options{OnPermission: allow}, "[[escalate touch made]]")
		require.Empty(b, runtimetest.Bodies[runtimes.PermissionRequest](events), "with no mode, the user's setting holds")
		require.Contains(b, quote(runtimetest.Bodies[runtimes.Notice](events)), "review")

		b.run(runtimes.Options{PermissionMode: runtimes.ModeAsk, OnPermission: allow}, "[[escalate touch made]]")
		require.FileExists(b, filepath.Join(b.Dir, "made"))
	})
}

func TestCodexSaysThatItsRulesDidNotLoad(t *testing.T) {
	each(t, []driver{codexServer}, func(b bench) {
		b.Files(b, map[string]string{".codex/rules/mine.rules": "broken((", "project/.codex/config.toml": ""})
		events, _ := b.run(runtimes.Options{}, "hello")
		require.Equal(b, []string{runtimes.NoticeProjectSkipped, runtimes.NoticeWarning}, noticeCodes(events))
		require.Contains(b, runtimetest.Bodies[runtimes.Notice](events)[1].Message, "mine.rules")
	})
}

func TestCodexCountsATurnThatFails(t *testing.T) {
	t.Parallel()
	for _, d := range []driver{codexServer, codexExec} {
		b := bench{t, machine.New(t, map[string][]modelserver.Reply{"Fail later": {{Call: &modelserver.Call{Shell: "true"}}, {Status: 400}}}), d}
		session := b.open(runtimes.Options{})
		for range 2 {
			_, result := b.try(session, runtimes.Input{Text: "Fail later"})
			require.False(t, result.Success)
			require.EqualValues(t, 160, result.TokensUsed, d.name)
		}
	}
}
