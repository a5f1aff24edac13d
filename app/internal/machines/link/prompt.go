package link

import (
	"context"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// A Prompter asks the user one of ssh's questions. An error ends the connection. The
// context ends when the answer is no longer wanted.
type Prompter func(context.Context, Question) (string, error)

// A Question is in ssh's own words, or a server's. Show it as plain text.
type Question struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
}

// A Kind says how to ask a question.
type Kind string

// The kinds. HostKey and Confirm take "yes" or "no". A Notice, such as to touch a security
// key, takes no answer: show it until its context ends. The others' answers must be hidden.
const (
	HostKey    Kind = "hostKey"
	Confirm    Kind = "confirm"
	Notice     Kind = "notice"
	Passphrase Kind = "passphrase"
	Password   Kind = "password"
	// Secret is anything else, such as a PIN or a one-time code.
	Secret Kind = "secret"
)

var (
	passwordPrompt = lazyregexp.New(`^(\S+@\S+'s password|(\(\S+\) )?Password( for \S+)?): ?$`)
	yesOrNo        = lazyregexp.New(`\(yes/no.*\)[?:] ?$|^Please type 'yes'`)
)

// kindOf sorts a prompt. The hint is ssh's SSH_ASKPASS_PROMPT, which some versions set to
// "confirm" for every question.
func kindOf(text, hint string) Kind {
	switch {
	case hint == "none":
		return Notice
	case strings.HasPrefix(text, "The authenticity of host "):
		return HostKey
	case strings.HasPrefix(text, "Enter passphrase for "):
		return Passphrase
	case passwordPrompt().MatchString(text):
		return Password
	case yesOrNo().MatchString(text) || hint == "confirm" && strings.Contains(text, "?"):
		return Confirm
	default:
		return Secret
	}
}
