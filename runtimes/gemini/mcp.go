package gemini

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
)

// mcpHint is all that Gemini CLI 0.72 says of an MCP server that fails. It prints it once, on stderr.
const mcpHint = "MCP issues detected."

// An mcpWatch reads a process's stderr, and passes the hint on to the run.
type mcpWatch struct {
	// tail is the end of what was written, in which the hint may have begun.
	tail   string
	hinted atomic.Bool
}

func (w *mcpWatch) Write(p []byte) (int, error) {
	text := w.tail + string(p)
	if strings.Contains(text, mcpHint) {
		w.hinted.Store(true)
	}
	w.tail = text[max(0, len(text)-len(mcpHint)+1):]
	return len(p), nil
}

// watch warns at the end of a run, since the servers start only during its prompt.
func (w *mcpWatch) watch(_ context.Context, session acpclient.Session) (func(error) error, error) {
	return func(failure error) error {
		if w.hinted.Swap(false) {
			const message = "Gemini CLI had a problem with an MCP server, and may have worked without its tools. " +
				"To check the servers in its settings: gemini mcp list"
			session.Turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: message})
		}
		return failure
	}, nil
}
