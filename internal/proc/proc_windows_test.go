package proc

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBatchFileGetsNoArgumentThatItWouldRun(t *testing.T) {
	_, err := Start(t.Context(), Spec{Path: `C:\tools\agent.cmd`, Args: []string{"a&echo.B"}})
	require.ErrorContains(t, err, "batch file")
}
