package terminal

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTextStaysTextInEachShell(t *testing.T) {
	c := Command{
		Dir: "/it's", Env: map[string]string{"CODEX_HOME": "/a $b"},
		Args: []string{"/my tools/npm", "install", "@scope/name@latest", "a;b", ""},
	}
	require.Equal(t, `cd '/it'\''s' && CODEX_HOME='/a $b' '/my tools/npm' install @scope/name@latest 'a;b' ''`, c.forShell())
	require.Equal(t, `Set-Location -LiteralPath '/it''s'; $old_CODEX_HOME = $env:CODEX_HOME; $env:CODEX_HOME = '/a $b'; try { & '/my tools/npm' install '@scope/name@latest' 'a;b' '' } finally { $env:CODEX_HOME = $old_CODEX_HOME }`, c.forPowerShell())
}
