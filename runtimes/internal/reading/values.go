package reading

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// As decodes JSON of which anything missing may stay empty.
func As[T any](data []byte) T {
	value, _ := transcript.DecodeAnyCase[T](data)
	return value
}

// DecodeArray is [transcript.DecodeAnyCase] for an array.
func DecodeArray[T any](data []byte) ([]T, error) {
	if transcript.Raw(data).Kind() != '[' {
		return nil, errors.New("not a JSON array")
	}
	wrapped, err := transcript.DecodeAnyCase[struct{ Items []T }](slices.Concat([]byte(`{"items":`), data, []byte(`}`)))
	return wrapped.Items, err
}

// A Time is Unix milliseconds. In JSON it is those, seconds, RFC 3339 or SQLite's text.
type Time int64

// UnmarshalJSON never fails.
func (t *Time) UnmarshalJSON(data []byte) error {
	*t = ParseTime(strings.Trim(string(data), `"`))
	return nil
}

// timeLayouts are ISO 8601 as programs write it. Only SQLite's has no zone, and is in UTC.
var timeLayouts = []string{
	time.RFC3339, time.DateTime, time.DateTime + "Z07:00", "2006-01-02T15:04:05Z0700", time.DateTime + "Z0700",
}

// ParseTime returns 0 for what is no time.
func ParseTime(text string) Time {
	const year5000 = 1e11 // In seconds. As milliseconds it is 1973.
	if number, err := strconv.ParseFloat(text, 64); err == nil && 0 < number && number < 1e3*year5000 {
		if number < year5000 {
			number *= 1e3
		}
		return Time(number)
	}
	for _, layout := range timeLayouts {
		if moment, err := time.Parse(layout, text); err == nil {
			return Time(moment.UnixMilli())
		}
	}
	return 0
}

// Millis returns the time as a batch takes it.
func (t Time) Millis() int64 { return int64(t) }

// String is for a step's key. It is empty for 0.
func (t Time) String() string {
	if t == 0 {
		return ""
	}
	return strconv.FormatInt(int64(t), 10)
}

// LastChange returns the time of a source's last change, for what has no time of its own.
func LastChange(source transcript.Source) int64 { return source.Stamp.Modified / 1e6 }

// Text is a field that holds a string, or parts of which some are text.
type Text = transcript.Content[struct{ Type, Text string }]

// TextOf puts each part on a line, and names an image in brackets.
func TextOf(content Text) string {
	texts := []string{content.Text}
	for _, part := range content.Parts {
		if strings.HasPrefix(part.Type, "image") {
			part.Text = "[image]"
		}
		texts = append(texts, part.Text)
	}
	return Lines(texts...)
}

// Lines joins the texts that are not empty.
func Lines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" }), "\n")
}

// Between returns what is inside the first <tag> and the last </tag>. The tag may have attributes.
func Between(text, tag string) (inside string, found bool) {
	_, rest, opened := strings.Cut(text, "<"+tag+">")
	if !opened {
		_, rest, _ = strings.Cut(text, "<"+tag+" ")
		_, rest, _ = strings.Cut(rest, ">")
	}
	end := strings.LastIndex(rest, "</"+tag+">")
	return rest[:max(0, end)], end >= 0
}

// Unwrap returns what is inside a tag, or the text itself if it has none.
func Unwrap(text, tag string) string {
	inside, _ := Between(text, tag)
	return strings.TrimSpace(cmp.Or(inside, text))
}

// Summarised adds the notice that an agent has replaced earlier turns with a summary.
func Summarised(b *transcript.Batch, summary string) {
	b.Say(transcript.Notice, strings.TrimSpace("The conversation was summarised to make room.\n\n"+summary))
}

// CacheApart takes the cached tokens out of an input that includes them.
func CacheApart(u transcript.Usage) transcript.Usage {
	u.Input = max(0, u.Input-u.CacheRead-u.CacheWrite)
	return u
}

// Cost returns nil for 0, which agents also give for a model whose price they don't know.
func Cost(usd float64) *float64 {
	if usd <= 0 {
		return nil
	}
	return &usd
}
