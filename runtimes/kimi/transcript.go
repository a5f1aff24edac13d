package kimi

import (
	"cmp"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A storedRecord is a line of a log. Prompts, answers and usage are each there in several
// types of record, of which one is read.
type storedRecord struct {
	Type, Model, Summary, PromptID string
	Time                           reading.Time
	Input                          reading.Text
	Origin                         struct{ Kind, Trigger, SkillName, SkillArgs string }
	// Count is how many prompts an undo takes back.
	Count int
	Usage struct{ InputOther, Output, InputCacheRead, InputCacheCreation int64 }
	Error struct{ Message string }
	Event struct {
		Type, UUID, ToolCallID, Name string
		Part                         reading.Block
		Args                         transcript.Raw
		Result                       struct {
			Output  reading.Text
			IsError bool
		}
	}
}

type wireLog struct {
	Turns reading.Turns
	// Model is that of the latest request. A usage names only its alias.
	Model string
}

func (l *wireLog) Add(r *storedRecord, b *transcript.Batch) {
	step := func() { // A fork copies the records as they are.
		b.Time(r.Time.Millis())
		b.Step(b.Subagent, r.Type, r.Time.String(), r.PromptID, r.Event.UUID, r.Event.ToolCallID)
	}
	switch r.Type {
	case "metadata":
		b.Blank = true
	case "llm.request":
		l.Model = r.Model
	case "turn.prompt", "turn.steer":
		step()
		l.addPrompt(r, b)
	case "context.append_loop_event":
		step()
		r.addEvent(b)
	case "usage.record":
		step()
		b.Bill(transcript.Usage{
			Model: cmp.Or(l.Model, r.Model), Input: r.Usage.InputOther, Output: r.Usage.Output,
			CacheRead: r.Usage.InputCacheRead, CacheWrite: r.Usage.InputCacheCreation,
		})
	case "context.apply_compaction":
		step()
		reading.Summarised(b, r.Summary)
	case "turn.ended":
		step()
		b.Say(transcript.Failure, r.Error.Message)
	case "context.undo":
		l.Turns.Keep(b, max(0, len(l.Turns)-r.Count))
	}
}

func (l *wireLog) addPrompt(r *storedRecord, b *transcript.Batch) {
	switch text, origin := reading.TextOf(r.Input), r.Origin; {
	case origin.Kind == "" || origin.Kind == "user" || b.Subagent != "":
		l.Turns.Start(b, "")
		b.Say(transcript.Prompt, text)
	case origin.Trigger == "user-slash":
		l.Turns.Start(b, "")
		if origin.SkillName != "" {
			text = strings.TrimSpace("/" + origin.SkillName + " " + origin.SkillArgs)
		}
		b.Say(transcript.Prompt, text)
	case origin.Kind != "injection":
		b.Say(transcript.Notice, text)
	}
}

func (r *storedRecord) addEvent(b *transcript.Batch) {
	switch e := &r.Event; e.Type {
	case "content.part":
		e.Part.AddReply(b)
	case "tool.call":
		reading.Call(b, e.ToolCallID, e.Name, e.Args)
	case "tool.result":
		b.Result(e.ToolCallID, reading.TextOf(e.Result.Output), e.Result.IsError)
	}
}
