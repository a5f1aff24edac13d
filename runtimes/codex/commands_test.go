package codex

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACustomPromptGetsItsArguments(t *testing.T) {
	for _, c := range []struct{ prompt, arguments, want string }{
		{prompt: "Fix $1 in $2.$3", arguments: `"the bug" 'a b.go'`, want: "Fix the bug in a b.go."},
		{prompt: "Do: $ARGUMENTS", arguments: `it's "this" $1`, want: `Do: it's "this" $1`},
		{prompt: "$FILE costs $$5 in $HOME", arguments: `FILE="a b"`, want: "a b costs $5 in $HOME"},
		{prompt: "Review.", arguments: "closely", want: "Review.\n\nclosely"},
	} {
		require.Equal(t, c.want, fillIn(c.prompt, c.arguments))
	}
}

func TestPassedTextNamesNoSkillAndIsOtherwiseUnchanged(t *testing.T) {
	skills := func() ([]skill, error) { return []skill{{Name: "greet"}}, nil }
	pieces := []string{"$greet", "$greeting", "$HOME", "[$other](a/SKILL.md)", "$", " ", "\n", ".", "é"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text strings.Builder
		for range random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		got, err := withoutMentions(text.String(), skills)
		require.NoError(t, err)
		require.Equal(t, text.String(), strings.ReplaceAll(got, "\u200b", ""))
		require.NotRegexp(t, `\$greet\b|\[\$other|\x{200b}(HOME|greeting)`, got)
	}
}
