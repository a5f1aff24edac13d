//go:build linux

package window

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/process"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/stats"
	"github.com/paddock-app/paddock/test/internal/corpus"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// hasGreen reports whether the top of the display has a green pixel. An
// empty window has none, and each app's first real screen has.
func hasGreen(b *testing.B, frameBuffer string) bool {
	const header, rows = 4096, 50
	file, err := os.Open(frameBuffer)
	require.NoError(b, err)
	defer file.Close()
	pixels := make([]byte, 1180*4*rows)
	_, err = file.ReadAt(pixels, header)
	require.NoError(b, err)
	for pixel := range slices.Chunk(pixels, 4) {
		if green, red := int(pixel[1]), int(pixel[2]); green-red > 40 {
			return true
		}
	}
	return false
}

// usage sums the proportional memory and the processor time of a process and its descendants.
func usage(pid int32) (mib, seconds float64) {
	p := &process.Process{Pid: pid}
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, line, _ := strings.Cut(string(rollup), "Pss:")
	_, _ = fmt.Sscan(line, &mib)
	mib /= 1024
	if times, err := p.Times(); err == nil {
		seconds = times.User + times.System
	}
	children, _ := p.Children()
	for _, child := range children {
		moreMiB, moreSeconds := usage(child.Pid)
		mib, seconds = mib+moreMiB, seconds+moreSeconds
	}
	return mib, seconds
}

// BenchmarkStart takes turns between the released window, with 10,000 sessions, and a bare Wails app.
func BenchmarkStart(b *testing.B) {
	m := machine.Bare(b)
	for truth := corpus.New(m.Home); truth.Sessions < 10_000; {
		_, err := truth.Add(1, 1)
		require.NoError(b, err)
	}
	m.Run(b, "history", "sync")
	w := newWindow(b, m)
	frameBuffer := filepath.Join(w.Home, "Xvfb_screen0")
	installed := b.TempDir()
	for _, name := range []string{"paddock", "paddock-desktop", "bare-wails"} {
		require.NoError(b, machine.Install(installed, filepath.Join(filepath.Dir(program), name)))
	}

	// visit opens an app, and returns how long it took to appear.
	visit := func(app string, meanwhile func(pid int32)) float64 {
		w.until("an empty display", func() bool { return !hasGreen(b, frameBuffer) })
		cmd, started := w.Command(filepath.Join(installed, app)), time.Now()
		require.NoError(b, cmd.Start())
		for !hasGreen(b, frameBuffer) {
			require.Less(b, time.Since(started), time.Minute)
			time.Sleep(10 * time.Millisecond)
		}
		took := time.Since(started)
		meanwhile(int32(cmd.Process.Pid))
		require.NoError(b, cmd.Process.Signal(syscall.SIGTERM))
		_ = cmd.Wait()
		return float64(took.Milliseconds())
	}

	memory := map[string]float64{}
	apps, paints := []string{"paddock-desktop", "bare-wails"}, map[string][]float64{}
	for _, app := range apps {
		visit(app, func(pid int32) {
			const rest = 20 * time.Second
			time.Sleep(rest)
			_, before := usage(pid)
			time.Sleep(rest)
			mib, after := usage(pid)
			memory[app+"-MiB"], memory[app+"-idle-%"] = mib, 100*(after-before)/rest.Seconds()
		})
	}
	for b.Loop() {
		for _, app := range apps {
			paints[app] = append(paints[app], visit(app, func(int32) {}))
		}
	}
	for _, app := range apps {
		b.ReportMetric(stats.Median(paints[app]), app+"-ms")
	}
	for unit, value := range memory {
		b.ReportMetric(value, unit)
	}
}
