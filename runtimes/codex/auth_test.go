package codex

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/doctor"
)

func TestOnlyASandboxThatIsReadyIsGreen(t *testing.T) {
	for status, want := range map[string]doctor.Status{
		"ready": doctor.OK, "notConfigured": doctor.Warn, "updateRequired": doctor.Warn, "": doctor.Unknown, "new": doctor.Unknown,
	} {
		require.Equal(t, want, sandboxRow(status).Status, status)
	}
}
