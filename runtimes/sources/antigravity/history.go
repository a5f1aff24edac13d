// Package antigravity reads the transcripts that Antigravity's editor and CLI write beside
// their own store. They have no token counts.
package antigravity

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// New returns the source "antigravity".
func New() transcript.Agent {
	return transcript.Agent{ID: "antigravity", Name: "Antigravity", MayLackTokens: true, Reader: history{}}
}

type history struct{}

func (history) Patterns(place transcript.Place) []transcript.Pattern {
	const glob = "antigravity*/brain/*/.system_generated/logs/transcript.jsonl"
	return []transcript.Pattern{{Dir: reading.Home.Folder(place, ".gemini"), Glob: glob}}
}

func (h history) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	return reading.ListFiles(h.Patterns(place), func(source *transcript.Source) {
		source.Name = reading.NameAbove(source.Path, 3)
	})
}

func (history) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	session := transcript.Session{NativeID: source.Name}
	// Only the CLI has this list of prompts. Without it, the folder is that of the first command.
	prompts := filepath.Join(reading.Above(source.Path, 5), "history.jsonl")
	_, _ = reading.EachLine(prompts, func(prompt struct{ ConversationID, Workspace string }) {
		if prompt.ConversationID == source.Name {
			session.Dir = cmp.Or(session.Dir, prompt.Workspace)
		}
	})
	return reading.ReadLog(ctx, source, cursor, reading.About{Session: session}, &log{})
}

type step struct {
	StepIndex            int
	Source, Type, Status string
	CreatedAt            reading.Time
	Content, Thinking    string
	ToolCalls            []struct {
		Name string
		Args map[string]transcript.Raw
	}
}

type log struct {
	// Waiting has the calls that lack a result. Results follow in order, and name no call.
	Waiting []string
}

// resultTimes matches the lines with which each result starts.
var resultTimes = lazyregexp.New(`^(?:(?:Created|Completed) At: .*\n)+`)

func (l *log) Add(s *step, b *transcript.Batch) {
	b.Time(s.CreatedAt.Millis())
	b.Step(b.NativeID, strconv.Itoa(s.StepIndex), s.CreatedAt.String())
	isError := s.Type == "ERROR_MESSAGE"
	switch {
	case s.Type == "USER_INPUT":
		l.Waiting = nil
		b.Say(transcript.Prompt, reading.Unwrap(s.Content, "USER_REQUEST"))
	case s.Type == "PLANNER_RESPONSE":
		b.Say(transcript.Reasoning, strings.TrimSpace(s.Thinking))
		b.Say(transcript.Answer, s.Content)
		l.addCalls(s, b)
	case (s.Source == "MODEL" || isError) && len(l.Waiting) > 0:
		output := strings.TrimSpace(resultTimes().ReplaceAllString(s.Content, ""))
		failed := isError || s.Status == "ERROR" || s.Status == "CANCELED" ||
			strings.HasPrefix(output, "The command failed")
		b.Result(l.Waiting[0], output, failed)
		l.Waiting = l.Waiting[1:]
	case isError:
		b.Say(transcript.Failure, s.Content)
	}
}

func (l *log) addCalls(s *step, b *transcript.Batch) {
	l.Waiting = nil
	for i, call := range s.ToolCalls {
		for name, value := range call.Args { // Each is a string of JSON.
			var text string
			if json.Unmarshal(value, &text) == nil && json.Valid([]byte(text)) {
				call.Args[name] = transcript.Raw(text)
			}
		}
		input := reading.JSON(call.Args)
		b.Dir = cmp.Or(b.Dir, reading.As[struct{ Cwd string }](input).Cwd)
		id := fmt.Sprintf("%d.%d", s.StepIndex, i)
		reading.Call(b, id, call.Name, input)
		l.Waiting = append(l.Waiting, id)
	}
}
