package machine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Git runs git in a folder, and returns what it printed.
func (m *Machine) Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	out, err := m.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// Commit writes files as Files does, and commits the project folder, which it makes a repository.
func (m *Machine) Commit(t testing.TB, files map[string]string) {
	t.Helper()
	m.Files(t, map[string]string{".gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
	m.Files(t, files)
	m.Git(t, m.Dir, "init", "--quiet", "--initial-branch=main")
	m.Git(t, m.Dir, "add", "--all")
	m.Git(t, m.Dir, "commit", "--quiet", "--message=A commit")
}
