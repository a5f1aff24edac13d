package conformance

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAnOutdatedCodexIsNamedWithTheWayToUpdateIt(t *testing.T) {
	const (
		version = `[ "$1" = --version ] && echo codex-cli 0.40.0 && exit; `
		message = "Codex 0.40.0 is too old: Paddock needs 0.160.0 or later."
		fix     = "Update it: `npm install -g @openai/codex`."
	)
	for _, script := range []string{
		`echo "error: unrecognized subcommand" >&2; exit 2`,
		`read -r _; echo '{"id":1,"result":{"userAgent":"paddock/0.40.0 (Debian 12.0.0)"}}'; cat >/dev/null`,
	} {
		b := bench{t, machine.Bare(t), codexServer}
		b.Program(t, "codex", version+script)
		_, result := b.try(b.open(runtimes.Options{}), runtimes.Input{Text: "hello"})
		require.Equal(t, &runtimes.Error{Code: runtimes.CodeProcessError, Message: message, Fix: fix}, result.Error)
		want := doctor.Check{Name: "Version", Status: doctor.Fail, Reason: doctor.Outdated, Detail: message, Fix: fix}
		require.Contains(t, b.checked().Checks, want)
	}
}
