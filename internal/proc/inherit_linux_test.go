package proc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestNoChildHoldsAPipeThatALibraryLeftInheritable(t *testing.T) {
	sleep, err := exec.LookPath("sleep")
	require.NoError(t, err)
	for name, begin := range map[string]func(t *testing.T){
		"in a tree": func(t *testing.T) {
			p, err := Start(t.Context(), Spec{Path: sleep, Args: []string{"60"}})
			require.NoError(t, err)
			t.Cleanup(func() { p.Wait() })
		},
		"tied": func(t *testing.T) {
			worker, err := StartTied(sleep, "60")
			require.NoError(t, err)
			t.Cleanup(worker.Kill)
		},
		"launched": func(t *testing.T) {
			fifo := filepath.Join(t.TempDir(), "fifo")
			require.NoError(t, syscall.Mkfifo(fifo, 0o600))
			require.NoError(t, Launch("cat", fifo))
			t.Cleanup(func() { require.NoError(t, os.WriteFile(fifo, nil, 0)) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			var pipe [2]int
			require.NoError(t, syscall.Pipe2(pipe[:], syscall.O_NONBLOCK))
			defer syscall.Close(pipe[0])
			high, err := unix.FcntlInt(uintptr(pipe[1]), unix.F_DUPFD, 500)
			require.NoError(t, err)

			begin(t)

			require.NoError(t, errors.Join(syscall.Close(pipe[1]), syscall.Close(high)))
			_, err = syscall.Read(pipe[0], make([]byte, 1))
			require.NoError(t, err, "the pipe has not ended")
		})
	}
}
