package runtimes

import (
	"context"
	"slices"

	"github.com/paddock-app/paddock/sandbox"
)

// A preparedInput is what the caller gave, on its way to the agent.
type preparedInput struct {
	given Input
	// shown is what is recorded: the given input, after the prompt transform.
	shown Input
	// mentioned is the text that follows shown's.
	mentioned          string
	command, arguments string
	notices            []Notice
}

// sent returns the input as the agent gets it.
func (p preparedInput) sent() Input {
	input := p.shown
	input.Text += p.mentioned
	return input
}

// prepare finds a checked input's command or else transforms it, and reads its mentions.
func (s *Session) prepare(ctx context.Context, codes map[string]sandbox.Code, input Input) (preparedInput, error) {
	p := preparedInput{given: input, shown: input}
	var err error
	p.command, p.arguments, err = s.commandOf(ctx, input)
	if err != nil {
		return p, err
	}
	if p.command == "" { // Rewritten, a command would no longer be one.
		logs, err := s.transformPrompt(ctx, codes, &p.shown)
		if logs != "" {
			p.notices = append(p.notices, Notice{Code: NoticeLog, Message: logs})
		}
		if err != nil {
			return p, err
		}
	}
	if input.Expand && s.can.FileMentions && !s.can.ReadsMentions {
		added := s.readMentions(input.Text, MaxPromptBytes-len(p.shown.Text))
		p.mentioned = added.text
		p.shown.Images = slices.Concat(input.Images, added.images)
		p.notices = append(p.notices, added.warnings...)
	}
	return p, nil
}
