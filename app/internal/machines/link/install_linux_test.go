package link

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestNothingIsWrittenWithoutAgreement(t *testing.T) {
	t.Parallel()
	f := startFar(t)
	f.options.Agree = nil
	f.fails(NotInstalled, "v1.0.0", "far")

	refusal := errors.New("no, thanks")
	var plan Plan
	f.options.Agree = func(_ context.Context, p Plan) error {
		plan = p
		return refusal
	}
	_, err := Dial(t.Context(), f.address, f.options)
	require.Equal(t, refusal, err)
	require.Equal(t, f.versionsFolder(), filepath.Dir(plan.Folder))
	require.Positive(t, plan.Bytes)
	entries, err := os.ReadDir(f.home)
	require.NoError(t, err)
	require.Empty(t, entries)

	f.options.Agree = agree
	f.connect()
	require.FileExists(t, filepath.Join(plan.Folder, "paddock"))
	f.options.Agree = nil
	f.connect()
	require.Equal(t, 4, f.Connections(), "an install takes no connection of its own")
}

func TestAnUpgradeClearsOldVersionsButNotOneThatRuns(t *testing.T) {
	t.Parallel()
	f := startFar(t)
	f.connect()
	first, _ := filepath.Glob(filepath.Join(f.versionsFolder(), "*", "paddock"))
	require.NoError(t, exec.Command("cp", "--remove-destination", "/bin/sh", first[0]).Run())
	keeper := exec.Command(first[0])
	input, err := keeper.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, keeper.Start())
	write(t, filepath.Join(f.versionsFolder(), "shared-riscv64", "paddock"), "another machine's")

	f.upgrade("v2.0.0")
	f.connect()
	require.Equal(t, []string{"shared", "v1.0.0", "v2.0.0"}, f.installed())

	require.NoError(t, input.Close())
	require.NoError(t, keeper.Wait())
	f.upgrade("v3.0.0")
	f.connect()
	require.Equal(t, []string{"shared", "v3.0.0"}, f.installed())

	damaged, _ := filepath.Glob(filepath.Join(f.versionsFolder(), "v3*", "paddock"))
	require.NoError(t, os.Truncate(damaged[0], 0))
	f.connect()
}

// enlarge makes the near side's command too large for any buffer on the way.
func (f *far) enlarge() {
	script, err := os.ReadFile(f.options.Command)
	require.NoError(f.t, err)
	padding := make([]byte, 6<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(padding)
	write(f.t, f.options.Command, string(script)+"#"+strings.Repeat(" ", 1024)+string(padding))
}

func TestAFailedInstallSaysWhyAndKeepsTheOldVersion(t *testing.T) {
	t.Parallel()
	uname := func(system, processor string) func(*far) {
		return func(f *far) { f.program("uname", fmt.Sprintf(`[ $1 = -s ] && echo %s || echo %s`, system, processor)) }
	}
	for _, c := range []struct {
		name    string
		prepare func(*far)
		reason  Reason
		says    string
	}{
		{"unknown processor", uname("Linux", "riscv64"), Unsupported, "riscv64"},
		{"unknown system", uname("Darwin", "arm64"), Unsupported, "Darwin"},
		{"no command for the processor", uname("Linux", otherProcessor()), Unsupported, "STATIC=1"},
		{"full disk", func(f *far) {
			f.enlarge()
			f.program("gzip", `exec /bin/gzip "$@" >/dev/full`)
		}, DiskFull, "no room"},
		{"noexec", func(f *far) { f.program("chmod", "") }, NoExec, "~/.local/lib/paddock"},
		{"changed on the way", func(f *far) { f.program("gzip", `/bin/gzip "$@"; echo`) }, InstallFailed, "checksum"},
		{"another version", func(f *far) { f.options.Version = "v3.0.0" }, InstallFailed, "is paddock v2.0.0"},
		{"too old a system", func(f *far) {
			write(f.t, f.options.Command, "#!/bin/sh\necho 'GLIBC_2.34 not found' >&2; exit 1")
		}, InstallFailed, "GLIBC_2.34"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := startFar(t)
			f.connect()
			f.upgrade("v2.0.0")
			c.prepare(f)
			f.fails(c.reason, c.says)
			f.requireOnly("v1.0.0")
		})
	}
}

