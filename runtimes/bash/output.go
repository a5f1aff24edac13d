package bash

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/runtimes"
)

// streamOutput emits stdout as it comes, up to half of the limit. What follows is
// held until the end, when it is known whether all of it fits.
func streamOutput(stdout io.Reader, emit func(runtimes.Body)) {
	out := &deltaWriter{emit: emit, live: capture.Limit / 2, rest: capture.New(capture.Limit / 2)}
	// The decoder writes whole characters only, and replaces what is not UTF-8.
	decoder := transform.NewWriter(out, unicode.UTF8.NewDecoder())
	_, _ = io.Copy(decoder, stdout)
	_ = decoder.Close()
	emit(runtimes.TextDelta{Text: out.rest.String(), PartID: "stdout"})
	if out.rest.Truncated() {
		emit(truncated("stdout"))
	}
}

type deltaWriter struct {
	emit func(runtimes.Body)
	live int // Bytes left to stream.
	rest *capture.Buffer
}

func (w *deltaWriter) Write(p []byte) (int, error) {
	if w.live <= 0 {
		return w.rest.Write(p)
	}
	w.live -= len(p)
	w.emit(runtimes.TextDelta{Text: string(p), PartID: "stdout"})
	return len(p), nil
}

func truncated(stream string) runtimes.Notice {
	return runtimes.Notice{
		Code: runtimes.NoticeOutputTruncated,
		Message: fmt.Sprintf("The command's %s passed the limit of %d MiB, so only its start and end are kept.",
			stream, capture.Limit>>20),
	}
}
