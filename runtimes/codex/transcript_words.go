package codex

import (
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

var (
	injected = lazyregexp.New(`^\s*(<(environment_context|user_instructions|turn_aborted|user_shell_command|` +
		`subagent_notification|skill)>|# AGENTS\.md instructions for )`)
	// requestHeading ends what the editor or the desktop app puts before a prompt.
	requestHeading = lazyregexp.New(`(?m)^## My request(?: for Codex)?:`)
)

// isInjected reports whether Codex wrote a message in the user's name.
func isInjected(text string) bool { return injected().MatchString(text) }

// prompt tells what a person typed from what was sent with it.
func (p *rolloutParser) prompt(text string, b *transcript.Batch) {
	images := p.Images
	p.Images = nil
	text = transcript.StripColours(text)
	if isInjected(text) || p.Reviewing { // In a review, it is Codex's instructions to the reviewer.
		b.Say(transcript.Notice, text)
		return
	}
	if strings.HasPrefix(strings.TrimSpace(text), "#") {
		if headings := requestHeading().FindAllStringIndex(text, -1); headings != nil {
			last := headings[len(headings)-1] // A selection may quote one.
			b.Say(transcript.Notice, strings.TrimSpace(text[:last[0]]))
			text = strings.TrimSpace(text[last[1]:])
		}
	}
	b.SayWithImages(text, images)
}