func TestALinkToAnotherDiskFixesAHomeThatIsFullOrNoexec(t *testing.T) {
	t.Parallel()
	if out, err := exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", t.TempDir()).CombinedOutput(); err != nil {
		t.Skipf("it needs a mount namespace: %v: %s", err, out)
	}
	f := startFar(t)
	f.enlarge()
	f.SetEnv(t, append(f.env, "SHELL="+filepath.Join(f.bin, "login-shell")))
	mountHome := func(options, then string) {
		f.program("login-shell", fmt.Sprintf(
			`exec unshare -rm sh -c 'mount -t tmpfs -o %s none "$HOME" && cd && %s && SHELL=/bin/sh exec sh'`, options, then))
	}
	mountHome("size=1m", "true")
	f.fails(DiskFull)
	mountHome("ro", "true")
	f.fails(InstallFailed, "Read-only file system")
	mountHome("noexec", "true")
	f.fails(NoExec)
	mountHome("size=1m,noexec", "mkdir -p .local/lib && ln -s "+t.TempDir()+" .local/lib/paddock")
	f.connect()
}

func (f *far) requireOnly(version string) {
	require.Eventually(f.t, func() bool { return slices.Equal(f.installed(), []string{version}) }, time.Minute, 10*time.Millisecond)
}

func otherProcessor() string {
	if runtime.GOARCH == "arm64" {
		return "x86_64"
	}
	return "aarch64"
}

func TestAnotherProcessorGetsThePackagesCommandForIt(t *testing.T) {
	t.Parallel()
	f := startFar(t)
	f.program("uname", `[ $1 = -s ] && echo Linux || echo `+otherProcessor())
	own, err := os.ReadFile(f.options.Command)
	require.NoError(t, err)
	other := string(own) + "# for the other processor\n"
	write(t, filepath.Join(f.options.Command, "../../lib/paddock/paddock-linux-"+architectures[otherProcessor()]), other)
	f.connect()
	sent, err := os.ReadFile(filepath.Join(f.versionsFolder(), "v1.0.0-"+otherProcessor(), "paddock"))
	require.NoError(t, err)
	require.Equal(t, other, string(sent))
}

func TestAnInstallThatIsCutLeavesNothingAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	f := startFar(t)
	f.connect()
	f.upgrade("v2.0.0")
	f.enlarge()
	f.options.Progress = func(sent, total int64) {
		if sent > total/2 {
			f.Cut()
		}
	}
	f.fails(Unreachable)
	f.requireOnly("v1.0.0")

	f.options.Progress = nil
	failures := make(chan error)
	for range 2 {
		go func() {
			conn, err := Dial(t.Context(), f.address, f.options)
			if err == nil {
				_ = conn.Close()
			}
			failures <- err
		}()
	}
	require.NoError(t, errors.Join(<-failures, <-failures))
	f.requireOnly("v2.0.0")
}

func TestBuildsOfUncommittedCodeDoNotShareAFolder(t *testing.T) {
	command := write(t, filepath.Join(t.TempDir(), "paddock"), "")
	for version, differs := range map[string]bool{"(devel)": true, "": true, "v0.0.0-5-gabc-dirty": true, "v1.2.3-5-gabc": false} {
		options := Options{Version: version, Command: command}
		require.NoError(t, os.Chtimes(command, time.Time{}, time.Unix(1, 0)))
		before := buildName(options)
		require.NoError(t, os.Chtimes(command, time.Time{}, time.Unix(2, 0)))
		require.Equal(t, differs, before != buildName(options), version)
	}
}
