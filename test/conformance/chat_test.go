package conformance

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

// A chat is a session that keeps its process, as a person's does. Its agent notes each start.
type chat struct {
	bench
	*runtimes.Session
	options runtimes.Options
}

func (b bench) chat(options runtimes.Options) chat {
	if _, err := os.Stat(filepath.Join(b.Home, "starts")); err != nil {
		pinned, err := os.Readlink(filepath.Join(b.Bin, b.id))
		require.NoError(b, err)
		b.Files(b, map[string]string{"starts": ""})
		b.Program(b, b.id, `[ "$PWD" = `+b.Dir+` ] && echo >> `+b.Home+`/starts; exec `+pinned+` "$@"`)
	}
	if options.Warm == nil {
		options.Warm = &runtimes.Warm{}
		b.Cleanup(options.Warm.Close)
	}
	return chat{bench: b, Session: b.open(options), options: options}
}

// starts counts the agent's processes in the project so far.
func (c chat) starts() int { return len(c.read("starts")) }

// types runs what a person typed, which must succeed.
func (c chat) types(text string) ([]runtimes.Event, runtimes.Result) {
	events, result := c.try(c.Session, runtimes.Input{Text: text, Expand: true})
	require.True(c, result.Success, result.Errors)
	return events, result
}

// passes runs what a program passed, which must succeed.
func (c chat) passes(text string) ([]runtimes.Event, runtimes.Result) {
	events, result := c.try(c.Session, runtimes.Input{Text: text})
	require.True(c, result.Success, result.Errors)
	return events, result
}

func (c chat) commandNames() (names []string) {
	commands, err := c.Commands(c.Context())
	require.NoError(c, err)
	for _, command := range commands {
		names = append(names, command.Name)
	}
	return names
}

// requireUnknown checks that a command is refused before anything is sent.
func (c chat) requireUnknown(text string) {
	calls := len(c.Model.Requests())
	_, err := c.Run(c.Context(), runtimes.Input{Text: text, Expand: true})
	require.ErrorIs(c, err, runtimes.ErrInvalid)
	require.Len(c, c.Model.Requests(), calls)
}

// requireSpent checks that a spent quota fails a run with no retry, and returns when it resets.
func (c chat) requireSpent() time.Time {
	events, result := c.try(c.Session, runtimes.Input{Text: "[[spent 7200]]"})
	require.NotNil(c, result.Error)
	require.Equal(c, runtimes.CodeRateLimit, result.Error.Code, result.Errors)
	require.True(c, result.Error.QuotaSpent, result.Errors)
	require.NotNil(c, result.Error.ResetsAt, result.Errors)
	require.NotContains(c, noticeCodes(events), runtimes.NoticeRetrying)
	require.False(c, c.options.Warm.Holds())
	return *result.Error.ResetsAt
}

// requireRetried checks that a short rate limit is waited out, and told in one sentence.
func (c chat) requireRetried() {
	events, result := c.passes("[[limited 1]]")
	require.Equal(c, "The limit has passed.", result.Output)
	require.Equal(c, []string{runtimes.NoticeRetrying}, noticeCodes(events))
	const sentence = `^The provider is limiting the rate of requests, so [\w ]+ is retrying[\w ()]*\.$`
	require.Regexp(c, sentence, runtimetest.Bodies[runtimes.Notice](events)[0].Message)
}

func greetSkill(body string) string {
	return "---\nname: greet\ndescription: A skill for tests.\n---\n" + body
}

func lastOf[Body runtimes.Body](t require.TestingT, events []runtimes.Event) Body {
	bodies := runtimetest.Bodies[Body](events)
	require.NotEmpty(t, bodies)
	return bodies[len(bodies)-1]
}

// under returns the events of the subagent that a call started.
func under(parentID string, events []runtimes.Event) []runtimes.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e runtimes.Event) bool { return e.ParentID != parentID })
}

// answering gives the decisions for plans in turn, and denies all else.
func answering(decisions ...runtimes.Decision) runtimes.PermissionFunc {
	return func(_ context.Context, request runtimes.PermissionRequest) runtimes.Decision {
		if request.Plan == "" || len(decisions) == 0 {
			return runtimes.Decision{}
		}
		decision := decisions[0]
		decisions = decisions[1:]
		return decision
	}
}

// countsToThree is a scene whose model takes a moment before each of three commands.
func countsToThree() []modelserver.Reply {
	var replies []modelserver.Reply
	for _, name := range []string{"one", "two", "three"} {
		call := &modelserver.Call{Shell: "touch " + name}
		replies = append(replies, modelserver.Reply{Text: []string{"Next. "}, Delay: time.Second, Call: call})
	}
	return append(replies, modelserver.Reply{Text: []string{"Counted."}})
}

func toolCall(name string, input any) modelserver.Reply {
	doc, _ := json.Marshal(input)
	return modelserver.Reply{Call: &modelserver.Call{Name: name, Input: string(doc)}}
}

func says(text string) modelserver.Reply {
	return modelserver.Reply{Text: strings.SplitAfter(text, " ")}
}
