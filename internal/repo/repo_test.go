package repo

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADecisionStopsAtARepositoryAndReachesItsWorktrees(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	home := filepath.Join(top, "home")
	at := func(path string) string { return filepath.Join(home, path) }
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir = home
		cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	for _, dir := range []string{"src/notes/old", "src/notes/mount/.git", "src/shop/web", "Downloads/forged", "Downloads/linked"} {
		require.NoError(t, os.MkdirAll(at(dir), 0o700))
	}
	git("init", ".")
	git("init", "src/shop")
	git("init", "src/shop/vendor/clone")
	git("-C", "src/shop", "commit", "--allow-empty", "-m", "Start")
	git("-C", "src/shop", "worktree", "add", at("trees/fix"))
	require.NoError(t, os.Mkdir(at("trees/fix/web"), 0o700))
	pointer, err := os.ReadFile(at("trees/fix/.git"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(at("Downloads/forged/.git"), pointer, 0o600))
	require.NoError(t, os.Symlink(at("trees/fix/.git"), at("Downloads/linked/.git")))

	for _, c := range []struct {
		folder, dir string
		want        bool
	}{
		{"src", "src/notes/old", true},
		{"src", "src/notes/mount", true},
		{"src", "src/shop", false},
		{"src", "src/shop/web", false},
		{"src", "trees/fix", false},
		{"src/shop", "src/shop/web", true},
		{"src/shop", "src/shop/vendor/clone", false},
		{"src/shop", "src", false},
		{"src/shop", "trees/fix/web", true},
		{"src/shop/web", "trees/fix/web", true},
		{"src/shop/web", "trees/fix", false},
		{"trees/fix", "trees/fix/web", true},
		{"trees/fix", "src/shop", false},
		{"src/shop", "Downloads/forged", false},
		{"src/shop", "Downloads/linked", false},
		{".", ".", true},
		{".", "Downloads", false},
		{"..", "Downloads", false},
	} {
		require.Equal(t, c.want, Covers(at(c.folder), at(c.dir), home), "%s covers %s", c.folder, c.dir)
	}
	require.False(t, Covers(filepath.VolumeName(top)+string(filepath.Separator), top, ""))
	require.Equal(t, at("src/shop"), Root(at("trees/fix/web")))
	require.Equal(t, at("Downloads/forged"), Root(at("Downloads/forged")))
}
