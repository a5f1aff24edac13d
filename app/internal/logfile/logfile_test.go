package logfile

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestNoSecretIsWritten(t *testing.T) {
	const secret = `quo"ted\secret-value`
	env := []string{"PADDOCK_HOME=" + t.TempDir(), "MY_TOKEN=" + secret}
	New(env).Error("in the message "+secret, "text", secret, "error", errors.New("wraps "+secret), "shape", "sk-ant-api03-"+"Zq3kT9xLw2Vb7RmN4cYh8JdF6sPa1GeU5oKi0XtB")
	require.Regexp(t, `level=ERROR msg="in the message \[redacted]" text=\[redacted] error="wraps \[redacted]" shape=\[redacted]\n$`, read(t, Path(env)))
}

func TestTheLatestRecordsAreKeptInTwoFiles(t *testing.T) {
	env := []string{"PADDOCK_HOME=" + t.TempDir()}
	log := New(env)
	for i := range 40 {
		log.Info(strings.Repeat("x", maxSize/10), "n", i)
	}
	files, _ := os.ReadDir(filepath.Dir(Path(env)))
	require.Len(t, files, 2)
	kept := read(t, Path(env)+".1") + read(t, Path(env))
	require.LessOrEqual(t, len(kept), 2*maxSize)
	for i := 30; i < 40; i++ {
		require.True(t, strings.Contains(kept, fmt.Sprintf("n=%d\n", i)), i)
	}
}

func TestACrashIsLoggedAtTheNextStart(t *testing.T) {
	if env := os.Environ(); os.Getenv("CRASH_TOKEN") != "" {
		_, err := CatchCrashes(env)
		require.NoError(t, err)
		panic("dropped " + os.Getenv("CRASH_TOKEN"))
	}
	env := []string{"PADDOCK_HOME=" + t.TempDir(), "CRASH_TOKEN=a-planted-value"}
	child := exec.Command(os.Args[0], "-test.run="+t.Name())
	child.Env = env
	require.Error(t, child.Run())

	logPrevious, err := CatchCrashes(env)
	require.NoError(t, err)
	logPrevious(New(env))
	require.NoError(t, debug.SetCrashOutput(nil, debug.CrashOptions{}))
	require.Contains(t, read(t, Path(env)), "panic: dropped [redacted]")
	require.Empty(t, read(t, filepath.Join(filepath.Dir(Path(env)), "crash.txt")))
}
