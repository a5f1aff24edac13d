//go:build linux

package packages

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// A debian is a minimal system in a folder.
type debian string

// enter returns the command line that runs a script in it. Its mounts and its
// processes are its own, and end with the script.
func (d debian) enter(user, script string, env ...string) []string {
	const mount = `PATH=$PATH:/usr/sbin; mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec "$@"`
	return slices.Concat(
		[]string{"--mount", "--pid", "--fork", "--kill-child", "sh", "-c", mount, string(d), "chroot", "--userspec", user + ":" + user, string(d), "env", "-i"},
		env, []string{"sh", "-ec", script})
}

func (d debian) asRoot(script string) *exec.Cmd {
	return exec.Command("unshare", d.enter("root", script, "PATH=/usr/sbin:/usr/bin", "DEBIAN_FRONTEND=noninteractive")...)
}

func (d debian) asUser(script string, env ...string) []string {
	return d.enter("user", "cd; "+script, append(env, "HOME=/home/user", "SHELL=/bin/bash", "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "PADDOCK_OFFLINE=1")...)
}

// installCodex lays the pinned Codex out as nvm and "npm install -g" would.
func installCodex(t *testing.T, home string) {
	prefix := filepath.Join(home, ".nvm/versions/node", run(t, "node", "--version"))
	modules := filepath.Join(prefix, "lib/node_modules")
	run(t, "mkdir", "-p", modules, filepath.Join(prefix, "bin"))
	run(t, "cp", run(t, "node", "--print", "process.execPath"), filepath.Join(prefix, "bin"))
	run(t, "cp", "-r", filepath.Join(machine.Checkout(), "test/agents/node_modules/@openai"), modules)
	require.NoError(t, os.Symlink("../lib/node_modules/@openai/codex/bin/codex.js", filepath.Join(prefix, "bin/codex")))
}

func TestTheDebOnACleanDebian(t *testing.T) {
	m := newcomer(t)
	root := filepath.Join(t.TempDir(), "root")
	d, home := debian(root), filepath.Join(root, "home/user")
	run(t, "cp", "-a", built.Path("tools", ".debian"), root)
	run(t, "cp", dist(t, ".deb"), filepath.Join(root, "var/cache/apt/archives/paddock.deb"))
	output(t, d.asRoot(`useradd --create-home --shell /bin/bash user; cd /var/cache/apt/archives
		mv paddock.deb "paddock_$(dpkg-deb --field paddock.deb Version)_$(dpkg --print-architecture).deb"
		apt-get install --yes --no-download --no-install-recommends -o Dpkg::Options::=--force-unsafe-io ./paddock_*.deb`))
	require.Empty(t, output(t, d.asRoot("dpkg --verify paddock; command -v go node cc || true")))
	requireValidMetadata(t, filepath.Join(root, "usr/share"))

	installCodex(t, home)
	require.NoError(t, os.WriteFile(filepath.Join(home, "shout.js"), []byte(script), 0o600))
	// Whatever would leave the machine ends at the model server.
	proxy := "HTTPS_PROXY=" + m.Model.URL
	output(t, d.asRoot("chown -R user: /home/user"))

	s := newScreen(t, m)
	window := m.Background(t, "unshare", d.asUser("gio launch /usr/share/applications/paddock.desktop; cat", s.display, proxy)...)
	s.sees("Not signed in") // Of Codex, the only agent.
	s.screenshot("debian-doctor")
	s.clickAt(58, 758) // "Set up", whose space is too narrow to be read.
	s.click("Transforms")
	s.sees("No transforms yet")
	s.clickAt(1100, 22) // "New transform", whose light letters can't be read.
	s.click("Blank")
	s.sees("HELLO")
	s.screenshot("debian-transform")
	require.NoError(t, window.Stdin.Close())
	window.Wait()

	paddock := func(args string) *exec.Cmd { return exec.Command("unshare", d.asUser("paddock "+args, proxy)...) }
	require.Contains(t, output(t, paddock("inspect codex installs --json")), `"nvm"`)
	requireTransforms(t, paddock("transform shout.js"))

	database := read(t, home, ".local/share/paddock/paddock.db")
	output(t, d.asRoot("dpkg --purge paddock"))
	require.Empty(t, output(t, d.asRoot("find /usr /etc -iname '*paddock*'")))
	require.True(t, database == read(t, home, ".local/share/paddock/paddock.db"))
}

func requireValidMetadata(t *testing.T, share string) {
	require.Empty(t, run(t, "desktop-file-validate", share+"/applications/paddock.desktop"))
	// The project has no home page to name, which is a warning.
	findings, _ := exec.Command("appstreamcli", "validate", "--no-net", "--no-color", share+"/metainfo/io.github.paddock_app.paddock.metainfo.xml").Output()
	require.Contains(t, string(findings), "Validation")
	require.NotRegexp(t, `(?m)^(E:|W: \S+ ([^u]|u[^r]))`, string(findings))

	page, err := exec.Command("man", "--warnings", "--local-file", share+"/man/man1/paddock.1.gz").CombinedOutput()
	require.NoError(t, err)
	require.Regexp(t, `(?s)^PADDOCK.*paddock keys set.*paddock run TARGET.*--resume.*EXIT STATUS`, string(page))
	for _, file := range []string{"bash-completion/completions/paddock", "zsh/vendor-completions/_paddock", "fish/vendor_completions.d/paddock.fish"} {
		require.Contains(t, read(t, share, file), "__complete")
	}
	require.Equal(t, "256x256", run(t, "identify", "-format", "%wx%h", share+"/icons/hicolor/256x256/apps/paddock.png"))
}
