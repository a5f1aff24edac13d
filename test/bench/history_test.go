package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

var transcripts = flag.String("transcripts", "", "measure history on the .claude and .codex in this `folder`, in place of made-up ones")

// An archive is a machine with a lot of transcripts.
type archive struct {
	*testing.B
	*machine.Machine
	folders []string
	planted []string
	bytes   int64
	store   string
}

func newArchive(b *testing.B, megabytes int) *archive {
	a := &archive{B: b, Machine: machine.Bare(b), planted: corpus.Planted}
	a.store = filepath.Join(a.Home, ".local/share/paddock")
	home := *transcripts
	if home == "" {
		home = b.TempDir()
		require.NoError(b, corpus.New(home).Fill(megabytes*1e6))
	} else {
		var truth struct{ Needles map[string]any }
		doc, _ := os.ReadFile(filepath.Join(home, "truth.json"))
		if json.Unmarshal(doc, &truth) == nil {
			a.planted = slices.Sorted(maps.Keys(truth.Needles))
		}
	}
	a.folders = []string{filepath.Join(home, ".claude"), filepath.Join(home, ".codex")}
	a.Env = append(a.Env, "CLAUDE_CONFIG_DIR="+a.folders[0], "CODEX_HOME="+a.folders[1])
	a.bytes = sizeOf(a.folders...)
	return a
}

func sizeOf(folders ...string) (size int64) {
	for _, folder := range folders {
		_ = filepath.Walk(folder, func(_ string, info os.FileInfo, err error) error {
			if err == nil && !info.IsDir() {
				size += info.Size()
			}
			return err
		})
	}
	return size
}

// peer finds a program among the pinned packages.
func (a *archive) peer(pattern string) string {
	found, _ := filepath.Glob(filepath.Join(machine.Checkout(), "test", pattern))
	if len(found) == 0 {
		a.Skip(`it needs x86-64 Linux, and what "make bench-history" installs`)
	}
	return found[0]
}

// A meter has the wall and the processor time of a program's runs.
type meter struct{ wall, cpu series }

func (m *meter) run(b *testing.B, cmd *exec.Cmd) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	m.wall.time(func() { _ = cmd.Run() })
	require.True(b, cmd.ProcessState != nil && cmd.ProcessState.Success(), "%v: %s", cmd.Args, &stderr)
	m.cpu = append(m.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
}

func (m *meter) report(b *testing.B, name string) {
	b.ReportMetric(m.wall.medianMS(), name+"-ms")
	b.ReportMetric(m.cpu.medianMS(), name+"-cpu-ms")
}

func (a *archive) paddock(m *meter, args ...string) { m.run(a.B, a.Command(machine.Paddock, args...)) }

// peakOfImport asks the process itself: a child's own record starts from its parent's peak.
// The private part leaves out the program's own file, which the system can drop and shares.
func (a *archive) peakOfImport() (peakMiB, privateMiB float64) {
	require.NoError(a, os.RemoveAll(a.store))
	cmd := a.Command(machine.Paddock, "history", "sync")
	require.NoError(a, cmd.Start())
	for ; ; time.Sleep(5 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, line, alive := strings.Cut(string(status), "VmHWM:")
		if !alive {
			require.NoError(a, cmd.Wait())
			return peakMiB, privateMiB
		}
		_, privateLine, _ := strings.Cut(string(status), "RssAnon:")
		var peak, private float64
		_, _ = fmt.Sscan(line, &peak)
		_, _ = fmt.Sscan(privateLine, &private)
		peakMiB = peak / 1024
		privateMiB = max(privateMiB, private/1024)
	}
}

// queries picks words that occur once in a sample, their middles, and runs of three words.
func (a *archive) queries() map[string][]string {
	files, _ := filepath.Glob(filepath.Join(a.folders[0], "projects/*/*.jsonl"))
	var sample []byte
	for i := 0; i < len(files) && len(sample) < 8e6; i++ {
		text, _ := os.ReadFile(files[i])
		sample = append(sample, text...)
	}
	counts := map[string]int{}
	for _, word := range bytes.Fields(sample) {
		counts[string(word)]++
	}
	queries := map[string][]string{"planted": a.planted}
	phrases := regexp.MustCompile(` (([a-z]{7,}) [a-z]+ [a-z]+) `).FindAllSubmatch(sample, -1)
	phrases = slices.DeleteFunc(phrases, func(found [][]byte) bool { return counts[string(found[2])] > 1 })
	const each = 7
	for i := range each {
		word, next := string(phrases[i*len(phrases)/each][2]), phrases[i*len(phrases)/each+1]
		queries["rare"] = append(queries["rare"], word)
		queries["fragment"] = append(queries["fragment"], string(next[2][1:len(next[2])-1]))
		queries["phrase"] = append(queries["phrase"], string(next[1]))
	}
	return queries
}

