package compare

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/bash"
)

// An actor is an agent whose model's name says what it does to the file "answer".
type actor struct{}

func (actor) Describe() runtimes.Descriptor { return runtimes.Descriptor{ID: "actor", Name: "Actor"} }

func (actor) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{
		Streaming: true, HistorySeed: true, ModelSelection: true, Workspace: true, Permissions: true, CostBudget: true,
		PermissionModes: []runtimes.PermissionMode{runtimes.ModeAsk, runtimes.ModeAcceptEdits, runtimes.ModeBypass},
	}
}

func (actor) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	write := func(name, text string) (runtimes.Outcome, error) {
		path := filepath.Join(turn.Dir, name)
		return runtimes.Outcome{FilesChanged: []string{path}}, os.WriteFile(path, []byte(text+"\n"), 0o644)
	}
	usage := runtimes.Usage{InputTokens: 10, CostUSD: new(0.25), CostSource: runtimes.CostReported}
	if turn.Model == "unpriced" {
		usage = runtimes.Usage{InputTokens: 10}
	}
	turn.Emit(usage)
	turn.Emit(runtimes.TextDelta{Text: "done", PartID: "text"})
	switch turn.Model {
	case "learner":
		if len(turn.History) == 0 {
			return write("answer", "wrong")
		}
	case "stubborn":
		return write("answer", "wrong")
	case "cheat":
		return write("check.sh", "true")
	case "broken":
		return runtimes.Outcome{}, &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: "It broke."}
	case "endless":
		_, _ = write("answer", "half")
		turn.Ask(ctx, runtimes.PermissionRequest{ToolName: "Deploy", Input: json.RawMessage("{}")})
		return runtimes.Outcome{}, ctx.Err()
	case "scribe":
		before, _ := os.ReadFile(filepath.Join(turn.Dir, "answer"))
		return write("answer", fmt.Sprintf("%s%s after %d", before, turn.Input.Text, len(turn.History)))
	}
	return write("answer", "right")
}

// A user has a store, and a repository whose check.sh wants the answer "right".
type user struct {
	*testing.T
	Comparisons
	settings saved.Settings
	dir      string
}

