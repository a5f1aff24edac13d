//go:build linux

package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/doctor"
)

func newUser(t *testing.T) *user {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	u := &user{T: t, home: home, request: Request{
		Name:    "Mine",
		Guide:   doctor.Guide{Command: "mine", Package: "@maker/mine", Recipe: doctor.Recipe{Node: "22.19.0"}},
		Environ: []string{"HOME=" + home, "PATH=" + home + "/bin", "PADDOCK_SYSROOT=" + home},
	}}
	for _, tool := range []string{"bash", "rm", "mkdir", "chmod", "sleep"} {
		path, err := exec.LookPath(tool)
		require.NoError(t, err)
		u.link("bin/"+tool, path)
	}
	return u
}

func (u *user) program(name, script string) string {
	path := filepath.Join(u.home, name)
	require.NoError(u, makeParent(path))
	require.NoError(u, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	return path
}

func (u *user) link(name, target string) string {
	path := filepath.Join(u.home, name)
	require.NoError(u, makeParent(path))
	require.NoError(u, os.Symlink(target, path))
	return path
}

// has installs version 1.0.0 at a path, with a launcher that leads there.
func (u *user) has(manager, launcher, target string) {
	path := u.link(launcher, u.program(target, "echo 1.0.0"))
	u.request.Current = doctor.Install{Path: path, Version: "1.0.0", Manager: manager}
}

func (u *user) version(launcher string) string {
	out, _ := exec.Command(filepath.Join(u.home, launcher)).Output()
	return strings.TrimSpace(string(out))
}

func TestItSaysPreciselyWhatIsMissing(t *testing.T) {
	u := newUser(t)
	needs := func(want string) {
		_, err := Prepare(t.Context(), u.request)
		require.ErrorContains(t, err, want)
	}
	needs("Mine needs Node.js 22.19 or later (https://nodejs.org), which was not found")
	u.program("bin/node", "echo v20.20.2")
	needs("Node.js 22.19 or later (https://nodejs.org), and yours is 20.20.2")
	u.program(".nvm/versions/node/v22.22.3/bin/node", "echo v22.22.3")
	needs("needs npm, which your Node.js 22.22.3 came without")

	npm := u.program(".nvm/versions/node/v22.22.3/bin/npm", `echo prefix=$HOME/.nvm/versions/node/v22.22.3; echo allow-scripts=undefined`)
	require.Equal(t, npm+" install -g @maker/mine@latest --prefix "+u.home+
		"/.nvm/versions/node/v22.22.3/lib/node_modules/.paddock-mine --loglevel=http --no-audit --no-fund", u.plan().Command)
}

func TestAnUpdateGoesThroughTheManagerOfTheInstall(t *testing.T) {
	for _, c := range []struct{ manager, program, target, want string }{
		{"bun", "bun", ".bun/install/global/node_modules/@maker/mine/cli", "bun add -g --trust @maker/mine@latest"},
		{"bun", "bun", ".bun/install/global/node_modules/@maker/next/cli", "bun add -g --trust @maker/next@latest"},
		{"pnpm", "pnpm", "pnpm/mine", "pnpm add -g --allow-build=@maker/mine @maker/mine@latest"},
		{"volta", "volta", ".volta/bin/volta-shim", "volta install @maker/mine@latest"},
		{"homebrew", "brew", "brew/Caskroom/mine-cli/1.0.0/mine", "brew upgrade --cask mine-cli"},
		{"homebrew", "brew", "brew/Cellar/mine/1.0.0/bin/mine", "brew upgrade --formula mine"},
		{"winget", "winget", "WinGet/Packages/Maker.Mine_Source_x/mine", "winget upgrade --exact --id Maker.Mine --disable-interactivity"},
		{"uv", "uv", "uv/tools/mine-chat/bin/mine", "uv tool install --upgrade --python 3.12 mine-chat"},
		{"pipx", "pipx", "pipx/venvs/mine-chat/bin/mine", "pipx upgrade mine-chat"},
	} {
		u := newUser(t)
		u.request.Guide.Recipe = doctor.Recipe{Variants: []string{"@maker/next"}, Python: "mine-chat", PythonVersion: "3.12"}
		u.program("bin/"+c.program, "echo 10.9.0")
		u.has(c.manager, "bin/mine", c.target)
		require.Equal(t, c.want, u.plan().Command)
	}
}

func TestWithoutNodeTheMakersInstallerIsUsed(t *testing.T) {
	u := newUser(t)
	u.serve(`mkdir -p ~/.local/bin; printf '#!/bin/sh\necho 2.0.0' > ~/.local/bin/mine; chmod +x ~/.local/bin/mine; printf '\033[32mhalf\rdone\033[0m\n' >&2`)
	plan := u.plan()
	require.Contains(t, plan.Notes[0], u.request.Guide.Recipe.Script)
	var lines []string
	require.NoError(t, plan.Run(t.Context(), func(line string) { lines = append(lines, line) }))
	require.Equal(t, []string{"half", "done", "Checking that it starts"}, lines[1:])
	require.Equal(t, "2.0.0", u.version(".local/bin/mine"))

	u.serve("<!DOCTYPE html><html>Not in your region</html>")
	require.ErrorContains(t, u.plan().Run(t.Context(), func(string) {}), "a web page in place of a script")
}

func TestAnInstallerThatBreaksTheOldVersionIsUndone(t *testing.T) {
	for name, script := range map[string]string{
		"it fails":           `rm -r ~/.local/share/mine ~/.local/bin/mine; exit 3`,
		"it leaves rubbish":  `echo 'exit 1' > ~/.local/share/mine/versions/1`,
		"the user stops it":  `rm -r ~/.local/share/mine; echo stop; sleep 600`,
		"it installs no one": `rm ~/.local/bin/mine`,
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.request.Guide.Places = []string{".local/share/mine"}
			u.has("installer", ".local/bin/mine", ".local/share/mine/versions/1")
			u.serve(script)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			err := u.plan().Run(ctx, func(line string) {
				if line == "stop" {
					require.ErrorIs(t, u.plan().Run(t.Context(), nil), errBusy)
					Recover(t.Context(), u.request.Environ) // It leaves a live install alone.
					require.Empty(t, u.version(".local/bin/mine"))
					cancel()
				}
			})
			require.ErrorContains(t, err, "Version 1.0.0 is as it was")
			require.Equal(t, "1.0.0", u.version(".local/bin/mine"))
			require.NoDirExists(t, filepath.Join(u.home, ".local/share/paddock", folderName, "mine"))
		})
	}
}

func TestRecoveryLeavesAnAgentThatWorksAlone(t *testing.T) {
	u := newUser(t)
	u.has("bun", "bin/mine", ".bun/install/global/node_modules/@maker/mine/cli")
	old, err := claim(u.request.Environ, "mine")
	require.NoError(t, err)
	require.NoError(t, old.save(t.Context(), u.request.Current.Path, u.request.currentFiles()))
	old.release()
	u.program(".bun/install/global/node_modules/@maker/mine/cli", "echo 2.0.0")

	Recover(t.Context(), u.request.Environ)
	require.Equal(t, "2.0.0", u.version("bin/mine"))
	require.NoDirExists(t, old.dir)
}
