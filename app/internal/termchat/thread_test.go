package termchat

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func eventsOf(runID string, bodies ...any) (events []runtimes.Event) {
	for _, body := range bodies {
		event, ok := body.(runtimes.Event)
		if !ok {
			event.Body = body.(runtimes.Body)
		}
		event.RunID = runID
		events = append(events, event)
	}
	return events
}

func underTask(body runtimes.Body) runtimes.Event {
	return runtimes.Event{ParentID: "task", Body: body}
}

func call(id, name, summary string) runtimes.ToolStarted {
	return runtimes.ToolStarted{ID: id, Name: name, Preview: runtimes.Preview{Summary: summary}}
}

func (t *thread) addAll(events []runtimes.Event) *thread {
	for _, event := range events {
		t.add(event)
	}
	return t
}

func plain(lines []string) string { return ansi.Strip(strings.Join(lines, "\n")) }

var completed = runtimes.Done{Status: runtimes.StatusCompleted}

func busyRun() []runtimes.Event {
	edit := call("edit", "Edit", "a.go")
	edit.Diff = "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-old\n+new\n"
	return eventsOf("r1",
		runtimes.UserInput{Text: "Fix it"},
		runtimes.Notice{Code: runtimes.NoticeRetrying, Message: "Retrying."},
		runtimes.ReasoningDelta{PartID: "r", Text: "Hmm."},
		runtimes.TextDelta{PartID: "a", Text: "I will **look**.\n\nThen más."},
		runtimes.Plan{Items: []runtimes.PlanItem{{Text: "Look", Status: runtimes.PlanCompleted}, {Text: "Fix"}}},
		call("task", "Agent", "Find it"),
		underTask(runtimes.TextDelta{PartID: "s", Text: "Searching."}),
		underTask(call("grep", "Grep", "total")),
		underTask(runtimes.ToolFinished{ID: "grep", Output: "not shown"}),
		runtimes.ToolFinished{ID: "task", Output: "1\n2\n3\n4\n5\n6"},
		underTask(call("late", "Read", "b.go")),
		underTask(runtimes.ToolFinished{ID: "late"}),
		underTask(runtimes.TextDelta{PartID: "s2", Text: "Found."}),
		edit, runtimes.ToolFinished{ID: "edit", Output: "not shown"},
		call("ask", "Ask", ""),
		runtimes.PermissionRequest{ID: "ask", Questions: []runtimes.Question{{ID: "q", Text: "Which?"}}},
		runtimes.PermissionResolved{ID: "ask", OptionID: "allow", Answers: map[string][]string{"q": {"Blue"}}},
		runtimes.ToolFinished{ID: "ask", Output: "not shown"},
		runtimes.Notice{Code: runtimes.NoticeHook, Message: "Formatted."},
		call("rm", "Bash", "rm x"),
		runtimes.PermissionRequest{ID: "rm"},
		runtimes.PermissionResolved{ID: "rm"},
		runtimes.ToolFinished{ID: "rm", Error: true},
		runtimes.Done{Status: runtimes.StatusCancelled},
	)
}

func TestARunIsShownInOrder(t *testing.T) {
	th := newThread(60).addAll(busyRun())
	assert.Equal(t, `
> Fix it

∴ Hmm.

● I will look.

  Then más.

● Agent Find it
  │ Searching.
  │ ● Grep total
  │ 1
  │ 2
  │ 3
  │ 4
  │ … (ctrl+o shows all 6 lines)
  │ ● Read b.go

● Edit a.go
  │ a.go
  │    1 -old
  │    1 +new

● Ask
  │ Which? → Blue

· Formatted.

✗ Bash rm x
  │ Not answered

↳ Agent Find it
  │ Found.

● To-dos 1 of 2 done
  ✓ Look
  ○ Fix

■ Stopped`, plain(th.finished))
	assert.Empty(t, th.live())
}

func TestRetriedTextReplacesWhatIsNotPrintedYet(t *testing.T) {
	th := newThread(60).addAll(eventsOf("r1",
		runtimes.TextDelta{PartID: "a", Text: "Cut o"}, runtimes.TextDelta{PartID: "a", Text: "Whole.", Replace: true}))
	assert.Equal(t, "\n● Whole.", plain(th.live()))
	assert.Empty(t, th.finished)
}

func TestANoticeDoesNotSplitAnAnswer(t *testing.T) {
	th := newThread(60).addAll(eventsOf("r1",
		runtimes.TextDelta{PartID: "a", Text: "**Who"}, runtimes.Notice{Message: "Mind."},
		runtimes.TextDelta{PartID: "a", Text: "le**."}))
	assert.Equal(t, "\n● Whole.\n\n! Mind.", plain(th.live()))
	assert.Equal(t, "\n● Whole.\n\n! Mind.", plain(th.addAll(eventsOf("r1", completed)).finished))
}

func TestANewSnapshotRepeatsAndLosesNothing(t *testing.T) {
	whole := append(eventsOf("r0", runtimes.UserInput{Text: "Earlier"}, completed), busyRun()...)
	want := plain(newThread(60).addAll(whole).finished)
	var live []runtimes.Event // As they first came: in small pieces.
	for _, event := range whole {
		delta, isText := event.Body.(runtimes.TextDelta)
		if !isText {
			live = append(live, event)
		}
		for _, letter := range delta.Text {
			event.Body = runtimes.TextDelta{PartID: delta.PartID, Text: string(letter)}
			live = append(live, event)
		}
	}
	for cut := range len(live) + 1 {
		th := newThread(60).addAll(live[:cut])
		require.Equal(t, want, plain(th.addAll(th.seen.unseen(whole)).finished), "after %d events", cut)
	}
}

func TestEventsInAnyOrderAndAtAnyWidthAreTaken(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 300 {
		events := busyRun()
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		th := newThread(1 + random.IntN(60))
		for _, event := range events {
			th.add(event)
			th.live()
		}
		th.addAll(eventsOf("r1", completed))
		require.Empty(t, th.live())
	}
}

func TestWhatCanBeCompleted(t *testing.T) {
	for typed, want := range map[string]string{
		"/mo": "/mo", "/model x": "", "/etc/ho": "", "see /mo": "", "@": "@", "see @src/a": "@src/a",
		"me@example.com": "", `see @"my fi`: `@"my fi`, `see @"my file" and`: "", `@"a b" @c`: "@c",
	} {
		assert.Equal(t, want, completable(typed, true), typed)
	}
}

// BenchmarkStreaming is one frame of a stream of 2,000 pieces a second, in a long list.
func BenchmarkStreaming(b *testing.B) {
	th := newThread(100)
	for b.Loop() {
		for range 10 {
			for _, piece := range []string{"- an item ", "with **bold** text ", "and `code`\n"} {
				th.add(runtimes.Event{Body: runtimes.TextDelta{PartID: "a", Text: piece}})
			}
		}
		th.live()
		th.finished = nil
	}
}
