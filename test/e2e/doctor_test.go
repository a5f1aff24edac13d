package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// findings returns the exit status, and "id/reason" for each check that is not ok.
func findings(t *testing.T, m *machine.Machine, ids ...string) (status int, reasons []string) {
	out := m.Try(t, append([]string{"doctor", "--json"}, ids...)...)
	for _, report := range machine.Decode[[]struct {
		ID     string
		Checks []struct{ Status, Reason, Fix string }
	}](t, out.Stdout) {
		for _, check := range report.Checks {
			if check.Status == "fail" || check.Status == "warn" {
				require.NotEmpty(t, check.Fix)
				reasons = append(reasons, report.ID+"/"+check.Reason)
			}
		}
	}
	return out.Status, reasons
}

func TestDoctorOnAHealthyMachine(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	status, reasons := findings(t, m)
	require.Zero(t, status)
	require.Empty(t, reasons)
	require.Regexp(t, `Version +\d+\.\d+\.\d+`, m.Run(t, "-d", "claude-code"))
	require.Empty(t, m.Model.Requests())
}

func TestDoctorSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	expect := func(wantStatus int, want string, ids ...string) {
		status, reasons := findings(t, m, ids...)
		require.Equal(t, want, strings.Join(reasons, " "))
		require.Equal(t, wantStatus, status, want)
	}
	m.Env = slices.DeleteFunc(m.Env, func(entry string) bool { return strings.Contains(entry, "_API_KEY=") })
	expect(0, "claude/auth-missing codex/auth-missing")
	expect(1, "claude/auth-missing", "claude")

	m.Program(t, "claude", "exit 126")
	m.Env = append(m.Env, "CODEX_BIN=/nowhere")
	expect(1, "claude/version-probe-failed codex/override-invalid")

	m.Files(t, map[string]string{"damaged/paddock.db": "this is not a database, whatever its name says"})
	m.Env = append(m.Env, "PADDOCK_HOME="+filepath.Join(m.Home, "damaged"), "PATH="+m.Dir)
	expect(1, "claude/not-on-path paddock/store-unusable", "claude", "paddock")
}
