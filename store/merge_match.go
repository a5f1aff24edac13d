package store

import (
	"hash/maphash"
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// This file decides when a message that was read is one that is stored, and which
// of the two versions to keep.

// A clue is one way to look a message up. The surest come first.
type clue int

const (
	sameStepAndText clue = iota
	sameTimeAndText
	sameCall
	sameStep
	sameTime
	clueCount
)

// uniqueCallID is the length from which a call's id is random. Some models count "call_0" up in each turn.
const uniqueCallID = 16

var clueSeed = maphash.MakeSeed()

// cluesOf has a hash for each clue, or 0 where the message lacks it.
func cluesOf(m *transcript.Message) (clues [clueCount]uint64) {
	type facts struct {
		clue   clue
		number int64
		kind   transcript.Kind
		call   string
		text   uint64
	}
	set := func(f facts) { clues[f.clue] = maphash.Comparable(clueSeed, f) | 1 }
	text := maphash.String(clueSeed, m.Text)
	if !m.Outdated {
		set(facts{clue: sameStepAndText, number: int64(m.Key), kind: m.Kind, call: m.CallID, text: text})
		set(facts{clue: sameStep, number: int64(m.Key), kind: m.Kind, call: m.CallID})
	}
	set(facts{clue: sameTimeAndText, number: m.At, kind: m.Kind, text: text})
	if len(m.CallID) >= uniqueCallID {
		set(facts{clue: sameCall, kind: m.Kind, call: m.CallID})
	}
	if m.CallID != "" {
		set(facts{clue: sameTime, number: m.At, kind: m.Kind, call: m.CallID})
	} else {
		set(facts{clue: sameTime, number: m.At})
	}
	return clues
}

// isSame confirms a clue that leaves the text out. Only a source's last message can
// have been cut short and have changed its step too.
func isSame(by clue, stored, read *transcript.Message, storedIsLast bool) bool {
	switch {
	case read.CallID != "":
		return true
	case stored.Outdated != read.Outdated:
		a := bareText(stored.Text)
		b := bareText(read.Text)
		return strings.Contains(a, b) || strings.Contains(b, a) || sameStart(a, b)
	case stored.Kind != read.Kind:
		return false
	case by == sameStep || storedIsLast || stored.Outdated:
		return sameStart(stored.Text, read.Text)
	default:
		_, redacted := firstDifference(stored.Text, read.Text)
		return redacted
	}
}

// bareText leaves out what two releases' parsers may treat differently.
func bareText(text string) string {
	return strings.Join(strings.Fields(transcript.StripColours(text)), " ")
}

// sameStart reports whether one text starts with the other, as far as a secret that only one hides.
func sameStart(a, b string) bool {
	at, redacted := firstDifference(a, b)
	return redacted || at == min(len(a), len(b))
}

// firstDifference also reports whether one of the texts hides a secret there.
func firstDifference(a, b string) (at int, redacted bool) {
	for at < len(a) && at < len(b) && a[at] == b[at] {
		at++
	}
	if at == min(len(a), len(b)) {
		return at, false
	}
	return at, strings.HasPrefix(a[at:], redact.Mark) || strings.HasPrefix(b[at:], redact.Mark)
}

// longestPlaceholder bounds the note that an agent leaves in place of a tool's output.
const longestPlaceholder = 2 << 10

// better returns the version of a message to keep. The stored text gives way only to
// more of the same, or to a newer parser's reading of it.
func better(stored, read transcript.Message) transcript.Message {
	kept := read
	if read.Outdated && !stored.Outdated {
		kept = stored
	} else if !isImproved(&stored, &read) {
		kept = stored
		kept.Text = completed(stored.Text, read.Text)
		kept.Key, kept.Outdated = read.Key, read.Outdated
	}
	kept.Undone = stored.Undone || read.Undone
	return kept
}

func isImproved(stored, read *transcript.Message) bool {
	at, redacted := firstDifference(stored.Text, read.Text)
	switch {
	case stored.Text == read.Text:
		// A call's input and diff may come later. What was hidden in them stays hidden.
		return stored.Outdated && !hidesMore(stored, read) || read.Size() > stored.Size() && !hidesMore(stored, read)
	case at == len(stored.Text):
		return true
	case at == len(read.Text):
		return stored.Outdated && !read.Outdated && read.Kind == transcript.Prompt
	case redacted:
		return strings.HasPrefix(read.Text[at:], redact.Mark) &&
			strings.Contains(read.Text[at:], endAfterSecret(stored.Text[at:]))
	case stored.Outdated && !read.Outdated && read.Kind != transcript.ToolResult:
		return true
	default:
		return len(read.Text) > max(len(stored.Text), longestPlaceholder)
	}
}

// endAfterSecret returns the end of a text that starts with a secret, or "" if it may be all secret.
func endAfterSecret(text string) string {
	i := strings.IndexAny(text, " \n")
	if i < 0 {
		return ""
	}
	return text[max(i, len(text)-endLength):]
}

// endLength is how much of a text's end shows that another text goes as far.
const endLength = 32

func hidesMore(a, b *transcript.Message) bool {
	marks := func(m *transcript.Message) int {
		return strings.Count(string(m.Input), redact.Mark) + strings.Count(m.Preview.Diff, redact.Mark)
	}
	return marks(a) > marks(b)
}

// completed adds to the stored text what the other has after its end, where the two
// differ in which secrets they hide.
func completed(stored, read string) string {
	at, redacted := firstDifference(stored, read)
	if !redacted {
		return stored
	}
	end := stored[max(at, len(stored)-endLength):]
	if i := strings.LastIndex(stored, redact.Mark); i >= 0 && i+len(redact.Mark) > len(stored)-len(end) {
		end = stored[i+len(redact.Mark):]
	}
	_, rest, found := strings.Cut(read[at:], end)
	if !found || strings.HasSuffix(read, end) || strings.Count(read[at:], end) > 1 {
		return stored
	}
	return stored + rest
}

// hidesSecret reports whether the stored text hides something that the other shows.
func hidesSecret(stored, read string) bool {
	at, redacted := firstDifference(stored, read)
	return redacted && strings.HasPrefix(stored[at:], redact.Mark)
}