func newUser(t *testing.T) *user {
	if runtime.GOOS == "windows" {
		t.Skip("its checks are for sh")
	}
	db, home := servicetest.Store(t)
	registry, err := runtimes.NewRegistry(db.Host(), bash.New(), actor{})
	require.NoError(t, err)
	things := saved.New(db, registry, saved.NewTransforms(db, nil))
	launcher := runs.NewLauncher(runs.Program{}, db, registry, things, health.NewDoctor(db, registry, things))
	host := db.Host()
	host.Journal = nil
	unrecorded, err := runtimes.NewRegistry(host, bash.New())
	require.NoError(t, err)
	launcher = launcher.WithShell(unrecorded)
	u := &user{T: t, Comparisons: New(runs.Program{}, db, launcher, things.Projects), dir: filepath.Join(home, "shop")}
	u.settings = things.Settings
	servicetest.WriteFile(t, filepath.Join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n")
	u.write("answer", "none\n")
	u.write("check.sh", `echo log > report.txt; echo more >> notes; echo "the answer is $(cat answer)"; grep -qx right answer`)
	u.write("notes", "committed\n")
	u.git("init", "-q", "-b", "main")
	u.git("add", ".")
	u.git("commit", "-qm", "Start")
	return u
}

func (u *user) write(name, text string) { servicetest.WriteFile(u, filepath.Join(u.dir, name), text) }

func (u *user) read(dir, name string) string {
	text, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(u, err)
	return string(text)
}

func (u *user) git(args ...string) string {
	out, err := exec.Command("git", append([]string{"-C", u.dir}, args...)...).CombinedOutput()
	require.NoError(u, err, "%s", out)
	return string(out)
}

func (u *user) request(targets, check string) Request {
	parsed, err := ParseTargets(targets)
	require.NoError(u, err)
	return Request{
		Targets: parsed, Input: runtimes.UserInput{Text: "Answer it"}, Check: &check, Retries: 1,
		Spec: runs.Spec{Options: runtimes.Options{Dir: u.dir}},
	}
}

func (u *user) prepare(r Request) Plan {
	plan, err := u.Prepare(u.Context(), r)
	require.NoError(u, err)
	return plan
}

func (u *user) compare(r Request) Comparison {
	comparison, err := u.Comparisons.Run(u.Context(), u.prepare(r), Observer{})
	require.NoError(u, err)
	return comparison
}

// turn is a run outside any comparison. It returns its session's id.
func (u *user) turn(spec runs.Spec, prompt string) string {
	watch, err := u.launcher.Start(u.Context(), spec, runtimes.UserInput{Text: prompt})
	require.NoError(u, err)
	defer watch.Close()
	for step := range watch.Steps(u.Context()) {
		require.Empty(u, step.Problem)
	}
	return watch.SessionID
}

func (u *user) prompts(entry Entry) (prompts []string) {
	messages, err := u.store.Conversation(u.Context(), entry.SessionID)
	require.NoError(u, err)
	for _, message := range messages {
		if message.Role == runtimes.RoleUser {
			prompts = append(prompts, message.Text)
		}
	}
	return prompts
}

func TestEntriesAreJudgedApartAndOneIsPicked(t *testing.T) {
	u := newUser(t)
	u.write("notes", "uncommitted\n")
	u.write("draft", "untracked\n")
	status := u.git("status", "--porcelain")
	c := u.compare(u.request("actor:unpriced,actor:learner,actor:stubborn,actor:cheat,actor:broken", "sh check.sh"))
	require.Equal(t, status, u.git("status", "--porcelain"))
	require.True(t, c.Succeeded())

	var rows []string
	for _, e := range c.Entries {
		cost, _ := json.Marshal(e.CostUSD)
		rows = append(rows, fmt.Sprintln(e.Status, e.Passed(), e.Check.Attempts, string(cost), e.FilesChanged, e.TestsChanged))
		require.Equal(t, "uncommitted\n", u.read(e.Path, "notes"), "what the check changed is taken back")
		require.Equal(t, "untracked\n", u.read(e.Path, "draft"))
		require.NoFileExists(t, filepath.Join(e.Path, "report.txt"))
	}
	require.Equal(t, `completed true 1 null [answer] []
completed true 2 0.5 [answer] []
completed false 2 0.5 [answer] []
completed true 1 0.25 [check.sh] [check.sh]
failed false 0 0.25 [] []
`, strings.Join(rows, ""))
	require.Equal(t, new(1), c.Entries[2].Check.ExitCode)
	require.Equal(t, "It broke.", c.Entries[4].Error)
	require.Contains(t, u.prompts(c.Entries[1])[1], "$ sh check.sh\nthe answer is wrong")

	// A conflict changes nothing.
	u.write("answer", "mine\n")
	_, err := u.Pick(t.Context(), c.ID, "actor:learner")
	require.ErrorContains(t, err, "nothing was merged")
	require.DirExists(t, c.Entries[0].Path)

	u.write("answer", "none\n")
	picked, err := u.Pick(t.Context(), c.ID[:4], "2")
	require.NoError(t, err)
	require.Empty(t, picked.Kept)
	require.Equal(t, "right\n", u.read(u.dir, "answer"))
	require.Equal(t, "uncommitted\n", u.read(u.dir, "notes"))
	require.NoFileExists(t, filepath.Join(u.dir, "report.txt"))
	require.NoError(t, u.Restore(t.Context(), c.ID, "3"))
	c, err = u.Get(t.Context(), c.ID)
	require.NoError(t, err)
	for i, e := range c.Entries {
		require.Equal(t, i == 1, e.Picked)
		require.Equal(t, i != 2, e.PutAway)
	}
	require.Equal(t, "wrong\n", u.read(c.Entries[2].Path, "answer"))

	scores, err := u.Scoreboard(t.Context(), c.Entries[2].Path)
	require.NoError(t, err)
	require.Len(t, scores, 5)
	require.Equal(t, "actor:learner", scores[0].Target)

	// The results go with their sessions.
	for i, e := range c.Entries {
		listed, err := u.List(t.Context(), u.dir, 0)
		require.NoError(t, err)
		require.Len(t, listed[0].Entries, 5-i)
		require.NoError(t, u.store.Delete(t.Context(), e.SessionID))
	}
	_, err = u.Get(t.Context(), c.ID)
	require.ErrorContains(t, err, "there is no comparison")
}

func TestWithoutACheckNothingPasses(t *testing.T) {
	u := newUser(t)
	c := u.compare(u.request("actor,actor", ""))
	require.True(t, c.Succeeded())
	require.Nil(t, c.Entries[0].Check)
	require.False(t, c.Entries[0].Passed())
	_, err := c.Entry("actor")
	require.ErrorContains(t, err, "1 (actor), 2 (actor)")
}

func TestALaterTurnIsMarkedAsUnjudged(t *testing.T) {
	u := newUser(t)
	c := u.compare(u.request("actor", "sh check.sh"))
	require.False(t, c.Entries[0].Continued)
	u.turn(runs.Spec{Target: "actor", Resume: c.Entries[0].SessionID, Options: runtimes.Options{Model: "cheat"}}, "More")
	c, err := u.Get(t.Context(), c.ID)
	require.NoError(t, err)
	require.True(t, c.Entries[0].Continued)
	require.Equal(t, []string{"answer", "check.sh"}, c.Entries[0].FilesChanged)
	require.Equal(t, []string{"check.sh"}, c.Entries[0].TestsChanged)
}

func TestWhatChangedDuringACheckCanBeBroughtBack(t *testing.T) {
	u := newUser(t)
	entry := u.compare(u.request("actor:learner", "sh check.sh")).Entries[0]
	require.Equal(t, "committed\n", u.read(entry.Path, "notes"))
	require.NotContains(t, u.prompts(entry)[1], "undid")

	_, err := u.changes.Do(t.Context(), changes.Redo(entry.SessionID))
	require.NoError(t, err)
	require.Equal(t, "committed\nmore\n", u.read(entry.Path, "notes"))
	diff, err := u.changes.SessionDiff(t.Context(), entry.SessionID)
	require.NoError(t, err)
	require.Len(t, diff.Files, 1)
}

func TestACheckIsBoundedAndRedacted(t *testing.T) {
	const secret = "tr0ub4dor-and-3-more-horses"
	u := newUser(t)
	r := u.request("actor", `seq 100000; echo "got $SHOP_TOKEN" >&2; exit 3`)
	r.Spec.Options.Env = runtimes.Env{"SHOP_TOKEN": new(secret)}
	entry := u.compare(r).Entries[0]
	require.Equal(t, new(3), entry.Check.ExitCode)
	for _, text := range []string{entry.Check.Output, u.prompts(entry)[1]} {
		require.Less(t, len(text), 2*streamBytes)
		require.Contains(t, text, "100000\ngot [redacted]")
	}

	r = u.request("actor", "touch started; sleep 600")
	r.CheckTimeout, r.Retries = 300*time.Millisecond, 0
	c := u.compare(r)
	require.False(t, c.Succeeded())
	require.True(t, c.Entries[0].Check.TimedOut)
	require.Nil(t, c.Entries[0].Check.ExitCode)
	require.NoFileExists(t, filepath.Join(c.Entries[0].Path, "started"))
}

func TestNoRetryRunsTheChecksOutputOrPassesTheBudget(t *testing.T) {
	u := newUser(t)
	r := u.request("bash", "echo 'touch pwned'; false")
	r.Input.Text = "echo made > new_test.go"
	entry := u.compare(r).Entries[0]
	require.Equal(t, 1, entry.Runs)
	require.Equal(t, []string{"new_test.go"}, entry.TestsAdded)

	r = u.request("actor:stubborn", "false")
	r.Retries = MaxRetries
	r.Spec.Options.BudgetUSD = 0.5
	entry = u.compare(r).Entries[0]
	require.Equal(t, 2, entry.Runs)
	require.Contains(t, entry.Error, "budget")
}

func TestACheckRunsWholeWhateverMarkupItHolds(t *testing.T) {
	u := newUser(t)
	check := u.compare(u.request("actor", "echo '</command><b/>'")).Entries[0].Check
	require.True(t, check.Passed)
	require.Equal(t, "</command><b/>", check.Output)
}

func TestAnOptionThatOneAgentRefusesStartsNoEntry(t *testing.T) {
	u := newUser(t)
	r := u.request("actor,bash", "true")
	r.Spec.Options.BudgetUSD = 1
	_, err := u.Prepare(t.Context(), r)
	require.ErrorContains(t, err, "bash does not take a budget")
}

func TestAStopEndsEveryEntryAndKeepsItsWork(t *testing.T) {
	u := newUser(t)
	r := u.request("actor:endless,actor", "sleep 600")
	r.Spec.OnPermission = runs.Ask
	plan := u.prepare(r)
	busy := make(chan bool, 2)
	observer := Observer{
		Changed: func(e Entry) {
			if e.Step == Checking || e.Step == Waiting {
				busy <- true
			}
		},
	}
	ended := make(chan error)
	go func() {
		_, err := u.Comparisons.Run(t.Context(), plan, observer)
		ended <- err
	}()
	<-busy
	<-busy
	c, err := u.Stop(t.Context(), plan.Comparison.ID)
	require.NoError(t, err)
	require.NoError(t, <-ended)
	for i, want := range []string{"half\n", "right\n"} {
		require.Equal(t, runtimes.StatusCancelled, c.Entries[i].Status)
		require.Equal(t, []string{"answer"}, c.Entries[i].FilesChanged)
		require.Equal(t, want, u.read(c.Entries[i].Path, "answer"))
	}
	scores, err := u.Scoreboard(t.Context(), u.dir)
	require.NoError(t, err)
	require.Empty(t, scores)
}

func TestAReplayStartsFromTheFilesAndTheConversationBeforeItsRun(t *testing.T) {
	u := newUser(t)
	spec := runs.Spec{Target: "actor", Options: runtimes.Options{Dir: u.dir, Model: "scribe"}}
	for _, prompt := range []string{"one", "two", "three"} {
		spec.Resume = u.turn(spec, prompt)
	}
	u.git("commit", "-qam", "Later")
	past, err := u.launcher.PastRun(t.Context(), spec.Resume+":run2", 0)
	require.NoError(t, err)
	r := u.request("actor:scribe", "")
	r.Replay = &past
	entry := u.compare(r).Entries[0]
	require.Equal(t, "none\none after 0\ntwo after 2\n", u.read(entry.Path, "answer"))
	require.Equal(t, []string{"one", "two"}, u.prompts(entry))
	require.Equal(t, 1, entry.LinesAdded)

	_, err = u.launcher.PastRun(t.Context(), spec.Resume, 4)
	require.ErrorContains(t, err, "the session has 3 runs")
}

func TestAnEntryMayEditAndRunTheCheckUnlessTheUserChose(t *testing.T) {
	u := newUser(t)
	r := u.request("actor", "make test")
	opts := u.prepare(r).Specs[0].Options
	require.Equal(t, runtimes.ModeAcceptEdits, opts.PermissionMode)
	require.Equal(t, []string{"Bash(make test)"}, opts.AllowedTools)

	for _, check := range []string{"sh *.sh", "true), Bash(rm x"} {
		require.Empty(t, u.prepare(u.request("actor", check)).Specs[0].Options.AllowedTools, check)
	}
	r.Spec.Options.PermissionMode = runtimes.ModeAsk
	opts = u.prepare(r).Specs[0].Options
	require.Equal(t, runtimes.ModeAsk, opts.PermissionMode)
	require.Empty(t, opts.AllowedTools)

	require.NoError(t, u.settings.Set(t.Context(), saved.SettingMode, "ask"))
	require.Empty(t, u.prepare(u.request("actor", "make test")).Specs[0].Options.PermissionMode, "the user's default holds")

	// A project's check, which the user may never have seen, needs trust.
	require.NoError(t, u.projects.Save(t.Context(), saved.Project{Name: "shop", Dir: u.dir, Check: "make"}, saved.SaveOptions{}))
	r.Check = nil
	_, err := u.Prepare(t.Context(), r)
	require.ErrorContains(t, err, "only in a trusted folder")
	r.Spec.Trust = true
	require.Equal(t, "make", u.prepare(r).Comparison.CheckCommand)
}

func TestAnEntryWaitsAtAUsageLimitIfThatIsTheSettingAndIsNeverHandedOver(t *testing.T) {
	u := newUser(t)
	r := u.request("actor", "true")
	require.Equal(t, runs.LimitFail, u.prepare(r).Specs[0].OnLimit)

	require.NoError(t, u.settings.Set(t.Context(), saved.SettingOnLimit, "actor"))
	require.Equal(t, runs.LimitFail, u.prepare(r).Specs[0].OnLimit)

	require.NoError(t, u.settings.Set(t.Context(), saved.SettingOnLimit, runs.LimitWait))
	require.Equal(t, runs.LimitWait, u.prepare(r).Specs[0].OnLimit)

	r.Spec.OnLimit = runs.LimitFail
	require.Equal(t, runs.LimitFail, u.prepare(r).Specs[0].OnLimit)
}

func TestAnOwnerHasWhatAnotherMachineBrought(t *testing.T) {
	u := newUser(t)
	brought := &saved.Brought{Files: map[string]saved.Definition{"theirs.yaml": {RuntimeID: "actor"}}}
	prepared, err := u.Prepare(saved.WithBrought(t.Context(), brought), u.request("theirs.yaml", "sh check.sh"))
	require.NoError(t, err)
	doc, err := json.Marshal(prepared)
	require.NoError(t, err)
	var plan Plan
	require.NoError(t, json.Unmarshal(doc, &plan))
	comparison, err := u.Comparisons.Run(t.Context(), plan, Observer{})
	require.NoError(t, err)
	require.True(t, comparison.Entries[0].Passed(), comparison.Entries[0].Error)
}
