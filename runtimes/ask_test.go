package runtimes_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes"
)

// asking asks for the tool that the prompt names, and answers with the decision.
var asking = fake{Capabilities{Permissions: true}, func(ctx context.Context, turn *Turn) error {
	tool, command, _ := strings.Cut(turn.Input.Text, " ")
	request := PermissionRequest{ToolName: tool, Preview: Preview{Command: command}, AlwaysAsk: tool == "Plan"}
	if request.ToolName == "Question" {
		request.Questions = []Question{{ID: "q"}}
	}
	text := "denied"
	if turn.Ask(ctx, request).Allowed() {
		text = "allowed"
	}
	turn.Emit(TextDelta{Text: text, PartID: "p"})
	return nil
}}

func TestDecisionsLastAsLongAsTheySay(t *testing.T) {
	var next OptionKind
	session := asking.open(t, Options{AllowedTools: []string{"read"}, OnPermission: func(context.Context, PermissionRequest) Decision {
		return Decision{Kind: next}
	}})
	for _, step := range []struct {
		tool     string
		decision OptionKind
		asked    bool
		want     string
	}{
		{"Read", RejectOnce, false, "allowed"},
		{"Bash git fetch --all", AllowOnce, true, "allowed"},
		{"Bash git fetch --all", "", true, "denied"},
		{"Bash git fetch --all", AllowAlways, true, "allowed"},
		{"Bash git fetch origin", RejectOnce, false, "allowed"},
		{"Bash rm -rf site .env", RejectOnce, true, "denied"},
		{"Bash git fetch && rm -rf site", RejectOnce, true, "denied"},
		{"Bash $EDITOR", AllowAlways, true, "allowed"}, // No rule can be written for it.
		{"Bash $EDITOR", RejectOnce, true, "denied"},
		{"Bash ssh " + secret, AllowAlways, true, "allowed"},
		{"Bash ssh " + secret, RejectOnce, true, "denied"},
		{"Plan", AllowAlways, true, "allowed"},
		{"Plan", RejectOnce, true, "denied"},
		{"Edit", RejectAlways, true, "denied"},
		{"Edit", AllowOnce, false, "denied"},
		{"Question", AllowAlways, true, "denied"}, // It came with no answers.
	} {
		next = step.decision
		run := start(t, session, step.tool)
		seen := types(collect(t, run))
		require.Equal(t, step.want, run.Wait().Output, step)
		require.Equal(t, step.asked, seen[1] == "permission_request", step)
		require.Equal(t, step.want == "denied", slices.Contains(seen, "permission_denied"), step)
	}
}

func TestWithNoCallbackAllIsDenied(t *testing.T) {
	require.Equal(t, "denied", start(t, asking.open(t, Options{}), "Bash").Wait().Output)
}

func TestAnAlwaysSettlesWhatTheToolIsAskingMeanwhile(t *testing.T) {
	run := start(t, fake{turn: func(ctx context.Context, turn *Turn) error {
		var all sync.WaitGroup
		for range 3 {
			all.Go(func() {
				turn.Ask(ctx, PermissionRequest{ToolID: "same", ToolName: "Bash", Preview: Preview{Command: "ls"}})
			})
		}
		all.Wait()
		return nil
	}}.open(t, Options{OnPermission: AwaitAnswer}), "go")

	var ids []string
	for event := range run.Events() {
		if request, ok := event.Body.(PermissionRequest); ok {
			if ids = append(ids, request.ID); len(ids) == 3 {
				require.ErrorIs(t, run.Answer(ids[0], Decision{Kind: "allow"}), ErrInvalid)
				require.ErrorIs(t, run.Answer(ids[0], Decision{Kind: AllowAlways, Rule: "Bash(ls"}), ErrInvalid)
				require.ErrorIs(t, run.Answer(ids[0], Decision{Kind: AllowAlways, Scope: ScopeProject}), ErrInvalid)
				require.NoError(t, run.Answer(ids[0], Decision{Kind: AllowAlways}))
				require.ErrorIs(t, run.Answer(ids[1], Decision{Kind: RejectOnce}), ErrTooLate)
			}
		}
	}
	require.Equal(t, []string{"same", "same#2", "same#3"}, ids)
	require.True(t, run.Wait().Success)
}

func TestTheCallbackMayCloseTheSession(t *testing.T) {
	var session *Session
	session = asking.open(t, Options{OnPermission: func(context.Context, PermissionRequest) Decision {
		session.Close()
		return Decision{Kind: AllowOnce}
	}})
	require.Equal(t, StatusCancelled, start(t, session, "Bash").Wait().Status)
}

// listedRules are the rules of a project.
type listedRules []string

func (l *listedRules) Rules(context.Context) ([]string, error) { return *l, nil }

