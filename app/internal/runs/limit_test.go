package runs

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
)

func TestARunWaitsForTheResetAndGoesOn(t *testing.T) {
	u := newUser(t)
	got := u.read(u.run(Spec{OnLimit: LimitWait}, "spend 300ms"))
	require.Len(t, got.endings, 2)
	require.Contains(t, got.endings[0].Next, "Waiting for the usage limit")
	require.True(t, got.endings[1].Result.Success)
	require.Equal(t, got.endings[0].Result.SessionID, got.endings[1].Result.SessionID)

	got = u.read(u.run(Spec{}, "spend 300ms"))
	require.Len(t, got.endings, 1, "the default is to fail")
}

func TestTheWorkAfterALimitGetsWhatIsLeftOfTheBudget(t *testing.T) {
	u := newUser(t)
	for _, onLimit := range []string{LimitWait, "cautious"} {
		got := u.read(u.run(Spec{OnLimit: onLimit, Options: runtimes.Options{BudgetUSD: 1}}, "spend 300ms"))
		require.Len(t, got.endings, 2)
		require.Contains(t, got.endings[1].Result.Output, "budget=0.75 ")

		got = u.read(u.run(Spec{OnLimit: onLimit, Options: runtimes.Options{BudgetUSD: 0.25}}, "spend 300ms"))
		require.Len(t, got.endings, 1)
		require.Contains(t, got.problems[0], "The budget is spent")
	}
}

func TestAWaitIsListedAndCanBeStopped(t *testing.T) {
	u := newUser(t)
	require.NoError(t, u.settings.Set(t.Context(), saved.SettingOnLimit, "wait"))
	watch := u.run(Spec{}, "spend 1h")
	require.Equal(t, waitsForLimit, u.awaitWaiting().WaitsFor)
	require.NoError(t, u.live().Stop(t.Context(), watch.SessionID[:8]))
	require.Len(t, u.read(watch).endings, 1)
}

func TestAChatWaitsWhenItIsToldTo(t *testing.T) {
	u := newUser(t)
	f := u.openFace("actor")
	id := f.say("", "spend 500ms")
	require.NotNil(t, f.awaitIdle(id).State.Limit)
	f = u.openFace("actor")
	require.False(t, f.look(id).State.Limit.Waiting, "the limit outlasts the face")
	require.NoError(t, f.WaitForReset(t.Context(), id))
	done := f.awaitIdle(id)
	require.Nil(t, done.State.Limit)
	require.Contains(t, textOf(done.Events), "actor mode=")
}

func TestWorkResumesAfterAResetWithItsOwnOptions(t *testing.T) {
	u := newUser(t)
	f := u.openFace("actor")
	f.Use(Spec{OnLimit: LimitWait, Options: runtimes.Options{Label: "with flags"}})
	id := f.say("", "ask-and-spend 300ms")
	u.eventually(func() bool { return len(f.look(id).State.Pending) == 1 })
	f.Use(Spec{}) // As a message from another face has it.
	f.settings.Model = "so that the next is queued"
	f.say(id, "count 1")
	require.NoError(t, f.Answer(id, f.look(id).State.Pending[0].ID, runtimes.Decision{Kind: runtimes.AllowOnce}))
	f.awaitIdle(id)

	runs, err := u.store.Runs(t.Context(), id)
	require.NoError(t, err)
	require.Len(t, runs, 3)
	require.Equal(t, "with flags", runs[1].Label)
	require.Equal(t, f.settings.Model, runs[1].Model, "what the pickers chose meanwhile applies")
	require.Empty(t, runs[2].Label)
}

