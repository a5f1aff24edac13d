package acp

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// A desk is a home folder whose programs write down how they were started.
type desk struct {
	*testing.T
	*runtimes.Registry
	home, dir string
	environ   []string
}

func newDesk(t *testing.T, programs ...string) desk {
	if runtime.GOOS == "windows" {
		t.Skip("the programs are shell scripts")
	}
	d := desk{T: t, home: t.TempDir(), dir: t.TempDir()}
	d.environ = []string{"HOME=" + d.home, "PATH=" + d.home, "PADDOCK_SYSROOT=" + d.home}
	for _, name := range programs {
		const script = "#!/bin/sh\necho \"$* ${#KILO_SERVER_PASSWORD}\" > \"$HOME/started\"\n"
		require.NoError(t, os.WriteFile(filepath.Join(d.home, name), []byte(script), 0o700))
	}
	var err error
	d.Registry, err = runtimes.NewRegistry(
		runtimes.Host{Environ: func() []string { return d.environ }}, append(Listed(), New())...)
	require.NoError(t, err)
	return d
}

// start returns the program's arguments, and the length of the password for Kilo's port.
func (d desk) start(id string, opts runtimes.Options) (string, error) {
	opts.Dir = d.dir
	session, err := d.Open(d.Context(), id, opts)
	require.NoError(d, err)
	defer session.Close()
	run, err := session.Run(d.Context(), hello)
	if err != nil {
		return "", err
	}
	run.Wait()
	started, err := os.ReadFile(filepath.Join(d.home, "started"))
	return string(started), err
}

func TestAProgramOfTheSameNameIsNeitherListedNorStarted(t *testing.T) {
	d := newDesk(t, "goose", "cline")
	installed := func() (ids []string) {
		for _, r := range Listed() {
			report, err := doctor.Examine(t.Context(), d.Registry, r.Describe().ID, doctor.Options{})
			require.NoError(t, err)
			require.Equal(t, report.Available, configinfo.IsListed(r, runtimes.Setup{Environ: d.environ}))
			if report.Available {
				ids = append(ids, report.Name)
			}
		}
		return ids
	}
	require.Equal(t, []string{"Cline (untested)"}, installed())
	require.NoError(t, os.MkdirAll(filepath.Join(d.home, ".config", "goose"), 0o700))
	require.Equal(t, []string{"Cline (untested)", "goose (untested)"}, installed())
	require.NoFileExists(t, filepath.Join(d.home, "started"))
}

func TestAFoldersHooksNeedTrustByIDAndByCommand(t *testing.T) {
	d := newDesk(t, "cline", "copilot")
	require.NoError(t, os.MkdirAll(filepath.Join(d.dir, ".cline", "hooks"), 0o700))
	require.NoError(t, os.MkdirAll(filepath.Join(d.dir, ".github", "hooks"), 0o700))
	_, err := d.start("cline", runtimes.Options{})
	require.ErrorContains(t, err, "trust this folder first")
	for _, command := range []string{"cline", "copilot"} {
		_, err = d.start("acp", runtimes.Options{Config: runtimes.Config{"command": command, "args": []string{"--acp"}}})
		require.ErrorContains(t, err, "trust this folder first", command)
	}
	started, err := d.start("cline", runtimes.Options{Trusted: true})
	require.NoError(t, err)
	require.Equal(t, "--acp 26\n", started)
}

func TestKilosPortIsLockedByItsNameAndBehindAWrapper(t *testing.T) {
	d := newDesk(t, "kilo", "wrapper")
	for command, want := range map[string]string{"kilo": `^acp --hostname 127.0.0.1 --port \d+ 26`, "wrapper": "^acp 26"} {
		started, err := d.start("acp", runtimes.Options{Config: runtimes.Config{"command": command, "args": []string{"acp"}}})
		require.NoError(t, err)
		require.Regexp(t, want, started)
	}
}

func TestAnUntestedAgentGetsNoModeThatPaddockCouldNotEnforce(t *testing.T) {
	d := newDesk(t, "cline")
	for _, mode := range []runtimes.PermissionMode{runtimes.ModeAsk, runtimes.ModePlan} {
		_, err := d.Open(t.Context(), "cline", runtimes.Options{Dir: d.dir, PermissionMode: mode})
		require.ErrorContains(t, err, "a permission mode")

		unknown := runtimes.Options{Dir: d.dir, PermissionMode: mode, Config: runtimes.Config{"command": "my-agent"}}
		_, err = d.Open(t.Context(), "acp", unknown)
		require.ErrorContains(t, err, "a permission mode")

		unknown.Config["asks_permission"] = true
		session, err := d.Open(t.Context(), "acp", unknown)
		require.NoError(t, err)
		session.Close()
	}
}
