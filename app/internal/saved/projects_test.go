package saved

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/runtimes"
)

func TestAWorktreeHasTheKeysAndVariablesOfItsRepositorysProjects(t *testing.T) {
	things, home := openThings(t)
	main, worktree := servicetest.Repository(t, home)
	for name, dir := range map[string]string{"SRC": filepath.Dir(main), "SHOP": main, "WEB": filepath.Join(main, "web")} {
		project := Project{Name: name, Dir: dir, Keys: []string{name}, Env: runtimes.Env{"NEAREST": &name}}
		require.NoError(t, things.Projects.Save(t.Context(), project, SaveOptions{}))
	}
	has := func(dir string, keys ...string) {
		project, err := things.Projects.Around(t.Context(), dir)
		require.NoError(t, err)
		require.Equal(t, keys, project.Keys)
		require.Equal(t, keys[len(keys)-1], *project.Env["NEAREST"])
	}
	for _, checkout := range []string{main, worktree} {
		has(checkout, "SRC", "SHOP")
		has(filepath.Join(checkout, "web"), "SRC", "SHOP", "WEB")
	}

	own := Project{Name: "FIX", Dir: worktree, Keys: []string{"FIX"}, Env: runtimes.Env{"NEAREST": new("FIX")}}
	require.NoError(t, things.Projects.Save(t.Context(), own, SaveOptions{}))
	has(worktree, "SRC", "SHOP", "FIX")
	has(main, "SRC", "SHOP")

	// Anyone can put such a file in an archive, but the repository does not point back to it.
	download := filepath.Join(home, "download")
	servicetest.WriteFile(t, filepath.Join(download, ".git"), "gitdir: "+filepath.Join(main, ".git", "worktrees", "fix"))
	project, err := things.Projects.Around(t.Context(), download)
	require.NoError(t, err)
	require.Empty(t, project.Keys)
}

func TestAProjectSavedAsNotTrustedStaysSoInsideATrustedFolder(t *testing.T) {
	things, home := openThings(t)
	main, _ := servicetest.Repository(t, home)
	projects := things.Projects
	web := Project{Name: "web", Dir: filepath.Join(main, "web")}
	require.NoError(t, projects.trust.Add(t.Context(), main))
	require.NoError(t, projects.Save(t.Context(), web, SaveOptions{}))
	require.NoError(t, projects.Remove(t.Context(), "web"))
	trusted, err := projects.trust.Covers(t.Context(), web.Dir)
	require.NoError(t, err)
	require.False(t, trusted)
}

func TestASecretIsNotMovedToANameThatTheEnvironmentOverrides(t *testing.T) {
	things, home := openThings(t)
	t.Setenv("SHOP_PASSWORD", "Zq8vN2mXw7Lp4Rt9")
	project := Project{Name: "shop", Dir: home, Env: runtimes.Env{"SHOP_PASSWORD": new("Yb6Hc3Jd5Kf1Gs0A")}}
	err := things.Projects.Save(t.Context(), project, SaveOptions{MoveSecrets: true})
	require.ErrorContains(t, err, "your environment has another SHOP_PASSWORD")
}
