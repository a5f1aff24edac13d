package opencode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

func describeSession(b *transcript.Batch, id, root, dir, title string) {
	b.NativeID, b.Dir = root, dir
	if id != root {
		b.Subagent = id
	} else if !strings.HasPrefix(title, "New session - ") {
		b.Title = title
	}
	b.Blank = true // Its tables are known, even if it has no message yet.
}

// A storedMessage is the same JSON in the database and in the older files.
type storedMessage struct {
	id    string
	doc   []byte
	parts [][]byte
}

type storedPart struct {
	Type, Text, Tool, CallID, Filename, URL string
	// Synthetic marks text that opencode adds to a prompt.
	Synthetic bool
	State     toolState
}

type toolState struct {
	Status, Output, Error string
	Input                 json.RawMessage
	Metadata              metadata
}

func (s storedMessage) addTo(b *transcript.Batch) {
	var m message
	if s.id == "" {
		return
	} else if !agentcli.Decode(s.doc, &m) {
		b.Unreadable++
		return
	}
	parts := make([]storedPart, len(s.parts))
	var prompt, files []string
	for i, doc := range s.parts {
		if !agentcli.Decode(doc, &parts[i]) {
			b.Unreadable++
		} else if part := parts[i]; m.Role == "user" && part.Type == "text" && !part.Synthetic {
			prompt = append(prompt, part.Text)
		} else if part.Type == "file" {
			prompt = append(prompt, "["+cmp.Or(part.Filename, "file")+"]")
			files = append(files, part.URL)
		}
	}
	m.step(b, strings.Join(prompt, "\n"))
	if m.Role == "user" {
		// Older versions put a line break before stdin.
		b.Say(transcript.Prompt, strings.TrimSpace(strings.Join(prompt, "\n")))
		b.Attach(files...)
		return
	}
	for _, part := range parts {
		if part.Type == "text" && m.isSummary() {
			b.Say(transcript.Notice, summarised+part.Text)
		} else {
			part.addTo(b)
		}
	}
	b.Say(transcript.Failure, cmp.Or(m.Error.Data.Message, m.Error.Name))
	if m.Tokens.Total == 0 && m.ProviderID == "openai" { // The oldest versions kept OpenAI's counts, but no total.
		m.Tokens.Total = m.Tokens.withoutReasoning()
	}
	m.bill(b)
}

const (
	madeRoom   = " summarised the conversation to make room."
	summarised = "opencode" + madeRoom + "\n\n"
)

// step needs no id: a fork gives its copies new ids, but keeps their times. It copies no subagents.
func (m message) step(b *transcript.Batch, prompt string) {
	b.Time(m.Time.Created)
	b.Step(b.Subagent, m.Role, fmt.Sprint(m.Time.Created), m.ModelID, prompt)
}

func (m message) bill(b *transcript.Batch) {
	u := m.usage()
	b.Bill(transcript.Usage{
		Model: u.Model, Input: u.InputTokens, Output: u.OutputTokens, Reasoning: u.ReasoningTokens,
		CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens, CostUSD: u.CostUSD,
	})
}

func (p storedPart) addTo(b *transcript.Batch) {
	switch state := p.State; p.Type {
	case "text":
		b.Say(transcript.Answer, p.Text)
	case "reasoning":
		b.Say(transcript.Reasoning, p.Text)
	case "tool":
		input := agentcli.As[struct{ Command, FilePath, Path, Pattern, URL, Description, Content string }](state.Input)
		if input.Pattern == "" { // A search has a path too.
			input.FilePath = cmp.Or(input.FilePath, input.Path)
		}
		file := agentcli.ShortPath(b.Dir, input.FilePath)
		summary := cmp.Or(file, input.Pattern, input.URL, input.Description)
		preview := transcript.Preview{Summary: summary, Command: input.Command, Diff: state.Metadata.Diff}
		if p.Tool == "write" && preview.Diff == "" {
			preview.Diff = agentcli.Diff(file, "", input.Content)
		}
		b.Call(p.CallID, p.Tool, state.Input, preview)
		if state.Status == "completed" || state.Status == "error" {
			b.Result(p.CallID, state.Output+state.Error, state.Status == "error" || state.Metadata.Exit != 0)
		}
	}
}
