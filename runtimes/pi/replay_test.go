package pi

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/replay"
)

// The recordings are of pi 1.11.0 and pi-acp 0.0.34 on the scripted model, trimmed.

// skipsGate makes the stand-in a pi that does not load the extension.
const skipsGate = "SKIPS_GATE"

func TestMain(m *testing.M) {
	if loaded := os.Getenv("PADDOCK_PI_LOADED"); loaded != "" && os.Getenv(skipsGate) == "" {
		_ = os.WriteFile(loaded, nil, 0o600) // The run fails without it.
	}
	replay.Main(m)
}

func withBridge(t *testing.T) runtimes.Config {
	program, err := os.Executable()
	require.NoError(t, err)
	return runtimes.Config{"env": map[string]any{bridge.Override: program}}
}

func TestTheBasics(t *testing.T) {
	replay.Basics{Runtime: New(), Config: withBridge(t), Model: "scripted/m1"}.Check(t)
}

func TestAPiThatWouldNotAskGetsNoPrompt(t *testing.T) {
	opts := runtimes.Options{Config: withBridge(t), Env: runtimes.Env{skipsGate: new("1")}}
	events, result := replay.Run(t, replay.Open(t, New(), "shell", opts), runtimes.Input{Text: "Hello"}, nil)
	require.Equal(t, "error: PROCESS_ERROR\ndone: failed", replay.Outline(events))
	require.Contains(t, result.Error.Message, "did not load Paddock's extension")
}
