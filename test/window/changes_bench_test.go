//go:build linux

package window

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/stats"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// timeOpening clicks Review, and times it until the frame that has the first lines.
const timeOpening = `window.opened = 0;
	const start = performance.now();
	[...document.querySelectorAll("button")].find((button) => button.innerText === "Review").click();
	requestAnimationFrame(function check() {
		if (document.querySelector(".diff-line")) opened = performance.now() - start;
		else requestAnimationFrame(check);
	})`

// timeScrolling moves by some pixels in each of 300 frames, from the middle on.
const timeScrolling = `window.gaps = null;
	const list = document.querySelector("[aria-label=Diffs]");
	const [pixels, measured] = [arguments[0], []];
	list.scrollTop = list.scrollHeight / 2;
	let last;
	setTimeout(() => requestAnimationFrame(function next(now) {
		if (last) measured.push(now - last);
		last = now;
		list.scrollTop += pixels;
		if (measured.length < 300) requestAnimationFrame(next);
		else gaps = measured;
	}), 1000)`

// BenchmarkChanges times the Changes panel on 50,000 changed lines, in 500 files and in one.
func BenchmarkChanges(b *testing.B) {
	for _, files := range []int{500, 1} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) { benchmarkChanges(b, files) })
	}
}

func benchmarkChanges(b *testing.B, files int) {
	w := newWindow(b, machine.New(b))
	for file := range files {
		var before, after strings.Builder
		for line := range 25_000 / files {
			fmt.Fprintf(&before, "var a%d = price(%d) // Net.\n", line, file)
			fmt.Fprintf(&after, "var a%d = gross(%d) // Net.\n", line, file)
			if line%5 == 4 {
				fmt.Fprintf(&before, "// Part %d.\n", line)
				fmt.Fprintf(&after, "// Part %d.\n", line)
			}
		}
		name := fmt.Sprintf("part%d/file%d.go", file/20, file)
		w.Files(b, map[string]string{"project/" + name: before.String(), "changed/" + name: after.String()})
	}
	w.Run(b, "trust", "add", ".")
	w.open().click("New chat").drafts("").say("[[sh cp -r ../changed/. .]]").click("Allow once")
	w.sees("+25,000").idle()

	for b.Loop() {
		var opened float64
		w.reload().sees("+25,000").script(timeOpening).holds("opened")
		require.NoError(b, w.page.Script(&opened, "return opened"))
		b.ReportMetric(opened, "open-ms")

		var gaps []float64
		w.click("Use the whole width").script(timeScrolling, 60).holds("gaps")
		require.NoError(b, w.page.Script(&gaps, "return gaps"))
		slices.Sort(gaps)
		b.ReportMetric(stats.Median(gaps), "frame-ms")
		b.ReportMetric(gaps[len(gaps)*95/100], "p95-frame-ms")
		b.ReportMetric(slices.Max(gaps), "longest-frame-ms")

		var drawn float64
		require.NoError(b, w.page.Script(&drawn, `return document.querySelectorAll(".diff-line").length`))
		b.ReportMetric(drawn, "lines-drawn")
		w.screenshot(fmt.Sprint("changes-of-", files)).click("Close Changes")
	}
}
