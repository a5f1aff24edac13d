package health

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/servicetest"
)

const plainKey = "sk-ant-api03-Zq8vN2mXw7Lp4Rt9Yb6Hc3Jd5Kf1Gs0A"

func TestMovingAKeyChangesNothingElseInItsFile(t *testing.T) {
	const note = "# MY_API_KEY is now in the keyring: see `paddock keys list`."
	for _, c := range []struct{ file, before, after, obstacle string }{
		{file: ".bashrc", before: "\ufeffif true; then\r\n  export MY_API_KEY=\"@\"\r\nfi", after: "\ufeffif true; then\r\n  : " + note + "\r\nfi"},
		{file: ".zshrc", before: "export MY_API_KEY=@\t# For work\n", after: ": " + note + "\t# For work\n"},
		{file: "fish/config.fish", before: "set -gx MY_API_KEY @\nls\n", after: note + "\nls\n"},
		{file: "Documents/PowerShell/Microsoft.PowerShell_profile.ps1", before: "$env:MY_API_KEY = '@'\r\n", after: note + "\r\n"},
		{file: "agent.json", before: "{\n \"env\": {\n  \"MY_API_KEY\": \"@\",\n  \"A\": \"1\"\n }\n}", after: "{\n \"env\": {\n  \"A\": \"1\"\n }\n}"},
		{file: "agent.json", before: `{"env":{"A":"1","MY_API_KEY":"@"},"n":1.50}`, after: `{"env":{"A":"1"},"n":1.50}`},
		{file: "agent.json", before: `{"env":{"MY_API_KEY":"@"}}`, after: `{"env":{}}`},
		{file: "agent.json", before: `{"servers":{"env":{"MY_API_KEY":"@"}}}`, obstacle: `the file's "env"`},
		{file: ".zshrc", before: "export MY_API_KEY=@; ls\n", obstacle: "a line of its own"},
		{file: ".zshrc", before: "export MY_API_KEY=@ OTHER=1\n", obstacle: "a line of its own"},
		{file: ".zshrc", before: "alias x='MY_API_KEY=@ x'\n", obstacle: "a line of its own"},
		{file: ".zshrc", before: "env \\\n MY_API_KEY=@\n", obstacle: "a line of its own"},
		{file: ".zshrc", before: "MY_API_KEY=@\nexport OTHER=${MY_API_KEY}\n", obstacle: "uses its value"},
		{file: ".zshrc", before: "export MY_API_KEY=@\nexport MY_API_KEY=@x\n", obstacle: "more than once"},
	} {
		t.Run(c.file, func(t *testing.T) {
			d, home := openDoctor(t)
			path := servicetest.WriteFile(t, filepath.Join(home, c.file), strings.ReplaceAll(c.before, "@", plainKey))
			key := d.PlainKeys()[0]
			if c.obstacle != "" {
				require.Contains(t, key.Obstacle, c.obstacle)
				return
			}
			require.Empty(t, key.Obstacle)
			move, err := d.planMove(settingsFile{path: path}, key)
			require.NoError(t, err)
			require.Equal(t, plainKey, move.value)
			require.Equal(t, c.after, move.after)

			servicetest.WriteFile(t, path, "edited meanwhile")
			require.ErrorContains(t, rewrite(path, move), "has just been changed")
		})
	}
}

func TestAnAgentsKeyStaysInItsFileIfTheEnvironmentWouldOverrideIt(t *testing.T) {
	d, home := openDoctor(t)
	servicetest.WriteFile(t, filepath.Join(home, "agent.json"), `{"env":{"MY_API_KEY":"`+plainKey+`"}}`)
	t.Setenv("MY_API_KEY", plainKey)
	require.Empty(t, d.PlainKeys()[0].Obstacle)
	t.Setenv("MY_API_KEY", plainKey+"x")
	require.Contains(t, d.PlainKeys()[0].Obstacle, "environment has another MY_API_KEY")
}
