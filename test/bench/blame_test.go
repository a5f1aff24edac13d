package bench

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// BenchmarkHistoryBlame has 10,000 sessions in one repository. Each edits three of its 500
// files, and every fifth edits main.go too. The times are of the whole command, with its sync.
func BenchmarkHistoryBlame(b *testing.B) {
	const sessions, files = 10_000, 500
	a := &archive{B: b, Machine: machine.Bare(b)}
	made := corpus.New(a.Home)
	made.Dir = a.Dir
	random := rand.New(rand.NewPCG(1, 2))
	texts := map[string][]string{}
	edit := func(name string) corpus.Edit {
		if texts[name] == nil {
			texts[name] = []string{"package shop"}
		}
		lines := texts[name]
		word := func() string { return made.Words[random.IntN(len(made.Words))] }
		line := fmt.Sprintf("\t%s := %s(%s, %d)", word(), word(), word(), len(lines))
		texts[name] = append(lines, line)
		return corpus.Edit{Path: filepath.Join(a.Dir, name), After: lines[len(lines)-1], Line: line}
	}
	for n := range sessions {
		made.Edits = nil
		for range 3 {
			made.Edits = append(made.Edits, edit(fmt.Sprintf("src/file%d.go", random.IntN(files))))
		}
		if n%5 == 0 {
			made.Edits = append(made.Edits, edit("main.go"))
		}
		_, err := made.Add(1, 6)
		require.NoError(b, err)
	}
	a.Files(b, map[string]string{"project/.git/HEAD": "ref: refs/heads/main\n"})
	for name, lines := range texts {
		require.NoError(b, a.Write("project/"+name, strings.Join(lines, "\n")+"\n"))
	}
	a.Machine.Run(b, "history", "sync")
	for _, name := range []string{"src/file1.go", "main.go"} {
		require.Len(b, machine.Decode[[]machine.Object](b, a.Machine.Run(b, "blame", name, "--json")), len(texts[name])-1)
	}

	var usual, busy, list meter
	for b.Loop() {
		a.paddock(&usual, "blame", "src/file1.go", "--json")
		a.paddock(&busy, "blame", "main.go", "--json")
		a.paddock(&list, "history", "list", "--file", "main.go", "--json")
	}
	usual.report(b, "usual-file")
	busy.report(b, "busy-file")
	list.report(b, "list")
	b.ReportMetric(float64(made.Bytes)/1e6, "transcripts-MB")
}
