//go:build linux

package window

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/paddock-app/paddock/internal/stats"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/sshd"
)

// BenchmarkMachines compares a window that has one machine with one that has ten, of which one
// hangs. It times the first screen, clicks from screen to screen, and a shell's turn on a machine.
func BenchmarkMachines(b *testing.B) {
	for _, count := range []int{1, 10} {
		b.Run(fmt.Sprint("machines=", count), func(b *testing.B) { benchmarkMachines(b, count) })
	}
}

func benchmarkMachines(b *testing.B, count int) {
	w := newWindow(b, machine.Bare(b))
	var last *sshd.Server
	for i := range count {
		last = sshd.Start(b, machine.Bare(b))
		last.Host = fmt.Sprint("box", i)
		last.Offer(b, w.Machine)
		w.Run(b, "machines", "add", last.Host, "--ssh", last.Host, "--yes")
	}
	if count > 1 {
		last.Hang()
	}

	for b.Loop() {
		opened := time.Now()
		w.open().sees("New chat")
		b.ReportMetric(float64(time.Since(opened).Milliseconds()), "first-screen-ms")
		w.click("Machines").holds(fmt.Sprint(`document.body.innerText.split("Connected").length > `, max(1, count-1)))

		w.click("New chat").click("Agent:").click("Shell").choosesFolder("box0:~/project").sees("project on box0")
		var turns []float64
		for i := range 9 {
			w.write("Message", fmt.Sprintf("echo $((7000 + %d))", i)).shows(`[aria-label="Send"]:enabled`)
			sent := time.Now()
			w.script(`document.querySelector('[aria-label="Send"]').click()`).sees(fmt.Sprint(7000 + i)).idle()
			turns = append(turns, float64(time.Since(sent).Milliseconds()))
		}
		b.ReportMetric(stats.Median(turns), "turn-ms")

		w.script(stopwatch)
		var clicks []float64
		for _, place := range slices.Repeat([]string{"History", "Usage", "Machines", "New chat"}, 5) {
			w.click(place).holds("timed.clicks.length > 0").lacks(loading)
			clicks = append(clicks, slices.Max(w.timed("clicks")))
		}
		b.ReportMetric(stats.Median(clicks), "click-ms")
		b.ReportMetric(slices.Max(clicks), "longest-click-ms")
	}
}
