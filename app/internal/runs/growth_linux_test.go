package runs

import (
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

type holdings struct{ heap, goroutines, descriptors int }

// afterRuns makes runs in chats of ten, as a window that stays open does.
func afterRuns(t testing.TB, f *face, runs int) holdings {
	var id string
	for n := range runs {
		if n%10 == 0 {
			id = ""
		}
		id = f.say(id, "seq 5000")
		f.eventually(func() bool { return len(f.links()) == 0 })
		f.Forget(id)
		f.mu.Lock()
		f.updates = nil
		f.mu.Unlock()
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

func TestRunsLeaveNoGoroutineOrDescriptor(t *testing.T) {
	f := newUser(t).openFace("bash")
	before, after := afterRuns(t, f, 10), afterRuns(t, f, 60)
	require.Less(t, after.goroutines, before.goroutines+5)
	require.Less(t, after.descriptors, before.descriptors+5) // The store may have opened another connection.
}

func BenchmarkGrowthOver2000Runs(b *testing.B) {
	f := newUser(b).openFace("bash")
	for b.Loop() {
		before, after := afterRuns(b, f, 100), afterRuns(b, f, 2000)
		b.ReportMetric(float64(before.heap)/1024, "KiB-before")
		b.ReportMetric(float64(after.heap)/1024, "KiB-after")
		b.ReportMetric(float64(after.goroutines-before.goroutines), "more-goroutines")
		b.ReportMetric(float64(after.descriptors-before.descriptors), "more-descriptors")
	}
}
