//go:build linux

package window

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/stats"
	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

// stopwatch times each frame while text streams, and each key and click until the frame that shows it.
const stopwatch = `window.timed = { frames: [], keys: [], clicks: [] };
	const untilDrawn = (list) => (event) =>
		requestAnimationFrame(() => setTimeout(() => list.push(performance.now() - event.timeStamp)));
	document.addEventListener("keydown", untilDrawn(timed.keys), true);
	document.addEventListener("click", untilDrawn(timed.clicks), true);
	let streaming = false;
	let ended = false;
	const stop = runtime.EventsOn("chats", (updates) => {
		streaming ||= updates.some(({ event }) => event?.type === "text_delta");
		if (updates.some(({ event }) => event?.type === "done")) setTimeout(() => (ended = true), 200);
	});
	requestAnimationFrame(function next(now) {
		if (streaming) timed.frames.push(now);
		if (ended) stop(); else requestAnimationFrame(next);
	})`

func (w *window) timed(list string) (milliseconds []float64) {
	require.NoError(w, w.page.Script(&milliseconds, "return timed[arguments[0]].splice(0)", list))
	require.NotEmpty(w, milliseconds, list)
	return milliseconds
}

// BenchmarkStreaming times frames and keystrokes while a model sends 2,000 pieces of Markdown a
// second, in a chat of one turn and in one of 200. Then it times switching to that chat.
func BenchmarkStreaming(b *testing.B) {
	for _, turns := range []int{1, 200} {
		b.Run(fmt.Sprint("turns=", turns), func(b *testing.B) { benchmarkStreaming(b, turns) })
	}
}

func benchmarkStreaming(b *testing.B, turns int) {
	paragraph := strings.Repeat("Some `code` and **bold** words in a long answer. ", 11) + "\n\n"
	words := modelserver.Words(paragraph)
	pieces := append(slices.Repeat(words, 20_000/len(words)), "The end.")
	code := "```go\n" + strings.Repeat("total += price(item) // Sum it.\n", 10) + "```\n"
	w := newWindow(b, machine.Bare(b, map[string][]modelserver.Reply{
		"Explain": {{Text: []string{strings.Repeat(paragraph, 3), code}}},
		"Go on":   {{Text: pieces, Delay: 500 * time.Microsecond}},
	}))
	config := `{"base_url":"` + w.Model.URL + `/v1"}`
	w.Run(b, "agents", "add", "Model", "--template", "ollama", "--model", "scripted", "--config", config)
	w.open().click("New chat").click("Agent:").click("Model").say("Explain").sees("Sum it.").idle()
	session := machine.Decode[[]struct{ ID string }](b, w.Run(b, "history", "list", "--json"))[0].ID
	for range turns - 1 {
		w.Run(b, "run", "Model", "--resume", session, "Explain")
	}

	for b.Loop() {
		w.reload().sees("Sum it.").script(stopwatch).say("Go on").sees("Working").timed("keys")
		const typing = "the next message is typed while the answer streams in"
		w.xdotool("windowfocus", w.find("Paddock"), "type", "--delay", "400", typing)
		w.sees("The end.").idle() // Asking the page any sooner would slow it.

		frames := w.timed("frames")
		var gaps []float64
		for i := range frames[1:] {
			gaps = append(gaps, frames[i+1]-frames[i])
		}
		slices.Sort(gaps)
		b.ReportMetric(float64(len(pieces))/(frames[len(gaps)]-frames[0])*1000, "deltas/s")
		b.ReportMetric(stats.Median(gaps), "frame-ms")
		b.ReportMetric(gaps[len(gaps)*95/100], "p95-frame-ms")
		b.ReportMetric(slices.Max(gaps), "longest-frame-ms")

		keys := w.timed("keys")
		b.ReportMetric(stats.Median(keys), "key-ms")
		b.ReportMetric(slices.Max(keys), "longest-key-ms")

		var switches []float64
		for range 5 {
			w.click("New chat").lacks("[role=log]").timed("clicks")
			w.click("Explain").sees("The end.").holds("timed.clicks.length > 0")
			switches = append(switches, slices.Max(w.timed("clicks")))
		}
		b.ReportMetric(stats.Median(switches), "switch-ms")
	}
}
