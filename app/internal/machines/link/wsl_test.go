package link

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// playWSL takes the arguments that Microsoft documents for wsl.exe, and no others. Like the
// real one it prints its own messages on stdout in UTF-16, unless it knows WSL_UTF8.
func playWSL(args []string) int {
	messages := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Writer(os.Stdout)
	if os.Getenv("WSL_UTF8") == "1" && os.Getenv("WSL_VERSION") == "new" {
		messages = os.Stdout
	}
	say := func(status int, text string) int {
		_, _ = io.WriteString(messages, text+"\r\n")
		return status
	}
	starts := len(args) == 4 && args[0] == "--distribution" && args[2] == "--exec" && args[3] == "/bin/sh"
	switch {
	case os.Getenv("WSL_VERSION") == "none":
		return say(1, "Usage\r\n适用于 Linux 的 Windows 子系统未安装。")
	case slices.Equal(args, []string{"--list", "--quiet"}):
		return say(0, "Ubuntu-24.04\r\ndocker-desktop\r\nDebian")
	case !starts:
		return say(1, "Invalid command line argument")
	case args[1] != "Debian":
		return say(1, "There is no distribution with the supplied name.\r\nError code: Wsl/Service/WSL_E_DISTRO_NOT_FOUND")
	}
	say(0, "wsl: A localhost proxy configuration was detected")
	return playShell(bufio.NewReader(os.Stdin))
}

// playShell takes start.sh's part in an install, since Windows has no shell to run it.
func playShell(input *bufio.Reader) int {
	for depth := 0; ; {
		line, err := input.ReadString('\n')
		if err != nil || strings.Contains(line, "\r") {
			return 2
		}
		depth += strings.Count(line, "{") - strings.Count(line, "}")
		if depth == 0 {
			break
		}
	}
	fmt.Print("\n" + marker + "missing Linux aarch64 /home/ada/.local/lib/paddock/versions/v1\n")
	var size int64
	var checksum string
	_, _ = fmt.Fscanln(input, &size, &checksum)
	fmt.Print("\n" + marker + "send\n")
	compressed, err := gzip.NewReader(io.LimitReader(input, size))
	if err != nil {
		return 2
	}
	command, _ := io.ReadAll(compressed)
	if fmt.Sprintf("%x", sha256.Sum256(command)) != checksum {
		return 2
	}
	_ = os.Setenv("RECEIVED", fmt.Sprintf("%q", command))
	fmt.Print("\n" + marker + "ready\n")
	playFarSide(struct {
		io.Reader
		io.Writer
	}{input, os.Stdout})
	return 0
}

func TestWSL(t *testing.T) {
	if runtime.GOOS == "linux" && runtime.GOARCH == "arm64" {
		t.Skip("the distribution must need another command than this computer's")
	}
	bin := t.TempDir()
	self, err := os.Executable()
	require.NoError(t, err)
	program, err := os.ReadFile(self)
	require.NoError(t, err)
	write(t, filepath.Join(bin, "wsl.exe"), string(program))
	const command = "\x7fELF\x00\r\n\x1a\xff"
	write(t, filepath.Join(bin, "paddock-linux-arm64"), command)
	options := func(version string) Options {
		return Options{Version: "v1", Command: filepath.Join(bin, "paddock.exe"), Agree: agree, Environ: []string{
			"PATH=" + bin, "WSL_VERSION=" + version, "WSLENV=NEAR_KEY/u", "GORACE=atexit_sleep_ms=0",
		}}
	}

	for _, version := range []string{"old", "new"} {
		require.Equal(t, []Address{{WSL: "Ubuntu-24.04"}, {WSL: "Debian"}}, Candidates(t.Context(), options(version).Environ))
		_, err := Dial(t.Context(), Address{WSL: "Arch"}, options(version))
		requireFailure(t, err, BadSetup, "no distribution named Arch")
		conn, err := Dial(t.Context(), Address{WSL: "Debian"}, options(version))
		require.NoError(t, err)
		require.Equal(t, fmt.Sprintf("%q []", command), exchange(t, conn, "$RECEIVED [$WSLENV]"))
		require.NoError(t, conn.Close())
	}

	require.Empty(t, Candidates(t.Context(), options("none").Environ))
	_, err = Dial(t.Context(), Address{WSL: "Debian"}, options("none"))
	requireFailure(t, err, Unreachable, "子系统未安装。", "wsl --distribution Debian")
	_, err = Dial(t.Context(), Address{WSL: "Debian"}, Options{Environ: []string{}})
	requireFailure(t, err, BadSetup, "wsl --install")
}
