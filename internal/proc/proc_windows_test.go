package proc

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

func TestBatchFileGetsNoArgumentThatItWouldRun(t *testing.T) {
	_, err := Start(t.Context(), Spec{Path: `C:\tools\agent.cmd`, Args: []string{"a&echo.B"}})
	require.ErrorContains(t, err, "batch file")
}
