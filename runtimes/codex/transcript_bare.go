package codex

import (
	"cmp"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Until September 2025 a rollout had a header, and then what was sent to the model,
// with no times and no usage. The first versions wrote the same as one JSON document.

var folderInContext = lazyregexp.New(`<cwd>(.+?)</cwd>|Current working directory: (.+)`)

func (p *rolloutParser) bareLine(line []byte, b *transcript.Batch) error {
	item, err := transcript.Decode[payload](line)
	if err != nil {
		return err
	}
	text := join(item.Content)
	isContext := item.Role == "user" && isInjected(text)
	p.Occupied = p.Occupied || item.Type != "" && !isContext
	b.Blank = !p.Occupied
	switch {
	case isContext:
		if found := folderInContext().FindStringSubmatch(text); found != nil {
			b.Dir = cmp.Or(b.Dir, strings.TrimSpace(found[1]+found[2]))
		}
	case item.Role == "user":
		p.Images = item.sentImages()
		p.olderPrompt(text, b)
	case item.Role == "assistant":
		b.Say(transcript.Answer, text)
	default:
		item.sent(b)
	}
	return nil
}

func readDocument(source transcript.Source, b *transcript.Batch) error {
	data, err := reading.Bytes(source.Path)
	if err != nil {
		return err
	}
	document, err := transcript.Decode[struct {
		Header record           `json:"session"`
		Items  []transcript.Raw `json:"items"`
	}](data)
	if err != nil {
		return err
	}
	b.NativeID, b.Blank = cmp.Or(document.Header.ID, threadOf(source.Name)), document.Header.Timestamp != ""
	b.Time(source.Stamp.Modified / 1e6)
	b.Timestamp(document.Header.Timestamp)
	parser := rolloutParser{Scope: b.NativeID}
	for _, item := range document.Items {
		if parser.bareLine(item, b) != nil {
			b.Unreadable++
		}
	}
	return nil
}
