package qwen

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestAdviceNamesTheKeyThatIsInUse(t *testing.T) {
	for want, environ := range map[string][]string{
		"OPENAI_API_KEY": {"OPENAI_API_KEY=a", "OPENAI_BASE_URL=b", "QWEN_MODEL=c"},
		"GEMINI_API_KEY": {"OPENAI_API_KEY=a", "GEMINI_API_KEY=b", "GEMINI_MODEL=c"},
		"":               {"OPENAI_API_KEY=a", "OPENAI_MODEL=c"},
	} {
		home := t.TempDir()
		setup := runtimes.Setup{Environ: append(environ, "HOME="+home, "USERPROFILE="+home)}
		require.Equal(t, want, keyInUse(setup), environ)
	}
}
