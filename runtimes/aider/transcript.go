package aider

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

const promptMark = "#### "

// A chatParser gathers lines of one kind into a message.
type chatParser struct {
	*transcript.Batch
	kind   transcript.Kind
	lines  []string
	model  string
	fenced bool // Within a block of code, the marks are text.
	// echo is the question of a command such as /ask, which aider writes once more.
	echo string
}

// addTo gives every message the chat's start as its time, since it has no other.
func (c chat) addTo(b *transcript.Batch) {
	b.Time(c.began.UnixMilli())
	p := chatParser{Batch: b, kind: transcript.Notice}
	// aider ends its own lines in two spaces, unless an editor has trimmed them.
	_, firstPrompt, _ := strings.Cut(c.text, promptMark)
	firstPrompt, _, _ = strings.Cut(firstPrompt, "\n")
	trimmed := !strings.HasSuffix(firstPrompt, "  ")
	for n, line := range strings.Split(c.text, "\n") {
		own := strings.HasSuffix(line, "  ")
		prompt, isPrompt := strings.CutPrefix(line+" ", promptMark)
		notice, isNotice := strings.CutPrefix(line, "> ")
		switch {
		case isPrompt && (own || trimmed && !p.fenced):
			p.add(transcript.Prompt, strings.TrimRight(prompt, " "))
		case isNotice && (own || !p.fenced):
			p.notice(strings.TrimRight(notice, " "), c.id+strconv.Itoa(n))
		case strings.TrimSpace(line) == "" && p.kind == transcript.Prompt:
			p.flush()
		case strings.TrimSpace(line) == "" && p.kind == transcript.Notice:
		default:
			p.add(transcript.Answer, line)
			p.fenced = p.fenced != strings.HasPrefix(line, "```")
		}
	}
	p.flush()
	asked := slices.ContainsFunc(b.Messages, func(m transcript.Message) bool { return m.Kind == transcript.Prompt })
	if !asked && len(b.Usage) == 0 {
		b.Messages, b.Blank = nil, true
	}
}

func (p *chatParser) notice(line, id string) {
	if found := modelLine().FindStringSubmatch(line); found != nil {
		p.model = found[1]
	}
	if file, ok := strings.CutPrefix(line, "Applied edit to "); ok {
		p.flush()
		input, _ := json.Marshal(map[string]string{"file_path": file})
		p.Call(id, "Edit", input, transcript.Preview{Summary: file})
		p.Result(id, line, false)
		return
	}
	isUsage := tokensLine().MatchString(line)
	if isUsage {
		p.flush()
		u := usageIn(line, p.model)
		p.Step(id)
		p.Bill(transcript.Usage{
			Model: u.Model, Input: u.InputTokens, Output: u.OutputTokens,
			CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens,
		})
	}
	cost := costLine().FindStringSubmatch(line)
	if cost != nil && len(p.Usage) > 0 && (isUsage || strings.HasPrefix(line, "Cost: ")) {
		amount, _ := strconv.ParseFloat(cost[1], 64)
		p.Usage[len(p.Usage)-1].CostUSD = &amount
	} else if !isUsage {
		p.add(transcript.Notice, transcript.StripColours(line))
	}
}

func (p *chatParser) add(kind transcript.Kind, line string) {
	if kind != p.kind {
		p.flush()
	}
	p.kind, p.lines = kind, append(p.lines, line)
}

func (p *chatParser) flush() {
	text := strings.TrimSpace(strings.Join(p.lines, "\n"))
	p.lines, p.fenced = nil, false
	if p.kind == transcript.Prompt && text != "" {
		p.typed(text)
	} else {
		p.Say(p.kind, text)
	}
}

// asksModel matches the commands that send their argument to a model.
var asksModel = lazyregexp.New(`(?s)^/(?:ask|code|architect|context|help)\s+(\S.*)`)

// typed adds what the user entered. Most commands are for aider alone, and so are no prompts.
func (p *chatParser) typed(text string) {
	echo := p.echo
	p.echo = ""
	found := asksModel().FindStringSubmatch(text)
	switch {
	case text == echo, text == "<blank>":
	case found != nil:
		p.echo = found[1]
		p.Say(transcript.Prompt, text)
	case strings.HasPrefix(text, "/"), strings.HasPrefix(text, "!"):
		p.Say(transcript.Notice, text)
	default:
		p.Say(transcript.Prompt, text)
	}
}
