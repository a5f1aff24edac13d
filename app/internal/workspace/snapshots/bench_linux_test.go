package snapshots

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	. "github.com/paddock-app/paddock/app/internal/workspace/snapshots/snapshottest"
	"github.com/paddock-app/paddock/internal/stats"
)

// BenchmarkSnapshot takes turns with git status, and changes one file each time. The
// repository is packed, with ten files of 4 KB to a folder. The first snapshot is taken twice,
// into empty stores: with no file in the kernel's cache, and then with all of them.
func BenchmarkSnapshot(b *testing.B) {
	for _, count := range []int{100, 30_000, 300_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			f := setUp(b)
			folder := NewFolder(b).Write(Files{".gitignore": "*.log\n/dist\nnode_modules/\n", "dist/app.js": ""})
			var paths []string
			for i := range count {
				path := folder.Path(fmt.Sprintf("module%d/package%d/file%d.go", i/500, i/10, i))
				require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o700))
				require.NoError(b, os.WriteFile(path, []byte(strings.Repeat(fmt.Sprintf("// line of %8d\n", i), 200)), 0o600))
				paths = append(paths, path)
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
			uncache(b, paths)
			cold := timed(func() { f.take(folder, "bench") })
			f = setUp(b)
			readBefore := readMB(b)
			first := timed(func() { f.take(folder, "bench") })
			reread := readMB(b) - readBefore
			var later, status []float64
			for b.Loop() {
				folder.Write(Files{"module0/package0/file0.go": fmt.Sprint(len(later))})
				later = append(later, timed(func() { f.take(folder, "bench") }))
				status = append(status, timed(func() { folder.Git("status") }))
			}
			b.ReportMetric(cold, "cold-first-ms")
			b.ReportMetric(first, "first-ms")
			b.ReportMetric(reread, "first-read-MB") // Far above 0, the kernel did not keep the files.
			b.ReportMetric(stats.Median(later), "later-ms")
			b.ReportMetric(stats.Median(status), "status-ms")
			b.ReportMetric(stats.Median(later)/stats.Median(status), "ratio")
			b.ReportMetric(float64(f.Size())/1e6, "disk-MB")
		})
	}
}

// uncache drops files from the kernel's cache. Left to itself, the kernel may keep all of a
// small repository and little of a large one, whose times then can't be compared.
func uncache(b *testing.B, paths []string) {
	unix.Sync() // It drops only what is on the disk.
	for _, path := range paths {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		require.NoError(b, err)
		require.NoError(b, unix.Fadvise(fd, 0, 0, unix.FADV_DONTNEED))
		require.NoError(b, unix.Close(fd))
	}
}

// readMB returns how much this process has read from the disk.
func readMB(b *testing.B) float64 {
	var usage unix.Rusage
	require.NoError(b, unix.Getrusage(unix.RUSAGE_SELF, &usage))
	return float64(usage.Inblock) * 512 / 1e6
}
