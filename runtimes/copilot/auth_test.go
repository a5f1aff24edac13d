package copilot

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestAdviceNamesTheKeyThatIsInUse(t *testing.T) {
	for want, environ := range map[string][]string{
		"GH_TOKEN":                 {"GITHUB_TOKEN=a", "GH_TOKEN=b", "COPILOT_PROVIDER_API_KEY=c"},
		"COPILOT_PROVIDER_API_KEY": {"GH_TOKEN=b", "COPILOT_PROVIDER_API_KEY=c", "COPILOT_PROVIDER_BASE_URL=d"},
		"":                         {"COPILOT_GITHUB_TOKEN=a", "COPILOT_PROVIDER_BASE_URL=d"},
	} {
		home := t.TempDir()
		setup := runtimes.Setup{Environ: append(environ, "HOME="+home, "USERPROFILE="+home)}
		require.Equal(t, want, keyInUse(setup), environ)
	}
}