// BenchmarkHistory takes turns between Paddock, ccusage and the ripgrep that comes with Codex.
func BenchmarkHistory(b *testing.B) {
	sizes := map[string]int{"300MB": 300, "3GB": 3000}
	if *transcripts != "" {
		sizes = map[string]int{"given": 0}
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		b.Run(name, func(b *testing.B) { newArchive(b, sizes[name]).measure() })
	}
}

// compareTotals shows that both programs have done the same work.
func (a *archive) compareTotals(ccusage string) {
	var theirs struct{ Totals struct{ TotalTokens float64 } }
	var ours struct {
		Total struct{ InputTokens, OutputTokens, CacheTokens float64 }
	}
	doc, err := a.Command(ccusage, "daily", "--json", "--offline").Output()
	require.NoError(a, errors.Join(err, json.Unmarshal(doc, &theirs), json.Unmarshal([]byte(a.Machine.Run(a, "usage", "--json")), &ours)))
	a.ReportMetric(ours.Total.InputTokens+ours.Total.OutputTokens+ours.Total.CacheTokens-theirs.Totals.TotalTokens, "tokens-over-ccusage")
}

func (a *archive) measure() {
	ccusage := a.peer("bench/peers/node_modules/@ccusage/*/bin/ccusage")
	require.NoError(a, os.Chmod(ccusage, 0o755))
	rg := a.peer("agents/node_modules/@openai/codex-*/vendor/*/codex-path/rg")
	var peer, usage, searchable, unchanged, ranked, allFound, allGrepped meter
	queries, found := a.queries(), map[string]*meter{}
	byText := map[string]series{} // For the words and fragments of 6 letters or more.
	for a.Loop() {
		peer.run(a.B, a.Command(ccusage, "daily", "--json", "--offline"))
		require.NoError(a, os.RemoveAll(a.store))
		a.paddock(&usage, "usage", "--json")
		require.NoError(a, os.RemoveAll(a.store))
		a.paddock(&searchable, "history", "sync")
		for range 7 {
			a.paddock(&unchanged, "history", "sync")
		}
		a.paddock(&ranked, "history", "search", "--json", "--no-sync", "--sort", "relevance", "the")
		for kind, texts := range queries {
			if found[kind] == nil {
				found[kind] = new(meter)
			}
			for _, text := range texts {
				a.paddock(found[kind], "history", "search", "--json", "--no-sync", `"`+text+`"`)
				if times := found[kind].wall; kind != "phrase" && len(text) >= 6 {
					byText[text] = append(byText[text], times[len(times)-1])
				}
				allGrepped.run(a.B, a.Command(rg, append([]string{"-lF", text}, a.folders...)...))
			}
		}
	}
	a.compareTotals(ccusage)
	slowest := 0.0
	for _, times := range byText {
		slowest = max(slowest, times.medianMS())
	}
	a.ReportMetric(slowest/allGrepped.wall.medianMS(), "slowest-word/rg")
	for kind, m := range found {
		a.ReportMetric(m.wall.medianMS(), "search-"+kind+"-ms")
		allFound.wall, allFound.cpu = append(allFound.wall, m.wall...), append(allFound.cpu, m.cpu...)
	}
	for name, m := range map[string]*meter{"ccusage": &peer, "usage": &usage, "searchable": &searchable, "unchanged": &unchanged, "search": &allFound, "ranked": &ranked, "rg": &allGrepped} {
		m.report(a.B, name)
	}
	a.ReportMetric(usage.wall.medianMS()/peer.wall.medianMS(), "usage/ccusage")
	a.ReportMetric(searchable.wall.medianMS()/peer.wall.medianMS(), "searchable/ccusage")
	a.ReportMetric(allGrepped.wall.medianMS()/allFound.wall.medianMS(), "rg/search")
	a.ReportMetric(float64(sizeOf(a.store))/float64(a.bytes), "store/sources")
	peak, private := a.peakOfImport()
	a.ReportMetric(peak, "peak-MiB")
	a.ReportMetric(private, "private-MiB")
}
