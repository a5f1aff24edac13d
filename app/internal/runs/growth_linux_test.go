package runs

import (
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

type holdings struct{ heap, goroutines, descriptors int }

// afterRuns makes runs in chats of ten, as a window that stays open does.
func afterRuns(t testing.TB, chats *Chats, dir string, runs int) holdings {
	var id string
	for n := range runs {
		if n%10 == 0 {
			id = ""
		}
		var err error
		id, err = chats.Send(t.Context(), id, Settings{Runtime: "bash", Dir: dir}, runtimes.UserInput{Text: "seq 5000"})
		require.NoError(t, err)
		chats.running.Wait()
	}
	time.Sleep(50 * time.Millisecond) // For the goroutines that are on their way out.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	open, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	return holdings{int(memory.HeapAlloc), runtime.NumGoroutine(), len(open)}
}

func openChats(t testing.TB) (*Chats, string) {
	dir := t.TempDir()
	chats := NewChats(openLauncher(t, dir), func(Update) {})
	t.Cleanup(chats.Close)
	return chats, dir
}

func TestRunsLeaveNoGoroutineOrDescriptor(t *testing.T) {
	chats, dir := openChats(t)
	before, after := afterRuns(t, chats, dir, 10), afterRuns(t, chats, dir, 60)
	require.Less(t, after.goroutines, before.goroutines+5)
	require.Less(t, after.descriptors, before.descriptors+5) // The store may have opened another connection.
}

func BenchmarkGrowthOver2000Runs(b *testing.B) {
	chats, dir := openChats(b)
	for b.Loop() {
		before, after := afterRuns(b, chats, dir, 100), afterRuns(b, chats, dir, 2000)
		b.ReportMetric(float64(before.heap)/1024, "KiB-before")
		b.ReportMetric(float64(after.heap)/1024, "KiB-after")
		b.ReportMetric(float64(after.goroutines-before.goroutines), "more-goroutines")
		b.ReportMetric(float64(after.descriptors-before.descriptors), "more-descriptors")
	}
}
