package blame

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/store"
)

// BenchmarkSnapshots blames a file of 1,000 lines, of which each of 500 runs wrote two.
func BenchmarkSnapshots(b *testing.B) {
	p := newProject(b)
	for n := range 500 {
		text := p.text("src/pool.go") + fmt.Sprintf("value%d := compute(%[1]d)\nstore.keep(value%[1]d)\n", n)
		p.run("generate", command("make", func() { p.Write(files{"src/pool.go": text}) }))
	}
	p.sync()
	for b.Loop() {
		found, err := p.File(b.Context(), p.Path("src/pool.go"), store.Filter{})
		require.NoError(b, err)
		require.Len(b, found.Lines, 1000)
	}
}
