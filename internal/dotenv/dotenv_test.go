package dotenv

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestValuesAreWhatWasTyped(t *testing.T) {
	for line, want := range map[string]string{
		`A=pa$SW0RD-abc`:         `pa$SW0RD-abc`,
		`A="pa$SW0RD-abc"`:       `pa$SW0RD-abc`,
		`A=back\slash\n\`:        `back\slash\n\`,
		`A="back\slash"`:         `back\slash`,
		`A='C:\new\'`:            `C:\new\`,
		`A="say \"hi\" \\ \$x"`:  `say "hi" \ $x`,
		`A="one\ntwo"`:           "one\ntwo",
		"A='one\r\ntwo'":         "one\ntwo",
		`A='it'\''s'`:            `it's`,
		`A='it'"'"'s'`:           `it's`,
		`  export A = 1  # note`: `1`,
		`export A="x # y"; # z`:  `x # y`,
		`A=a#b=c`:                `a#b=c`,
		`A=#abc`:                 `#abc`,
		`A= # none`:              ``,
		`A=it's "so"`:            `it's "so"`,
	} {
		got, err := Parse(line)
		require.NoError(t, err, line)
		require.Equal(t, []Variable{{Name: "A", Value: want, Line: 1}}, got, line)
	}
}

func TestReferencesAreMarkedAndNotExpanded(t *testing.T) {
	for value, want := range map[string]bool{
		`$OTHER`: true, `"${OTHER}"`: true, `a-${B:-c}`: true, `$(pass show x)`: true, "`cat key`": true,
		`'$OTHER'`: false, `"\${OTHER}"`: false, `$2b$10$abc`: false, `$ecret-1`: false, `a$(b`: false,
	} {
		got, err := Parse("A=" + value)
		require.NoError(t, err)
		require.Equal(t, want, got[0].Refers, value)
	}
}

func TestErrorsNameTheLineAndNoValue(t *testing.T) {
	for line, want := range map[string]string{
		`hunter2`:             "line 5 is not NAME=value",
		`A="hunter2`:          "line 5: the quote is not closed",
		`A='hunter2'x`:        "line 5: text follows the closing quote",
		`A=“hunter2”`:         "line 5: the value is in curly quotes",
		`A="C:\new\hunter2"`:  "use single quotes",
		`source ./hunter2.sh`: "line 5 is not NAME=value",
	} {
		_, err := Parse("# note\nB='x\ny'\nexport B\n" + line + "\n")
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAnyValueSurvivesEitherQuoting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("an r$\\'\"`#=;{}()\n\té")
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`")
	for range 3000 {
		var typed strings.Builder
		for range random.IntN(12) {
			typed.WriteRune(alphabet[random.IntN(len(alphabet))])
		}
		value := typed.String()
		text := "A='" + strings.ReplaceAll(value, "'", `'\''`) + "'\nB=\"" + escape.Replace(value) + "\"\nC=1"
		got, err := Parse(text)
		require.NoError(t, err, text)
		lines := strings.Count(value, "\n") + 1
		require.Equal(t, []Variable{
			{Name: "A", Value: value, Line: 1},
			{Name: "B", Value: value, Line: 1 + lines},
			{Name: "C", Value: "1", Line: 1 + 2*lines},
		}, got, text)
	}
}
