package bench

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// BenchmarkHistoryScrub measures what keeping keys out of 300 MB of transcripts costs.
func BenchmarkHistoryScrub(b *testing.B) {
	a := newArchive(b, 300)
	a.StartKeyring(b)
	setKey := func(m *meter, name, value string) {
		cmd := a.Command(machine.Paddock, "keys", "set", name)
		cmd.Stdin = strings.NewReader(value)
		m.run(b, cmd)
	}
	var plain, withKeys, set, newVariable, run, runWithKeys meter
	for b.Loop() {
		require.NoError(b, os.RemoveAll(a.store))
		a.paddock(&plain, "usage")
		a.paddock(&run, "run", "bash", "true")
		setKey(&set, "KEY", rand.Text())
		a.paddock(&newVariable, "run", "bash", "--env", "MY_TOKEN="+rand.Text(), "true")

		require.NoError(b, os.RemoveAll(a.store))
		for i, length := range []int{24, 32, 39, 40, 108} {
			setKey(new(meter), fmt.Sprint("KEY", i), strings.Repeat(rand.Text(), 5)[:length])
		}
		a.paddock(&withKeys, "usage")
		a.paddock(&runWithKeys, "run", "bash", "true")
	}
	plain.report(b, "import")
	withKeys.report(b, "import-5-keys")
	run.report(b, "run")
	runWithKeys.report(b, "run-5-keys")
	set.report(b, "keys-set")
	newVariable.report(b, "run-new-variable")
}