func (l *listedRules) Grant(_ context.Context, rule string) error {
	*l = append(*l, rule)
	return nil
}

func TestAnEditedRuleHoldsInTheProjectButNotInPlanMode(t *testing.T) {
	project := &listedRules{}
	granting := asking.open(t, Options{ProjectRules: project, OnPermission: func(context.Context, PermissionRequest) Decision {
		return Decision{Kind: AllowAlways, Rule: "Bash(make test *),Bash(ls)", Scope: ScopeProject}
	}})
	start(t, granting, "Bash make lint").Wait()
	require.Equal(t, listedRules{"Bash(make test *)", "Bash(ls)"}, *project)

	other := asking.open(t, Options{ProjectRules: project})
	require.Equal(t, "allowed", start(t, other, "Bash make test").Wait().Output)
	result := start(t, other, "Bash make lint").Wait()
	require.Equal(t, []Denial{{ToolName: "Bash", Summary: "make lint"}}, result.PermissionDenials)

	planner := asking
	planner.can.PermissionModes = []PermissionMode{ModePlan}
	planning := planner.open(t, Options{ProjectRules: project, PermissionMode: ModePlan})
	require.Equal(t, "denied", start(t, planning, "Bash make test").Wait().Output)
}

func TestAMistypedAllowedToolIsRefused(t *testing.T) {
	_, err := asking.registry(t).Open(t.Context(), "fake", Options{AllowedTools: []string{"Bash(git *"}})
	require.ErrorIs(t, err, ErrInvalid)
}

func TestARequestShowsAllThatWillRun(t *testing.T) {
	const command = `echo "-----BEGIN PRIVATE KEY-----"; touch x; echo "-----END PRIVATE KEY-----"`
	events := collect(t, start(t, asking.open(t, Options{}), "Bash "+command+" "+secret))
	require.Equal(t, command+" [redacted]", events[1].Body.(PermissionRequest).Command)
}

// plansWhenTrusted has a folder whose settings choose plan mode.
type plansWhenTrusted struct{ fake }

func (plansWhenTrusted) Project(Setup) Project { return Project{TrustedMode: ModePlan} }

func TestARuleDoesNotUndoTheAgentsOwnPlanMode(t *testing.T) {
	registry, err := NewRegistry(Host{Environ: func() []string { return nil }}, plansWhenTrusted{asking})
	require.NoError(t, err)
	for trusted, want := range map[bool]string{false: "allowed", true: "denied"} {
		session, err := registry.Open(t.Context(), "fake", Options{Trusted: trusted, ProjectRules: &listedRules{"Bash(make *)"}})
		require.NoError(t, err)
		t.Cleanup(session.Close)
		require.Equal(t, want, start(t, session, "Bash make").Wait().Output)
	}
}

func TestADenialHoldsForAToolWhoseNameIsNoRule(t *testing.T) {
	asked := 0
	agent := fake{turn: func(ctx context.Context, turn *Turn) error {
		turn.Ask(ctx, PermissionRequest{ToolName: "Search the web (news"})
		return nil
	}}
	session := agent.open(t, Options{OnPermission: func(context.Context, PermissionRequest) Decision {
		asked++
		return Decision{Kind: RejectAlways}
	}})
	start(t, session, "one").Wait()
	require.Len(t, start(t, session, "two").Wait().PermissionDenials, 1)
	require.Equal(t, 1, asked)
}

func TestADomainRuleSeesTheAddressThatIsFetched(t *testing.T) {
	for input, denials := range map[string]int{
		`{"url":"https://good.test/"}`:                             0,
		`{"url":"https://other.test/","URL":"https://good.test/"}`: 1,
	} {
		agent := fake{Capabilities{Permissions: true}, func(ctx context.Context, turn *Turn) error {
			turn.Ask(ctx, PermissionRequest{ToolName: "WebFetch", Input: []byte(input)})
			return nil
		}}
		session := agent.open(t, Options{AllowedTools: []string{"WebFetch(domain:good.test)"}})
		require.Len(t, start(t, session, "go").Wait().PermissionDenials, denials, input)
	}
}

// Some agents name a call by a title that holds its arguments.
func TestASecretInAToolsNameIsHidden(t *testing.T) {
	agent := fake{turn: func(ctx context.Context, turn *Turn) error {
		turn.Emit(ToolStarted{ID: "t", Name: "Search for " + secret})
		turn.Ask(ctx, PermissionRequest{ToolID: "t", ToolName: "Search for " + secret})
		turn.Emit(PermissionDenied{ID: "u", ToolName: "Search for " + secret})
		return nil
	}}
	run := start(t, agent.open(t, Options{}), "go")
	doc, err := json.Marshal([]any{collect(t, run), run.Wait()})
	require.NoError(t, err)
	require.NotContains(t, string(doc), secret)
}
