package termchat

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/internal/termtest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

const (
	enter = termtest.Enter
	// ready is in the footer once a menu takes keys.
	ready = "enter chooses"
)

// A scene is a conversation on a terminal, with chats that the test plays.
type scene struct {
	Chats
	Library
	*termtest.Terminal
	t     *testing.T
	inbox *Inbox
	calls chan string
	ended chan Ending

	mu  sync.Mutex
	seq int64
}

func newScene(t *testing.T, files ...string) *scene {
	t.Parallel()
	s := &scene{
		Terminal: termtest.Open(t, 80, 20), t: t, inbox: NewInbox(),
		calls: make(chan string, 100), ended: make(chan Ending, 1),
	}
	dir := t.TempDir()
	for _, name := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		ending, _ := Run(t.Context(), Options{
			Keyboard: s.TTY, Screen: s.TTY, Chats: s, Library: s, Changes: s,
			Inbox: s.inbox, SessionID: "s",
			Settings: runs.Settings{Runtime: "fake", Dir: dir}, FormatCost: func(runtimes.Usage) string { return "" },
		})
		s.ended <- ending
	})
	s.Sees("◆ Fake", "Type a message")
	return s
}

func (s *scene) put(update runs.Update) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seq++
	update.SessionID = "s"
	update.Seq = s.seq
	s.inbox.Put(update)
}

func (s *scene) emit(bodies ...any) {
	for _, event := range eventsOf("r1", bodies...) {
		s.put(runs.Update{Event: &event})
	}
}

func (s *scene) ask(request runtimes.PermissionRequest) {
	s.put(runs.Update{State: &runs.State{Running: true, Pending: []runtimes.PermissionRequest{request}}})
}

func (s *scene) called(want string) {
	s.t.Helper()
	select {
	case got := <-s.calls:
		require.Equal(s.t, want, got)
	case <-time.After(time.Minute):
		s.t.Fatalf("still waiting for %s in:\n%s", want, s.Text())
	}
}

func (s *scene) note(words ...any) { s.calls <- strings.TrimSpace(fmt.Sprintln(words...)) }

func (*scene) Describe(context.Context, runs.Settings) (runs.Description, error) {
	modes := []runtimes.PermissionMode{runtimes.ModeAsk, runtimes.ModePlan, runtimes.ModeBypass}
	can := runtimes.Capabilities{PermissionModes: modes, ModelSelection: true, FileMentions: true, Commands: true}
	return runs.Description{Name: "Fake", Mode: runtimes.ModeAsk, Can: can}, nil
}

func (*scene) Snapshot(context.Context, string) (runs.Snapshot, error) { return runs.Snapshot{}, nil }

func (*scene) Prompts(context.Context, string) ([]string, error) {
	return []string{"from yesterday"}, nil
}

func (*scene) DropOrigin() {}

func (*scene) MarkRead(context.Context, string) error { return nil }

func (*scene) Quota(context.Context, string, string) (runtimes.Quota, error) {
	return runtimes.Quota{}, nil
}

func (*scene) Models(context.Context, runs.Settings) ([]doctor.Model, error) {
	return []doctor.Model{{ID: "small", Default: true}, {ID: "large"}}, nil
}

func (*scene) Commands(context.Context, runs.Settings) ([]runtimes.Command, error) {
	return []runtimes.Command{{Name: "review", Description: "Reviews \x1b]0;title\a"}}, nil
}

func (s *scene) Send(_ context.Context, id string, _ runs.Settings, input runtimes.UserInput) (string, error) {
	if strings.HasPrefix(input.Text, "/nope") {
		return id, errors.New("unknown command")
	}
	s.note("send", input.Text)
	return id, nil
}

func (s *scene) Fork(_ context.Context, id, runID string, _ runs.Settings, input runtimes.UserInput) (string, error) {
	if strings.HasPrefix(input.Text, "/nope") {
		return id, errors.New("unknown command")
	}
	s.note("fork", runID, input.Text)
	return id, nil
}

func (s *scene) Configure(_ context.Context, _ string, settings runs.Settings) error {
	s.note("configure", settings.PermissionMode, settings.Model)
	return nil
}

func (s *scene) Answer(_, requestID string, d runtimes.Decision) error {
	s.note("answer", requestID, d.Kind, d.Answers, d.Reason+d.Rule+string(d.Mode))
	return nil
}

func (s *scene) Unqueue(_, inputID string) error {
	s.note("unqueue", inputID)
	return nil
}

func (s *scene) Stop(context.Context, string) error {
	s.note("stop")
	return nil
}

func (s *scene) WaitForReset(context.Context, string) error {
	s.note("wait")
	return nil
}

func TestWhatIsTypedAndPastedIsSentExactly(t *testing.T) {
	s := newScene(t, "main.go", "my notes.md")
	long := strings.Repeat("\tline 日本\n", 30) + "end"
	s.Type("one\\", enter, "two\n").Paste("a\tb ").Paste(long).Sees("[Text 1: 31 lines]").Type(enter)
	s.called("send one\ntwo\na\tb " + long)

	s.Paste(long).Sees("[Text 2").Type("\x7f", "see @note").Sees(`❯ @"my notes.md"`).Type("\t", "@mg")
	s.Sees("❯ @main.go").Type(enter, enter)
	s.called(`send see @"my notes.md" @main.go`)

	s.Type("/rev").Sees("❯ /review", "Reviews ␛]0;title").Type(enter)
	s.called("send /review")
	s.Type("/nope", enter).Sees("✗ unknown command", "> /nope").Type(termtest.CtrlC)

	s.Type("draft", termtest.Up, termtest.Up).Sees("> /review").Type(termtest.Down, termtest.Down).Sees("> draft")
	s.Type(termtest.CtrlR, "yester", enter, enter)
	s.called("send from yesterday")
}

