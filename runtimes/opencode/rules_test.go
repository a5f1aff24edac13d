package opencode

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

// strictness decides a call as opencode does: 0 allows it, 1 asks and 2 denies.
func strictness(rules []rule, tool, subject string) int {
	action := allow
	for _, r := range rules {
		if matches, _ := path.Match(r.pattern, subject); matches && r.appliesTo(tool) {
			action = r.action
		}
	}
	return slices.Index([]string{allow, ask, deny}, action)
}

func TestAnUntrustedFoldersRulesOnlyEverRestrict(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 15))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	someRules := func() settings {
		var tools jsonc.Object
		for range random.IntN(4) {
			var patterns jsonc.Object
			for range 1 + random.IntN(3) {
				patterns.Set(pick("*", "a*", "ab", "b*"), pick(allow, ask, deny))
			}
			tools.Set(pick("*", "bash", "edit", "read", "web*", "webfetch"), patterns)
		}
		return settings{Permission: json.RawMessage(tools.String())}
	}
	dir := t.TempDir()
	request := runtimes.Request{Setup: runtimes.Setup{Dir: dir, Environ: []string{"HOME=" + t.TempDir()}}}
	for range 500 {
		user, project := someRules(), someRules()
		file := `{"permission":` + string(project.Permission) + `}`
		require.NoError(t, os.WriteFile(filepath.Join(dir, "opencode.json"), []byte(file), 0o600))
		inForce := func(trusted bool) []rule {
			request.Trusted = trusted // The folder's own layer is not among those given, so trust leaves it out.
			return rulesOf(user, settings{Permission: json.RawMessage(original().permissions(request, []settings{user}).String())})
		}
		without, with := inForce(true), inForce(false)
		for _, tool := range []string{"bash", "edit", "read", "webfetch", "websearch"} {
			for _, subject := range []string{"ab", "ac", "b", "c"} {
				least := max(strictness(without, tool, subject), strictness(rulesOf(project), tool, subject))
				require.GreaterOrEqual(t, strictness(with, tool, subject), least,
					"%s %s\nuser: %s\nproject: %s", tool, subject, user.Permission, project.Permission)
			}
		}
	}
}
