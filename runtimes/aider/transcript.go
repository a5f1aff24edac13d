package aider

import (
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/transcript"
)

const promptMark = "#### "

// A chatParser gathers lines of one kind into a message.
type chatParser struct {
	*transcript.Batch
	kind   transcript.Kind
	lines  []string
	model  string
	fenced bool // Within a block of code, the marks are text.
}

// addTo gives every message the chat's start as its time, since it has no other.
func (c chat) addTo(b *transcript.Batch) {
	b.Time(c.began.UnixMilli())
	p := chatParser{Batch: b}
	for n, line := range strings.Split(c.text, "\n") {
		// aider ends its own lines in two spaces.
		marked := !p.fenced || strings.HasSuffix(line, "  ")
		prompt, isPrompt := strings.CutPrefix(line, promptMark)
		notice, isNotice := strings.CutPrefix(line, "> ")
		switch {
		case marked && (isPrompt || line == "####"):
			p.add(transcript.Prompt, strings.TrimRight(strings.TrimPrefix(prompt, "####"), " "))
		case marked && isNotice:
			p.notice(strings.TrimRight(notice, " "), c.id+strconv.Itoa(n))
		case strings.TrimSpace(line) == "" && p.kind != transcript.Answer:
		default:
			p.add(transcript.Answer, line)
			p.fenced = p.fenced != strings.HasPrefix(line, "```")
		}
	}
	p.flush()
}

func (p *chatParser) notice(line, id string) {
	if found := modelLine.FindStringSubmatch(line); found != nil {
		p.model = found[1]
	}
	isUsage := tokensLine.MatchString(line)
	if isUsage {
		p.flush()
		u := usageIn(line, p.model)
		p.Step(id)
		p.Bill(transcript.Usage{Model: u.Model, Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens})
	}
	if cost := costLine.FindStringSubmatch(line); cost != nil && len(p.Usage) > 0 {
		amount, _ := strconv.ParseFloat(cost[1], 64)
		p.Usage[len(p.Usage)-1].CostUSD = &amount
	} else if !isUsage {
		p.add(transcript.Notice, line)
	}
}

func (p *chatParser) add(kind transcript.Kind, line string) {
	if kind != p.kind {
		p.flush()
	}
	p.kind, p.lines = kind, append(p.lines, line)
}

func (p *chatParser) flush() {
	p.Say(p.kind, strings.TrimSpace(strings.Join(p.lines, "\n")))
	p.lines, p.fenced = nil, false
}
