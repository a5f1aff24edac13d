package claude

import (
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

var (
	wrapper     = lazyregexp.New(`^<(command-\w+|local-command-\w+|bash-\w+|task-notification|user-memory-input)>`)
	wrapperTag  = lazyregexp.New(`(?s)<command-message>.*?</command-message>|</?(command|local-command|bash)-\w+>`)
	commandName = lazyregexp.New(`<command-name>/?(.*?)</command-name>`)
	commandArgs = lazyregexp.New(`(?s)<command-args>(.*)</command-args>`)

	// contextTags enclose what the editor, a hook or Claude Code puts around a prompt.
	contextTags = []string{
		"system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook",
	}
	// ownOpenings begin what Claude Code says in the user's name with no other mark.
	ownOpenings = []string{
		"[Request interrupted by user", "This session is being continued from a previous conversation",
	}
)

// say tells what a person typed from what Claude Code says in the user's name.
func say(b *transcript.Batch, text string, typed bool) {
	text, context := cutContext(transcript.StripColours(text))
	b.Say(transcript.Notice, context)
	isOwn := slices.ContainsFunc(ownOpenings, func(opening string) bool { return strings.HasPrefix(text, opening) })
	switch {
	case strings.HasPrefix(text, "<command-") && commandName().MatchString(text):
		command, startsTurn := slashCommand(text)
		if startsTurn && typed {
			b.Say(transcript.Prompt, command)
		} else {
			b.Say(transcript.Notice, command)
		}
	case wrapper().MatchString(text):
		b.Say(transcript.Notice, strings.TrimSpace(wrapperTag().ReplaceAllString(text, "")))
	case !typed || isOwn:
		b.Say(transcript.Notice, text)
	default:
		b.Say(transcript.Prompt, text)
	}
}

// cutContext takes context off both ends of a prompt. A tag in the middle is the user's.
func cutContext(text string) (words, context string) {
	var found []string
	for cut := strings.Contains(text, "</"); cut; {
		cut = false
		for _, tag := range contextTags {
			opening, closing := "<"+tag+">", "</"+tag+">"
			trimmed := strings.TrimSpace(text)
			end := strings.Index(trimmed, closing)
			start := strings.LastIndex(trimmed, "\n"+opening)
			if end >= 0 && strings.HasPrefix(trimmed, opening) {
				found = append(found, trimmed[len(opening):end])
				text, cut = strings.TrimSpace(trimmed[end+len(closing):]), true
			} else if start >= 0 && strings.HasSuffix(trimmed, closing) {
				found = append(found, trimmed[start+1+len(opening):len(trimmed)-len(closing)])
				text, cut = strings.TrimSpace(trimmed[:start]), true
			}
		}
	}
	return text, strings.TrimSpace(strings.Join(found, "\n"))
}

// slashCommand returns a command as it was typed. Skills and other commands that expand to a
// prompt have their message first. Of those that Claude Code runs itself, two pass a task on.
func slashCommand(text string) (command string, startsTurn bool) {
	name, args := commandName().FindStringSubmatch(text)[1], ""
	if found := commandArgs().FindStringSubmatch(text); found != nil {
		args = strings.TrimSpace(found[1])
	}
	hasTask := (name == "goal" || name == "plan") && !slices.Contains([]string{"", "clear", "open"}, args)
	return strings.TrimSpace("/" + name + " " + args), hasTask || strings.HasPrefix(text, "<command-message>")
}
