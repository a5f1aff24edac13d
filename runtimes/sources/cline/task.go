package cline

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A request is what a task showed of one call of the model.
type request struct {
	TokensIn, TokensOut, CacheReads, CacheWrites int64
	Cost                                         float64

	at    reading.Time
	model string
}

func requestsOf(path string) (requests []request) {
	shown, _ := reading.Array[struct { // Without it, the conversation is still whole.
		TS        reading.Time
		Say, Text string
		ModelInfo struct{ ModelID string }
	}](reading.Beside(path, screenFile))
	for _, entry := range shown {
		if entry.Say == "api_req_started" {
			r := reading.As[request]([]byte(entry.Text))
			r.at, r.model = entry.TS, entry.ModelInfo.ModelID
			requests = append(requests, r)
		}
	}
	return requests
}

// A task is one that is being read.
type task struct {
	b *transcript.Batch
	// models has the model of each reply, as far as it is known.
	models []string
	model  string
	// waiting is the latest call that was written as XML, whose result names no call.
	waiting string
	// spoken has the calls that only speak to the user.
	spoken map[string]bool
}

func (h history) readTask(source transcript.Source, b *transcript.Batch) error {
	messages, err := reading.Array[message](source.Path)
	if err != nil {
		return err
	}
	item := reading.Optional[struct{ Workspace, RootTaskID, ParentTaskID string }](
		reading.Beside(source.Path, "history_item.json"))
	b.Dir, b.Blank = item.Workspace, len(messages) == 0
	if root := cmp.Or(item.RootTaskID, item.ParentTaskID); root != "" && root != b.NativeID {
		b.NativeID, b.Subagent = root, source.Name
	}
	t := task{b: b, spoken: map[string]bool{}}
	used := reading.Optional[struct{ ModelUsage []struct{ ModelID string } }](
		reading.Beside(source.Path, "task_metadata.json")).ModelUsage
	if len(used) > 0 {
		t.model = used[0].ModelID
	}
	requests := requestsOf(source.Path)
	for i, m := range messages {
		if len(t.models) < len(requests) { // Older versions date only their requests.
			b.Time(requests[len(t.models)].at.Millis())
		}
		b.Time(m.TS.Millis())
		b.Step(source.Name, m.Role, cmp.Or(m.TS.String(), strconv.Itoa(i)))
		t.add(&m, i)
	}
	for i, r := range requests {
		if i < len(t.models) {
			t.model = t.models[i]
		}
		b.Time(r.at.Millis())
		b.BillApart(h.usageOf(r, t.model), source.Name, "request", r.at.String())
	}
	return nil
}

func (h history) usageOf(r request, model string) transcript.Usage {
	u := transcript.Usage{
		Model: cmp.Or(r.model, model), Input: r.TokensIn, Output: r.TokensOut,
		CacheRead: r.CacheReads, CacheWrite: r.CacheWrites, CostUSD: reading.Cost(r.Cost),
	}
	// Roo Code's input includes the cache, except in its older versions.
	if h.extension == rooExtension && u.Input >= u.CacheRead+u.CacheWrite {
		return reading.CacheApart(u)
	}
	return u
}

func (t *task) add(m *message, index int) {
	switch {
	case m.IsTruncationMarker:
	case m.IsSummary:
		var texts []string
		for _, part := range m.blocks() {
			texts = append(texts, part.Text)
		}
		reading.Summarised(t.b, reading.Lines(texts...))
	case m.Role == "user":
		t.addUsers(m.blocks())
	case m.Role == "assistant":
		t.model = cmp.Or(m.ModelInfo.ID, t.model)
		t.models = append(t.models, t.model)
		for i, part := range m.blocks() {
			t.addReply(&part, fmt.Sprintf("%d.%d", index, i))
		}
	}
}

func (t *task) addReply(part *block, id string) {
	switch part.Type {
	case "tool_use":
		t.call(part.ID, part.Name, part.Input)
	case "text":
		text, tool, args := cutCall(part.Text)
		if thinking, found := reading.Between(text, "thinking"); found {
			t.b.Say(transcript.Reasoning, strings.TrimSpace(thinking))
			text = strings.Replace(text, "<thinking>"+thinking+"</thinking>", "", 1)
		}
		t.b.Say(transcript.Answer, strings.TrimSpace(text))
		if tool != "" {
			t.waiting = id
			t.call(id, tool, reading.JSON(args))
		}
	default:
		part.AddReply(t.b)
	}
}

func (t *task) call(id, tool string, input []byte) {
	switch tool {
	case "attempt_completion", "ask_followup_question", "plan_mode_respond":
		said := reading.As[struct{ Result, Question, Response string }](input)
		t.b.Say(transcript.Answer, cmp.Or(said.Result, said.Question, said.Response))
		t.spoken[id] = true
	default:
		reading.Call(t.b, id, tool, input)
	}
}

var (
	workingFolder = lazyregexp.New(`(?m)^# Current (?:Working|Workspace) Directory \((.+)\) Files`)
	resultHeading = lazyregexp.New(`^\[[^\n]*\] Result:\s*`)
)

// addUsers adds a message that was sent in the user's name: results, the user's words, and the editor's state.
func (t *task) addUsers(parts []block) {
	var texts []string
	for _, part := range parts {
		switch {
		case part.Type == "tool_result":
			text, failed := part.result()
			t.result(part.ToolUseID, text, failed)
		case strings.HasPrefix(part.Text, "<environment_details>"):
			if found := workingFolder().FindStringSubmatch(part.Text); found != nil {
				t.b.Dir = cmp.Or(t.b.Dir, found[1])
			}
			model, _ := reading.Between(part.Text, "model")
			t.model = cmp.Or(model, t.model)
		default:
			texts = append(texts, part.Text)
		}
	}
	text := reading.Lines(texts...)
	if heading := resultHeading().FindString(text); heading != "" && t.waiting != "" {
		t.result(t.waiting, text[len(heading):], false)
	} else {
		t.b.Say(transcript.Prompt, ownWords(text))
	}
	t.waiting = ""
}

func (t *task) result(id, text string, failed bool) {
	if t.spoken[id] {
		t.b.Say(transcript.Prompt, ownWords(text))
		return
	}
	status := reading.As[struct{ Status, Feedback string }]([]byte(text))
	denied := status.Status == "denied" || strings.HasPrefix(text, "The user denied this operation")
	failed = failed || denied || status.Status == "error" || strings.HasPrefix(text, "The tool execution failed")
	t.b.Result(id, text, failed)
	if denied { // Any other result may be a file that happens to have the tags.
		t.b.Say(transcript.Prompt, cmp.Or(status.Feedback, ownWords(text)))
	}
}

// ownWords returns what the user typed, which is always in a tag.
func ownWords(text string) string {
	for _, tag := range []string{"task", "user_message", "feedback", "answer"} {
		if words, found := reading.Between(text, tag); found {
			return strings.TrimSpace(words)
		}
	}
	return ""
}
