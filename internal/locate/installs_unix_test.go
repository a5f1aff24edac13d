//go:build !windows

package locate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/proc"
)

var query = Query{Names: []string{"agent", "agent-cli"}, Places: []string{".agent/bin"}}

func newHome(t *testing.T) (home string, env []string) {
	home = filepath.Join(t.TempDir(), "hö me[1]")
	require.NoError(t, os.MkdirAll(filepath.Join(home, "bin"), 0o700))
	return home, []string{"HOME=" + home, "PATH=" + filepath.Join(home, "bin"), "PADDOCK_SYSROOT=" + home}
}

func prints(version string) string { return "#!/bin/sh\necho 'agent " + version + "'" }

func output(t *testing.T, q Query, env []string) string {
	program, err := Choose(t.Context(), q, env)
	require.NoError(t, err)
	out, err := proc.Capture(t.Context(), program.Spec("", env))
	require.NoError(t, err)
	return out.Stdout
}

func TestEachManagersInstallIsFoundOffPath(t *testing.T) {
	for path, manager := range map[string]string{
		".npm-global/bin/agent": "npm", "prefix/bin/agent": "unknown", ".local/share/pnpm/agent": "pnpm", ".bun/bin/agent-cli": "bun",
		".volta/bin/agent": "volta", ".nvm/versions/node/v22.1.0/bin/agent": "nvm", ".asdf/installs/nodejs/22/bin/agent": "asdf",
		".local/share/fnm/node-versions/v22/installation/bin/agent": "fnm", ".local/share/mise/shims/agent": "mise",
		"home/linuxbrew/.linuxbrew/bin/agent": "homebrew", ".local/share/pipx/venvs/a/bin/agent": "pipx",
		".local/share/uv/tools/a/bin/agent": "uv", ".agent/bin/agent": "installer",
	} {
		home, env := newHome(t)
		write(t, home, ".npmrc", "fund=false\r\nprefix = ~/prefix\r\n")
		want := write(t, home, path, prints("1.2.3"))
		survey, err := Look(t.Context(), query, env)
		require.NoError(t, err)
		require.Len(t, survey.Installs, 1, path)
		got := survey.Installs[0]
		require.Equal(t, []any{want, manager, "1.2.3", true}, []any{got.Path, got.Manager, got.Version, got.Selected})
	}
}

func TestTheNewestThatStartsIsChosenUnlessOneIsPinned(t *testing.T) {
	home, env := newHome(t)
	old := write(t, home, "bin/agent", prints("1.9.0"))
	write(t, home, ".asdf/installs/nodejs/22/bin/agent", prints("1.10.0"))
	write(t, home, ".asdf/shims/agent", prints("1.10.0"))
	write(t, home, ".bun/bin/agent", "#!/bin/sh\necho 9.0.0; echo 'no binary' >&2; exit 126")
	write(t, home, ".volta/bin/agent", "MZ")
	require.NoError(t, os.Symlink("gone", filepath.Join(home, "bin", "agent-cli")))
	require.NoError(t, os.Symlink(old, filepath.Join(home, ".bun/bin/agent-cli")))

	survey, err := Look(t.Context(), query, env)
	require.NoError(t, err)
	var got []string
	for _, i := range survey.Installs {
		got = append(got, fmt.Sprintf("%s %s%s selected=%t first=%t", strings.TrimPrefix(i.Path, home), i.Version, i.Problem, i.Selected, i.First))
	}
	require.Equal(t, []string{
		"/bin/agent 1.9.0 selected=false first=true",
		"/bin/agent-cli what it leads to is gone selected=false first=false",
		"/.bun/bin/agent it exited with status 126: no binary selected=false first=false",
		"/.volta/bin/agent it is for Windows selected=false first=false",
		"/.asdf/installs/nodejs/22/bin/agent 1.10.0 selected=true first=false",
	}, got)
	require.Equal(t, "agent 1.10.0", output(t, query, env))

	pinned := query
	pinned.Overrides = []Override{{"binary_path", old}}
	require.Equal(t, "agent 1.9.0", output(t, pinned, env))
	write(t, home, "bin/agent", prints("1.11.0 "))
	require.Equal(t, "agent 1.11.0", output(t, query, env), "an update must show at once")
}

func TestAScriptGetsTheNodeThatItWasInstalledWith(t *testing.T) {
	home, env := newHome(t)
	write(t, home, "bin/node", "#!/bin/sh\necho wrong")
	write(t, home, ".nvm/versions/node/v22/bin/node", "#!/bin/sh\necho right $1 $PATH")
	write(t, home, ".nvm/versions/node/v22/bin/agent", "#!/usr/bin/env -S node --flag\n")
	require.Equal(t, "right --flag "+filepath.Join(home, "bin"), output(t, query, env))
}

func TestTheLoginShellIsAskedLastAndItsChatterIgnored(t *testing.T) {
	home, env := newHome(t)
	env = append(env, "SHELL=/bin/bash")
	write(t, home, "odd/agent", "#!/usr/bin/env node\n")
	write(t, home, "runtime/node", "#!/bin/sh\necho found")
	write(t, home, ".bash_profile", `printf 'PATH=/noise\0Welcome!'; export PATH="$HOME/odd:$HOME/runtime" HTTPS_PROXY=$'a\nb'; trap 'echo bye' EXIT`)
	require.Equal(t, "found", output(t, query, env))
	require.Equal(t, "a\nb", proc.Getenv(LoginEnviron(t.Context(), env), "HTTPS_PROXY"))

	defer func(usual time.Duration) { loginTimeout = usual }(loginTimeout)
	loginTimeout = 100 * time.Millisecond
	write(t, home, ".bash_profile", "/bin/sleep 600")
	_, err := Choose(t.Context(), query, env)
	require.ErrorIs(t, err, ErrNotFound)
}

func TestWindowsNodeNeverRunsAnAgentInsideWSL(t *testing.T) {
	home, env := newHome(t)
	require.NoError(t, os.Symlink(write(t, home, "windows/node.exe", "MZ"), filepath.Join(home, "bin/node")))
	write(t, home, "bin/agent", "#!/usr/bin/env node\n")
	_, err := Choose(t.Context(), query, env)
	require.ErrorContains(t, err, "the only one here is for Windows")

	write(t, home, ".nvm/versions/node/v22/bin/node", "#!/bin/sh\necho linux")
	require.Equal(t, "linux", output(t, query, env))
}

func TestAnAgentInsideWSLIsNoticed(t *testing.T) {
	home, env := newHome(t)
	write(t, home, "bin/wsl.exe", "#!/bin/sh\necho Welcome; echo Debian; case $4 in *inside) echo /usr/bin/inside;; *) echo /mnt/c/npm/outside;; esac")
	require.Equal(t, "Debian", InWSL(t.Context(), "inside", env))
	require.Empty(t, InWSL(t.Context(), "outside", env))
}
