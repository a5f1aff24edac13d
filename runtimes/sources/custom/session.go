package custom

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A session is what a transform returns.
type session struct {
	ID       string    `json:"id"`
	Cwd      string    `json:"cwd"`
	Title    string    `json:"title"`
	Messages []message `json:"messages"`
}

type message struct {
	// ID is the same in a fork's copy. Other sessions may have it too.
	ID   string         `json:"id"`
	Role string         `json:"role"`
	Text string         `json:"text"`
	Time transcript.Raw `json:"time"`

	Tool   string         `json:"tool"`
	Input  transcript.Raw `json:"input"`
	Failed bool           `json:"failed"`

	Usage struct {
		Model      string   `json:"model"`
		Input      int64    `json:"inputTokens"`
		Output     int64    `json:"outputTokens"`
		CacheRead  int64    `json:"cacheReadTokens"`
		CacheWrite int64    `json:"cacheWriteTokens"`
		CostUSD    *float64 `json:"costUsd"`
	} `json:"usage"`
}

// notInID matches what would not do in a file's name or on a command line.
var notInID = lazyregexp.New(`[^\pL\pN._-]+`)

// addSession is strict, so that a mistake in a transform is named and does not end as an empty session.
func (r Reader) addSession(returned []byte, source transcript.Source, b *transcript.Batch) error {
	var s *session
	if err := json.Unmarshal(returned, &s, json.RejectUnknownMembers(true)); err != nil {
		return describe(err)
	}
	b.Blank = true
	if s == nil { // The file is no session.
		return nil
	}
	if s.Messages == nil {
		return errors.New("it needs a list named messages")
	}
	file := source.PlainName()
	id := cmp.Or(s.ID, strings.TrimSuffix(file, path.Ext(file)))
	b.NativeID, b.Dir, b.Title = notInID().ReplaceAllString(id, "-"), s.Cwd, s.Title
	b.Time(reading.LastChange(source))
	steps := stepNamer{source: r.Name, file: file}
	for i, m := range s.Messages {
		b.Step(steps.next(i, &m)...)
		if err := m.addTo(b, strconv.Itoa(i)); err != nil {
			return fmt.Errorf("messages/%d: %w", i, err)
		}
	}
	return nil
}

func describe(err error) error {
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	field := strings.TrimPrefix(string(wrong.JSONPointer), "/")
	switch {
	case field == "":
		return errors.New("it must be an object with messages, or null")
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("%s is no known field", field)
	default:
		return fmt.Errorf("%s has the wrong type", field)
	}
}

func (m *message) time() reading.Time { return reading.ParseTime(strings.Trim(string(m.Time), `"`)) }

func (m *message) addTo(b *transcript.Batch, callID string) error {
	const mostTokens = 1e12
	kinds := []transcript.Kind{
		transcript.Prompt, transcript.Answer, transcript.Reasoning, transcript.ToolCall, transcript.Notice,
	}
	var roles []string
	for _, kind := range kinds {
		roles = append(roles, kind.Role())
	}
	if err := suggest.Check("role", m.Role, roles); err != nil {
		return err
	}
	at := m.time()
	if at <= 0 && len(m.Time) > 0 && m.Time.Kind() != 'n' {
		return errors.New("time must be Unix seconds or milliseconds, or as in 2026-12-25T14:00:00Z")
	}
	u := m.Usage
	counts := []int64{u.Input, u.Output, u.CacheRead, u.CacheWrite}
	if slices.Min(counts) < 0 || slices.Max(counts) > mostTokens || u.CostUSD != nil && *u.CostUSD < 0 {
		return errors.New("usage has a number that is negative or too large")
	}

	b.Time(at.Millis())
	if kind := kinds[slices.Index(roles, m.Role)]; kind == transcript.ToolCall {
		reading.Call(b, callID, m.Tool, m.Input)
		b.Result(callID, m.Text, m.Failed)
	} else {
		b.Say(kind, m.Text)
	}
	b.Bill(transcript.Usage{
		Model: u.Model, Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite,
		CostUSD: u.CostUSD,
	})
	return nil
}
