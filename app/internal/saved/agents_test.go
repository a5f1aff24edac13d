package saved

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/runtimes"
)

func TestOnlyTheUserGivesAnAgentPermissions(t *testing.T) {
	things, home := openThings(t)
	agents := things.Agents
	file := func(text string) string {
		return servicetest.WriteFile(t, filepath.Join(home, "shared.yaml"), "runtime_id: agent\n"+text)
	}
	for _, text := range []string{"permission_mode: bypass", "permission_mode: accept-edits", "allowed_tools: [Bash]"} {
		_, err := agents.LoadToRun(file(text))
		require.ErrorContains(t, err, "can't give itself permissions")

		d, err := agents.Import(file(text))
		require.NoError(t, err)
		var refusal *PermissionsError
		require.ErrorAs(t, agents.Save(t.Context(), d, SaveOptions{Replace: true}), &refusal)
		require.Empty(t, d.WithoutPermissions().Permissions())

		agreed := SaveOptions{Replace: true, Permissions: agents.Review(d).Permissions}
		require.NoError(t, agents.Save(t.Context(), d, agreed))
		require.NoError(t, agents.Save(t.Context(), d, SaveOptions{Replace: true}), "it has them already")

		d, opts, err := agents.ForTest(t.Context(), d)
		require.NoError(t, err)
		opts = d.Under(opts)
		require.Empty(t, opts.PermissionMode)
		require.Empty(t, opts.AllowedTools)
	}
	d, err := agents.LoadToRun(file("permission_mode: plan"))
	require.NoError(t, err)
	require.Equal(t, runtimes.ModePlan, d.PermissionMode)
}

func TestARunsOwnOptionsWinOverItsAgentsOrAddToThem(t *testing.T) {
	d := Definition{SystemPrompt: "Review.", Effort: "high", PermissionMode: runtimes.ModePlan, AllowedTools: []string{"Read"}}
	opts := d.Under(runtimes.Options{})
	require.Equal(t, "Review.", opts.SystemPrompt)
	require.Equal(t, "high", opts.Effort)
	require.Equal(t, runtimes.ModePlan, opts.PermissionMode)

	opts = d.Under(runtimes.Options{
		SystemPrompt: "Be brief.", Effort: "low", PermissionMode: runtimes.ModeAsk, AllowedTools: []string{"Edit"},
	})
	require.Equal(t, "Review.\n\nBe brief.", opts.SystemPrompt)
	require.Equal(t, "low", opts.Effort)
	require.Equal(t, runtimes.ModeAsk, opts.PermissionMode)
	require.Equal(t, []string{"Read", "Edit"}, opts.AllowedTools)
}

func TestAnAgentThatCouldNotRunIsNotSaved(t *testing.T) {
	things, _ := openThings(t)
	for want, d := range map[string]Definition{
		"system_prompt: script":    {RuntimeID: "script", SystemPrompt: "Review."},
		"effort: script":           {RuntimeID: "script", Effort: "low"},
		"permission_mode: script":  {RuntimeID: "script", PermissionMode: runtimes.ModePlan},
		"allowed_tools: script":    {RuntimeID: "script", AllowedTools: []string{"Edit"}},
		"effort: unknown":          {RuntimeID: "agent", Effort: "hihg"},
		"permission_mode: unknown": {RuntimeID: "agent", PermissionMode: "Bypass"},
		"is not a rule":            {RuntimeID: "agent", AllowedTools: []string{"Bash(git"}},
		"apis: agent":              {RuntimeID: "agent", APIs: []string{"github"}},
		"prompt_transform:":        {RuntimeID: "agent", PromptTransform: "absent"},
	} {
		d.Name = "reviewer"
		err := things.Agents.Save(t.Context(), d, SaveOptions{Permissions: d.Permissions()})
		require.ErrorIs(t, err, runtimes.ErrInvalid)
		require.ErrorContains(t, err, want)
	}
}

func TestASystemPromptWithAKeyIsNotSaved(t *testing.T) {
	things, _ := openThings(t)
	const key = "sk-ant-api03-Zq8vN2mXw7Lp4Rt9Yb6Hc3Jd5Kf1Gs0A"
	d := Definition{Name: "reviewer", RuntimeID: "agent", SystemPrompt: "Call the service with " + key}
	err := things.Agents.Save(t.Context(), d, SaveOptions{})
	require.ErrorContains(t, err, "system_prompt: a secret is never saved")
	require.NotContains(t, err.Error(), key)
}

func TestAReviewAndTheSettingsKnowAnyAgentsCommonKeys(t *testing.T) {
	things, _ := openThings(t)
	review := things.Agents.Review(Definition{RuntimeID: "agent", RuntimeConfig: runtimes.Config{
		"binary_path": "/opt/agent", "extra_args": []string{"--note", "two words"}, "env": map[string]any{"A": "b"},
	}})
	require.Equal(t, `/opt/agent --note "two words"`, review.Command)
	require.Equal(t, []string{"A=b"}, review.Variables)

	require.NoError(t, things.Settings.Set(t.Context(), ModelSetting("agent"), "large"))
	defaults, err := things.Settings.Defaults(t.Context(), "agent")
	require.NoError(t, err)
	require.Equal(t, runtimes.Config{"model_id": "large"}, defaults.Config)
}
