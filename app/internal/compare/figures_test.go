package compare

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	"github.com/paddock-app/paddock/runtimes"
)

func TestTargets(t *testing.T) {
	targets, err := ParseTargets("claude, claude:opus,local:llama3:8b,opencode:acme/m1")
	require.NoError(t, err)
	require.Equal(t, []Target{
		{Name: "claude"}, {Name: "claude", Model: "opus"}, {Name: "local", Model: "llama3:8b"}, {Name: "opencode", Model: "acme/m1"},
	}, targets)
	for _, list := range []string{"", "claude,", "claude:", ":opus", "a,b,c,d,e,f,g,h,i"} {
		_, err := ParseTargets(list)
		require.ErrorIs(t, err, runtimes.ErrInvalid, list)
	}
}

func TestWhichChangesTouchTheJudge(t *testing.T) {
	for _, c := range []struct {
		check, dir, path string
		isNew, want      bool
	}{
		{check: "go test ./...", path: "cart/cart_test.go", want: true},
		{check: "go test ./...", path: "cart/testdata/want.json", want: true},
		{check: "go test ./...", path: "cart/cart_test.go", isNew: true},
		{check: "go test ./...", path: "cart/latest.go"},
		{check: "go test ./...", path: "Makefile"},
		{check: "mvn verify", path: "src/CartTest.java", want: true},
		{check: "CI=1 npm test", path: "package.json", want: true},
		{check: "npm test", path: "src/cart.spec.ts", want: true},
		{check: "npm test", path: "src/contest.ts"},
		{check: "make lint && make", path: "Makefile", want: true},
		{check: "pytest", path: "test_cart.py", want: true},
		{check: "pytest", path: "conftest.py", isNew: true, want: true},
		{check: "uv run python -u verify.py", path: "verify.py", want: true},
		{check: `bash "ci/verify.sh"`, dir: "web", path: "web/ci/verify.sh", want: true},
		{check: "cd web && ./verify", path: "web/verify", want: true},
		{check: `pwsh .\verify.ps1`, path: "verify.ps1", want: true},
		{check: "sh verify.sh cart.sh", path: "cart.sh"},
		{check: "grep -q fixed cart.sh", path: "cart.sh"},
	} {
		diff := summarise([]change{{path: c.path, isNew: c.isNew}}, judgeOf(c.check, c.dir))
		assert.Equal(t, c.want, len(diff.TestsChanged) == 1, "%+v", c)
	}
}

func TestAChangeToTheTestsInsideASourceFileIsMarked(t *testing.T) {
	const before = "fn sum() -> u8 { 1 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n" +
		"        assert_eq!(sum(), 2);\n    }\n}\n"
	for _, c := range []struct {
		old, new string
		want     bool
	}{
		{old: "{ 1 }", new: "{ 2 }"},
		{old: "    }\n}", new: "    }\n    #[test]\n    fn more() {}\n}"},
		{old: "\n", new: "\r\n"},
		{old: "sum(), 2", new: "sum(), 1", want: true},
		{old: "    #[test]\n", new: "", want: true},
		{old: "#[test]\n", new: "#[test]\n#[ignore]\n", want: true},
	} {
		version := func(text string) snapshots.Version { return snapshots.NewVersion(objects.File|0o644, []byte(text)) }
		edit := snapshots.Change{Path: "src/lib.rs", Old: version(before), New: version(strings.ReplaceAll(before, c.old, c.new))}
		assert.Equal(t, c.want, changesInlineTests(t.Context(), snapshots.Snapshots{}, edit), "%+v", c)
	}
}

func TestAScoreCountsOnlyTrials(t *testing.T) {
	entry := func(status runtimes.Status, code runtimes.ErrorCode, passed bool, cost *float64) Entry {
		return Entry{
			Runtime: "claude", Status: status, ErrorCode: code, Check: &Verdict{Passed: passed, Attempts: 1},
			Diff:  Diff{FilesChanged: []string{"cart.go"}},
			Spent: Spent{CostUSD: cost, DurationMS: 1000},
		}
	}
	scores := scoreboard([]Comparison{{Entries: []Entry{
		entry(runtimes.StatusCompleted, "", true, new(1.0)),
		entry(runtimes.StatusCompleted, "", true, nil),
		entry(runtimes.StatusFailed, runtimes.CodeBudget, false, new(2.0)),
		entry(runtimes.StatusFailed, runtimes.CodeBudget, false, nil),
		entry(runtimes.StatusFailed, runtimes.CodeAuth, false, nil),
		entry(runtimes.StatusCancelled, "", false, nil),
		{Runtime: "codex", Model: "mini", Status: runtimes.StatusCompleted},
	}}})
	require.Equal(t, []Score{
		{
			Target: "claude", Trials: 3, Checked: 3, Passed: 2, FirstTry: 2, PassRate: &Interval{Low: 0.208, High: 0.939},
			MedianDurationMS: 1000, MedianCostUSD: new(1.5), Priced: 2,
		},
		{Target: "codex:mini", Trials: 1},
	}, scores)
}

func TestAPassThatProvesNothingIsNotInTheRate(t *testing.T) {
	entry := Entry{
		Runtime: "claude", Status: runtimes.StatusCompleted, Check: &Verdict{Passed: true, Attempts: 1},
	}
	require.Equal(t, Score{Trials: 1}, scoreOf("", []Entry{entry}), "it changed nothing")
	entry.Diff = Diff{FilesChanged: []string{"cart_test.go"}, TestsChanged: []string{"cart_test.go"}}
	require.Equal(t, Score{Trials: 1, TestsChanged: 1}, scoreOf("", []Entry{entry}))
	entry.Picked = true
	require.Equal(t, 1, scoreOf("", []Entry{entry}).Passed)
}

func TestAnIntervalHoldsItsRateAndNarrowsWithTrials(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 1))
	for range 500 {
		trials := 1 + random.IntN(50)
		passed := random.IntN(trials + 1)
		few, many := wilson(passed, trials), wilson(10*passed, 10*trials)
		rate := float64(passed) / float64(trials)
		require.True(t, 0 <= few.Low && few.Low <= rate && rate <= few.High && few.High <= 1, "%d of %d: %v", passed, trials, few)
		require.Less(t, many.High-many.Low, few.High-few.Low)
	}
}

func TestTheWaitForAnswersIsNotTheAgentsTime(t *testing.T) {
	var clock waitClock
	for second, body := range []runtimes.Body{
		runtimes.TextDelta{}, runtimes.PermissionRequest{ID: "a"}, runtimes.PermissionRequest{ID: "b"},
		runtimes.PermissionResolved{ID: "a"}, runtimes.PermissionResolved{ID: "b"}, runtimes.TextDelta{}, runtimes.Done{},
	} {
		clock.note(body, time.Unix(int64(second), 0))
	}
	require.Equal(t, 3*time.Second, clock.total)
}
