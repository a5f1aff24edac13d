package transcript

import (
	"bytes"
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
)

// Redact takes the secrets out of everything that is shown or kept.
func (b *Batch) Redact(r *redact.Redactor) {
	b.Title = r.String(b.Title)
	for i := range b.Messages {
		b.Messages[i].Redact(r)
	}
}

// Redact takes the secrets out of the message.
func (m *Message) Redact(r *redact.Redactor) {
	if m.Kind == ToolCall {
		m.redactCall(r)
	}
	m.Text = r.String(m.Text)
}

func (m *Message) redactCall(r *redact.Redactor) {
	input := r.JSON(m.Input)
	if !bytes.Equal(input, m.Input) {
		m.replaceValues(valuesIn(m.Input), valuesIn(input))
	}
	m.Input = input
	m.Tool = r.String(m.Tool) // Some agents give only a call's title.
	m.Preview = Preview{
		Summary: r.String(m.Preview.Summary), Command: r.String(m.Preview.Command), Diff: r.String(m.Preview.Diff),
	}
}

// replaceValues hides in a call's other fields what was hidden in its input. They repeat
// its values without their names, and a name such as "password" may be the only sign of a secret.
func (m *Message) replaceValues(before, after []string) {
	var pairs []string
	for i := range min(len(before), len(after)) {
		if before[i] != after[i] {
			pairs = append(pairs, before[i], after[i])
		}
	}
	replacer := strings.NewReplacer(pairs...)
	for _, text := range []*string{&m.Text, &m.Preview.Summary, &m.Preview.Command, &m.Preview.Diff} {
		*text = replacer.Replace(*text)
	}
}