func TestALongAnswerReachesTheScrollbackOnce(t *testing.T) {
	s := newScene(t)
	s.put(runs.Update{State: &runs.State{Running: true}})
	var want strings.Builder
	for i := range 300 {
		s.emit(runtimes.TextDelta{PartID: "a", Text: fmt.Sprintf("- item %d\n", i)})
		fmt.Fprintf(&want, " - item %d\n ", i)
		if i%50 == 0 {
			s.Sees(fmt.Sprint("item ", i))
		}
	}
	s.emit(call("t", "Bash", "\x1b]52;c;eA==\a"), runtimes.ToolFinished{ID: "t", Output: "\x1b[3J1\n2\n3\n4\n5\nsixth"},
		runtimes.Context{UsedTokens: 85, MaxTokens: 100},
		runtimes.Quota{Windows: []runtimes.QuotaWindow{{Minutes: 300, UsedPercent: 37}}}, completed)
	s.put(runs.Update{State: &runs.State{}})
	s.Sees("shows all 6 lines", "85%, try /compact · 5h 37%").Lacks("Working").Type(termtest.CtrlO).Sees("sixth")
	s.Type(termtest.CtrlD)
	assert.Equal(t, Ending{SessionID: "s"}, <-s.ended)

	text := s.Lacks("Type a message").Text()
	assert.Contains(t, text, strings.TrimSpace(want.String()))
	assert.Equal(t, 300, strings.Count(text, "item"))
	for _, escape := range []string{"\x1b]52", "\x1b[3J", "\x1b[?1049h"} {
		assert.NotContains(t, s.Raw(), escape)
	}
}

func TestARequestIsAnsweredByKeysButNeverByADraft(t *testing.T) {
	s := newScene(t)
	request := runtimes.PermissionRequest{
		ID: "1", ToolName: "Bash", Preview: runtimes.Preview{Command: strings.Repeat("true\n", 40) + "rm -r x"},
		Options: []runtimes.PermissionOption{{Kind: runtimes.AllowAlways, Rule: "Bash(rm *)"}},
	}
	s.Type("the").Sees("> the")
	s.ask(request)
	s.Sees("$ true", "rm -r x", "Allow Bash?", "tab answers").Type("y 1").Sees("> they 1")
	s.Type("\t").Sees(ready).Type("5", "too wide", enter)
	s.called("answer 1 reject_once map[] too wide")
	s.Lacks("Allow Bash?").Type(enter)
	s.called("send they 1")

	request.ID = "2"
	s.ask(request)
	s.Sees("Allow Bash?", ready).Type("3").Sees("> Bash(rm *)").Type("\x7f\x7f", "x)", enter)
	s.called("answer 2 allow_always map[] Bash(rm x)")

	s.Lacks(ready)
	s.ask(runtimes.PermissionRequest{ID: "3", Plan: "# Steps\n\n1. **Do** it"})
	s.Sees("│ 1. Do it", "Accept and edit automatically", ready).Type(enter)
	s.called("answer 3 allow_once map[] accept-edits")

	choices := []runtimes.Choice{{Label: "Red"}, {Label: "Blue"}}
	s.ask(runtimes.PermissionRequest{ID: "4", Questions: []runtimes.Question{
		{ID: "a", Text: "Which?", Choices: choices}, {ID: "b", Text: "And?", Choices: choices, Multiple: true},
	}})
	s.Sees("Which? (1 of 2)", ready).Type("2", " ", "3", "Green", enter)
	s.called("answer 4 allow_once map[a:[Blue] b:[Red Green]]")

	request.ID = "5"
	s.ask(request)
	s.Sees("Allow Bash?")
	s.put(runs.Update{State: &runs.State{Running: true}}) // Another face has answered.
	s.Lacks("Allow Bash?").Type(termtest.Esc)
	s.called("stop")
}

func TestSettingsTheQueueForksAndLimits(t *testing.T) {
	s := newScene(t)
	s.Sees("ask · small").Type(termtest.ShiftTab)
	s.called("configure plan")
	s.Type(termtest.ShiftTab)
	s.called("configure ask")
	s.Type("/model", enter).Sees("small  ✓").Type("2").Sees("ask · large")
	s.called("configure ask large")

	s.emit(runtimes.UserInput{Text: "first try"}, completed)
	s.Sees("> first try").Type("/retry", enter)
	s.called("fork r1 first try")
	s.Lacks("Working").Type(termtest.Esc, termtest.Esc).Sees("Go back to a message").Type(enter, " again", enter)
	s.called("fork r1 first try again")

	s.put(runs.Update{State: &runs.State{Limit: &runs.Limit{}}})
	s.Sees("has reached its usage limit", ready).Type("1")
	s.called("wait")

	queued := runs.QueuedInput{UserInput: runtimes.UserInput{ID: "q", Text: "later"}, Status: runs.Queued}
	s.put(runs.Update{State: &runs.State{Running: true, Queue: []runs.QueuedInput{queued}}})
	s.Sees("↳ later").Type(termtest.Up).Sees("> later").Type(termtest.CtrlC, termtest.CtrlD)
	s.called("unqueue q")
	s.Sees("Leave it running").Type(enter)
	assert.Equal(t, Ending{SessionID: "s", Busy: true}, <-s.ended)
	assert.Empty(t, s.calls)
}