func TestAHandoverNeverWidensTheMode(t *testing.T) {
	u := newUser(t)
	wide := saved.Definition{Name: "wide", RuntimeID: "actor", PermissionMode: runtimes.ModeBypass}
	narrow := saved.Definition{Name: "narrow", RuntimeID: "actor", PermissionMode: runtimes.ModePlan}
	for _, agent := range []saved.Definition{wide, narrow} {
		require.NoError(t, u.agents.Save(t.Context(), agent, saved.SaveOptions{Permissions: agent.Permissions()}))
	}
	require.NoError(t, u.settings.Set(t.Context(), saved.SettingMode, "bypass"))
	for target, want := range map[string]string{
		"wide": "actor mode=accept-edits", "narrow": "actor mode=plan", "cautious": "cautious mode=plan",
		"reckless": "", "bash": "", "actor": "",
	} {
		opts := runtimes.Options{PermissionMode: runtimes.ModeAcceptEdits}
		got := u.read(u.run(Spec{OnLimit: target, Options: opts}, "spend 1h"))
		if want == "" {
			require.Len(t, got.endings, 1, target)
			require.Contains(t, got.problems[0], "not handed over")
			continue
		}
		require.Len(t, got.endings, 2, target)
		require.Equal(t, want+" expand=false earlier=0", got.endings[1].Result.Output)
		require.NotEqual(t, got.endings[0].Result.SessionID, got.endings[1].Result.SessionID)
	}
}

func TestASettingHandsOverToABillOnlyIfThatWasChosen(t *testing.T) {
	u := newUser(t)
	require.NoError(t, u.settings.Set(t.Context(), saved.SettingOnLimit, "cautious"))
	require.Contains(t, u.read(u.run(Spec{}, "spend 1h")).problems[0], saved.SettingOnLimitBilled)

	require.NoError(t, u.settings.Set(t.Context(), saved.SettingOnLimitBilled, "true"))
	f := u.openFace("actor")
	handedTo := f.awaitHandover(f.say("", "spend 1h"))
	require.Contains(t, textOf(f.awaitIdle(handedTo).Events), "cautious mode=plan")
}

func TestAHandoverKeepsToAModeThatWasNarrowedDuringTheRun(t *testing.T) {
	u := newUser(t)
	require.NoError(t, u.settings.Set(t.Context(), saved.SettingOnLimit, "cautious"))
	require.NoError(t, u.settings.Set(t.Context(), saved.SettingOnLimitBilled, "true"))
	f := u.openFace("actor")
	f.settings.PermissionMode = runtimes.ModeBypass
	id := f.say("", "ask-and-spend 1h")
	u.eventually(func() bool { return len(f.look(id).State.Pending) == 1 })
	f.settings.PermissionMode = runtimes.ModePlan
	require.NoError(t, f.Configure(t.Context(), id, f.settings))
	require.NoError(t, f.Answer(id, f.look(id).State.Pending[0].ID, runtimes.Decision{Kind: runtimes.AllowOnce}))
	require.Contains(t, textOf(f.awaitIdle(f.awaitHandover(id)).Events), "cautious mode=plan")
}

func (f *face) awaitHandover(from string) (to string) {
	var handed Update
	f.eventually(func() bool {
		updates := f.after(0)
		i := slices.IndexFunc(updates, func(update Update) bool { return update.HandedTo != "" })
		if i >= 0 {
			handed = updates[i]
		}
		return i >= 0
	})
	require.Equal(f, from, handed.SessionID)
	return handed.HandedTo
}

func TestAChatInPlanModeIsNotHandedToAWiderDefault(t *testing.T) {
	u := newUser(t)
	require.NoError(t, u.settings.Set(t.Context(), saved.SettingMode, "bypass"))
	f := u.openFace("actor")
	f.settings.PermissionMode = runtimes.ModePlan
	from := f.say("", "hello")
	f.awaitIdle(from)
	for chosen, want := range map[runtimes.PermissionMode]string{"": "mode=plan", runtimes.ModeBypass: "mode=bypass"} {
		id, err := f.HandOver(t.Context(), from, Settings{Runtime: "cautious", Dir: u.home, PermissionMode: chosen}, "digest")
		require.NoError(t, err)
		require.Contains(t, textOf(f.awaitIdle(id).Events), want)
	}
}
