package claude

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A start is where a new process takes up the conversation. Its zero value is a new one.
type start struct {
	// session is an id, or the path of a transcript.
	session string
	// lastLine is the id of the last line that a fork keeps, or "" for all.
	lastLine string
	// scratch is a folder to remove once the process has read it, or "".
	scratch string
}

func startOf(request runtimes.Request) (start, error) {
	if request.ForkBefore.IsZero() {
		return start{session: request.NativeID}, nil
	}
	file, err := os.Open(transcriptOf(request.Setup, request.NativeID))
	if err != nil {
		return start{}, &runtimes.Error{
			Code:    runtimes.CodeTurnFailed,
			Message: fmt.Sprintf("Claude Code no longer has the session %s, so it can't be forked.", request.NativeID),
			Fix:     "Start a new session.",
		}
	}
	defer file.Close()
	cut := forkCut{before: request.ForkBefore.Truncate(time.Millisecond), links: map[string]link{}}
	prompt, err := cut.findPrompt(file)
	if err != nil {
		return start{}, fmt.Errorf("read the session to fork: %w", err)
	}
	if prompt == "" {
		return start{session: request.NativeID}, nil
	}
	last := cut.lastKept(prompt)
	if last == "" {
		return start{}, nil
	}
	// Given the whole file, Claude Code would apply a later compaction to the lines that it kept.
	scratch, err := transcript.Scratch()
	from := start{session: filepath.Join(scratch, request.NativeID+".jsonl"), lastLine: last, scratch: scratch}
	if err == nil {
		err = copyLines(from.session, file, cut.links[last].number)
	}
	if err != nil {
		return from, fmt.Errorf("copy the session to fork: %w", err)
	}
	return from, nil
}

// copyLines writes the first lines of a file to a new one.
func copyLines(path string, source io.ReadSeeker, count int) error {
	if _, err := source.Seek(0, io.SeekStart); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	writer := bufio.NewWriter(file)
	for data, err := range lines.All(source, lines.Limit) {
		if err != nil || count == 0 {
			break // findPrompt has read these lines, so the error is in a later one.
		}
		count--
		_, _ = fmt.Fprintf(writer, "%s\n", data) // Flush tells.
	}
	return errors.Join(writer.Flush(), file.Close())
}

type forkEntry struct {
	entry
	// Compacts is the line before a compaction, which has no parent.
	Compacts string `json:"logicalParentUuid"`
}

// A forkCut looks for the first prompt that a fork leaves out.
type forkCut struct {
	before time.Time
	links  map[string]link
}

type link struct {
	parent string
	// number is the line's place in the file, from 1.
	number int
	// late is set from the time of the cut on.
	late bool
	// ofTurn is set for a model's message and a tool's result, and follows if that or a
	// prompt comes before the line.
	ofTurn, follows bool
}

// findPrompt returns that prompt's id, or "" if the fork keeps all.
func (f forkCut) findPrompt(file io.Reader) (string, error) {
	number := 0
	for data, err := range lines.All(file, lines.Limit) {
		if err != nil {
			return "", err
		}
		number++
		e, _ := transcript.Decode[forkEntry](data)
		if f.reaches(&e, number) {
			return e.UUID, nil
		}
	}
	return "", nil
}

// reaches notes a line, and reports whether it is the prompt.
func (f forkCut) reaches(e *forkEntry, number int) bool {
	if e.UUID == "" || e.Sidechain {
		return false
	}
	parent := agentcli.As[string](e.Parent)
	written, _ := time.Parse(time.RFC3339, e.Timestamp)
	added := link{parent: cmp.Or(parent, e.Compacts), number: number, late: !written.Before(f.before)}
	added.ofTurn = e.Type == "assistant" || e.Type == "user" && !e.Meta && !e.Compacted && !e.startsTurn()
	added.follows = e.Type == "assistant" || e.Type == "user" || f.links[added.parent].follows
	if _, repeated := f.links[e.UUID]; !repeated {
		f.links[e.UUID] = added
	}
	return added.late && e.startsTurn() && e.isTyped()
}

// lastKept goes back from the prompt, past what its run wrote before it, such as a hook's
// output. It returns "" if no message is left.
func (f forkCut) lastKept(prompt string) string {
	id := f.links[prompt].parent
	for range len(f.links) { // A damaged file may have a cycle.
		if line := f.links[id]; !line.late || line.ofTurn {
			break
		}
		id = f.links[id].parent
	}
	if !f.links[id].follows {
		return ""
	}
	return id
}
