// Package e2e uses the built command as a user does.
package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestMain(m *testing.M) {
	if built.ForRelease() {
		machine.Main(m, "-race")
	} else {
		machine.Main(m)
	}
}

type object = machine.Object

func list(t *testing.T, m *machine.Machine, args ...string) []object {
	return machine.Decode[[]object](t, m.Run(t, append(args, "--json")...))
}

func result(t *testing.T, m *machine.Machine, args ...string) object {
	return machine.Decode[object](t, m.Try(t, append([]string{"run", "--output", "json"}, args...)...).Stdout)
}

// eventually is require.Eventually on the test's own goroutine.
func eventually(t *testing.T, what string, condition func() bool) {
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "still waiting for %s", what)
	}
}
