package link

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/sshtest"
)

// A far is a machine behind a real sshd, and the options that reach it.
type far struct {
	*sshtest.Server
	t *testing.T
	// bin is the first folder on its PATH.
	home, bin string
	env       []string
	address   Address
	options   Options
}

func startFar(t *testing.T) *far {
	root := t.TempDir()
	f := &far{t: t, home: filepath.Join(root, "it's a $home"), bin: filepath.Join(root, "bin")}
	require.NoError(t, os.Mkdir(f.home, 0o700))
	f.env = []string{"HOME=" + f.home, "PATH=" + f.bin + ":/usr/bin:/bin", "PADDOCK_SYSROOT=" + f.home, "GORACE=atexit_sleep_ms=0"}
	f.Server = sshtest.Start(t, f.env)
	f.address = Address{SSH: f.Host, SSHConfig: f.Config}
	f.options = Options{
		Environ: []string{"HOME=" + t.TempDir(), "PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"},
		Agree:   agree,
	}
	f.upgrade("v1.0.0")
	return f
}

// upgrade gives the near side a command of that version.
func (f *far) upgrade(version string) {
	self, err := os.Executable()
	require.NoError(f.t, err)
	script := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --version ] && exec echo 'paddock %s'\nexec '%s' \"$@\"\n", version, self)
	f.options.Version = version
	f.options.Command = write(f.t, filepath.Join(f.t.TempDir(), "bin", "paddock"), script)
}

func (f *far) program(name, script string) {
	write(f.t, filepath.Join(f.bin, name), "#!/bin/sh\n"+script+"\n")
}

func (f *far) configure(lines string) { write(f.t, f.Config, lines+"\n"+f.Entry(f.t, f.Host)) }

func (f *far) connect() *Conn {
	f.t.Helper()
	conn, err := Dial(f.t.Context(), f.address, f.options)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = conn.Close() })
	require.Equal(f.t, "hello", exchange(f.t, conn, "hello"))
	return conn
}

func (f *far) fails(reason Reason, words ...string) {
	f.t.Helper()
	_, err := Dial(f.t.Context(), f.address, f.options)
	requireFailure(f.t, err, reason, words...)
}

func (f *far) versionsFolder() string { return filepath.Join(f.home, ".local/lib/paddock/versions") }

// installed lists all that is in the versions' folder, without the processor's name.
func (f *far) installed() (names []string) {
	entries, _ := os.ReadDir(f.versionsFolder())
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry.Name(), "-")
		names = append(names, name)
	}
	return names
}
