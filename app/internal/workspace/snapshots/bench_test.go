package snapshots

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/app/internal/workspace/snapshots/snapshottest"
)

// BenchmarkSnapshot takes turns with git status, and changes one file each time. The
// repository is packed, with ten files of 4 KB to a folder.
func BenchmarkSnapshot(b *testing.B) {
	for _, count := range []int{100, 30_000, 300_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			f := setUp(b)
			folder := NewFolder(b).Write(Files{".gitignore": "*.log\n/dist\nnode_modules/\n", "dist/app.js": ""})
			for i := range count {
				path := folder.Path(fmt.Sprintf("module%d/package%d/file%d.go", i/500, i/10, i))
				require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o700))
				require.NoError(b, os.WriteFile(path, []byte(strings.Repeat(fmt.Sprintf("// line of %8d\n", i), 200)), 0o600))
			}
			folder.Git("init", "-q")
			folder.Git("-c", "core.bigFileThreshold=1", "add", "-A") // That writes one pack.
			folder.Commit()
			time.Sleep(time.Second) // Until then, git reads the newest files each time.
			folder.Git("status")

			timed := func(work func()) float64 {
				started := time.Now()
				work()
				return float64(time.Since(started).Microseconds()) / 1000
			}
			first := timed(func() { f.take(folder, "bench") })
			var later, status []float64
			for b.Loop() {
				folder.Write(Files{"module0/package0/file0.go": fmt.Sprint(len(later))})
				later = append(later, timed(func() { f.take(folder, "bench") }))
				status = append(status, timed(func() { folder.Git("status") }))
			}
			median := func(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
			b.ReportMetric(first, "first-ms")
			b.ReportMetric(median(later), "later-ms")
			b.ReportMetric(median(status), "status-ms")
			b.ReportMetric(median(later)/median(status), "ratio")
			b.ReportMetric(float64(f.Size())/1e6, "disk-MB")
		})
	}
}
