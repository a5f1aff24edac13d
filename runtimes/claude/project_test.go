//go:build !windows

package claude

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestAskRulesComeFromEverySettingsFile(t *testing.T) {
	root := t.TempDir()
	asking := func(rule string) string { return `{"permissions":{"ask":["` + rule + `"]}}` }
	for name, rule := range map[string]string{
		"home/.claude/settings.json":                   "user",
		"shop/.claude/settings.json":                   "project",
		"shop/team.json":                               "flag",
		"etc/claude-code/managed-settings.json":        "managed",
		"etc/claude-code/managed-settings.d/more.json": "more",
	} {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(asking(rule)), 0o600))
	}
	for _, given := range []string{"team.json", root + "/shop/team.json", asking("flag")} {
		setup := runtimes.Setup{
			Dir:     root + "/shop",
			Environ: []string{"HOME=" + root + "/home", "PADDOCK_SYSROOT=" + root},
			Config:  runtimes.Config{"extra_args": []string{"--settings", given}},
		}
		rules := askRules(runtimes.Request{Setup: setup})
		require.ElementsMatch(t, []string{"user", "project", "flag", "managed", "more"}, rules, given)
	}
}
