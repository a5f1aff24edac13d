package codex

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

const (
	refusedBySandbox = "Codex's sandbox refused it."
	refusedByRules   = "Codex's rules or the permission mode refused it."
)

// A sandbox is what confines a run's commands.
type sandbox struct{ confined, offline bool }

var (
	blockedWrite = lazyregexp.New(`(?i)read-only file system|operation not permitted`)
	blockedHost  = lazyregexp.New(`(?i)could not resolve host|failure in name resolution|` +
		`EAI_AGAIN|network is unreachable`)
)

// refused reports whether the output of a command that failed shows the sandbox at work.
func (s sandbox) refused(output string) bool {
	return s.confined && (blockedWrite().MatchString(output) || s.offline && blockedHost().MatchString(output))
}

// A rolloutTail reads what a run adds to a thread's rollout.
type rolloutTail struct {
	path   string
	offset int64
	// meta is the file's first record, once that is written.
	meta   *payload
	finder refusalFinder
}

// tailFromEnd skips what the file holds already.
func tailFromEnd(path string) *rolloutTail {
	tail := &rolloutTail{path: path}
	if info, err := os.Stat(path); err == nil {
		tail.offset = info.Size()
	}
	return tail
}

var bearsOnRefusals = lazyregexp.New(`_call(_output)?"|"(CommandExecution|FileChange|task_complete|turn_aborted)"`)

// refusals returns those that were written since the last call, and not before began.
func (t *rolloutTail) refusals(began time.Time) []refusal {
	file, err := os.Open(t.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if t.meta == nil {
		t.meta = firstRecord(file)
	}
	if t.meta == nil || t.meta.HistoryMode != "paginated" { // The older format has no items to match.
		return nil
	}
	if _, err := file.Seek(t.offset, io.SeekStart); err != nil {
		return nil
	}
	var found []refusal
	reader := bufio.NewScanner(file)
	reader.Buffer(nil, lines.Limit)
	reader.Split(wholeLines)
	for reader.Scan() {
		line := reader.Bytes()
		t.offset += int64(len(line))
		if !bearsOnRefusals().Match(line[:min(len(line), 400)]) {
			continue
		}
		r, err := transcript.Decode[record](line)
		written, _ := time.Parse(time.RFC3339, r.Timestamp)
		// A subagent's file starts with a copy of its parent's.
		if err != nil || r.Ordinal < t.meta.OwnFrom || written.Before(began) {
			continue
		}
		if refusal, ok := t.finder.read(&r.Payload); ok {
			found = append(found, refusal)
		}
	}
	return found
}

func firstRecord(file io.Reader) *payload {
	line, _ := bufio.NewReader(file).ReadBytes('\n')
	r, err := transcript.Decode[record](line)
	if err != nil {
		return nil
	}
	return &r.Payload
}

// wholeLines keeps each line's end, and leaves a line that is still being written.
func wholeLines(data []byte, _ bool) (advance int, line []byte, _ error) {
	end := bytes.IndexByte(data, '\n') + 1
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// reportRefusals emits each new refusal as a call that was denied.
func (s *items) reportRefusals(tail *rolloutTail, parent string) {
	if tail == nil {
		return
	}
	for _, r := range tail.refusals(s.began) {
		reason := refusedBySandbox
		if rejected().MatchString(r.output) {
			reason = refusedByRules
		}
		s.turn.EmitUnder(parent, r.call)
		s.turn.Emit(runtimes.PermissionDenied{ID: r.call.ID, ToolName: r.call.Name, Reason: reason})
		s.turn.Emit(runtimes.ToolFinished{ID: r.call.ID, Output: r.output, Error: true})
	}
}
