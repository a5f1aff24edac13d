package modelserver

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Reply is one answer of the model, in no provider's format.
type Reply struct {
	// Model, if set, keeps a scene's reply to the models that have this in their name.
	Model string
	// Cached and Written add to the tokens that the reply is billed for: cached input, and output.
	Cached, Written int

	Reasoning, Text []string
	Call            *Call
	// Delay is the pause after each piece of text.
	Delay time.Duration
	// Drop cuts the connection after the first piece of text.
	Drop bool
	// Status, if set, is an HTTP error in place of the answer.
	Status int
	// Quota, if set, is reported in the headers that subscriptions get.
	Quota *Quota

	limit *limit

	usage usage
	// needs is the least limit of tokens that leaves room for the text, and cut is set
	// if the request's was lower.
	needs int
	cut   bool
}

// within returns what is left of a reply under a limit of tokens, where 0 is none.
func (r Reply) within(limit int) Reply {
	if limit > 0 && limit < r.needs {
		r.Text, r.cut = nil, true
	}
	return r
}

// A Call is a Shell command, for whichever tool the agent has for that, or a call
// of the named tool.
type Call struct {
	Shell string
	// Escalate asks to run outside the agent's sandbox, which needs permission.
	Escalate    bool
	Name, Input string
}

// usage is fixed, so that tests can assert exact sums. Fresh is without the cache.
type usage struct{ fresh, cacheRead, cacheWrite, output, reasoning int }

// A cue is the newest thing in a conversation that picks a script.
type cue struct {
	script []Reply
	model  string
	first  string // The argument of the conversation's first marker.
	seen   bool
	step   int // Tool results since then.
}

// A marker ends at the last "]]" of its line.
var marker = regexp.MustCompile(
	`\[\[(say|recall|think|ponder|sh|escalate|tool|plan|slow|burst|fast|status|drop|quota|spent|limited)\b ?(.*)\]\]`,
)

func (c *cue) hear(text string, scenes map[string][]Reply) {
	for prompt, script := range scenes {
		if strings.Contains(text, prompt) {
			c.script, c.step = script, 0
		}
	}
	for _, found := range marker.FindAllStringSubmatch(text, -1) {
		if !c.seen {
			c.first, c.seen = found[2], true
		}
		c.script, c.step = c.scriptOf(found[1], found[2]), 0
	}
}

func (c *cue) scriptOf(name, arg string) []Reply {
	number, _ := strconv.Atoi(arg)
	calls := func(call Call) []Reply {
		return []Reply{{Text: Words("Running a tool."), Call: &call}, {Text: Words("Tool finished.")}}
	}
	switch name {
	case "say":
		text := []rune(strings.ReplaceAll(arg, "<NL>", "\n"))
		return []Reply{{Text: []string{string(text[:len(text)/2]), string(text[len(text)/2:])}}}
	case "recall":
		return []Reply{{Text: Words(cmp.Or(c.first, "Nothing."))}}
	case "think":
		return []Reply{{Reasoning: Words("Let me think."), Text: Words("The answer is 42.")}}
	case "ponder":
		return []Reply{{Reasoning: Words("Let me think."), Text: Words("The answer is 42."), needs: 10_000}}
	case "sh", "escalate":
		return calls(Call{Shell: arg, Escalate: name == "escalate"})
	case "tool":
		tool, input, _ := strings.Cut(arg, " ")
		return calls(Call{Name: tool, Input: cmp.Or(input, "{}")})
	case "plan":
		plan := encode(object{"file_path": planFile, "content": strings.ReplaceAll(arg, "<NL>", "\n")})
		return []Reply{
			{Text: Words("Writing a plan."), Call: &Call{Name: "Write", Input: plan}},
			{Text: Words("Here it is."), Call: &Call{Name: "ExitPlanMode", Input: "{}"}},
			{Text: Words("Tool finished.")},
		}
	case "slow":
		return []Reply{{Text: count(number), Delay: 100 * time.Millisecond}}
	case "burst":
		return []Reply{{Text: count(number)}}
	case "fast":
		return []Reply{{Text: count(number), Delay: time.Second / 2000}}
	case "quota":
		var quota Quota
		_, _ = fmt.Sscan(arg, &quota.FiveHours, &quota.Week)
		return []Reply{{Text: Words("Hello from the mock."), Quota: &quota}}
	case "spent", "limited":
		return []Reply{{Text: Words("The limit has passed."), limit: newLimit(name, arg)}}
	case "status":
		return []Reply{{Status: number}}
	default:
		return []Reply{{Text: Words("Hello from the mock."), Drop: true}}
	}
}

func (c *cue) reply() Reply {
	reply := Reply{Text: Words("Hello from the mock.")}
	isForAnother := func(r Reply) bool { return !strings.Contains(c.model, r.Model) }
	script := slices.DeleteFunc(slices.Clone(c.script), isForAnother)
	if len(script) > 0 {
		reply = script[min(c.step, len(script)-1)]
	}
	reply.usage = usage{fresh: 100, cacheRead: 50, cacheWrite: 20, output: 10}
	if c.step > 0 {
		reply.usage = usage{fresh: 200, cacheRead: 120, output: 15}
	}
	reply.usage.cacheRead += reply.Cached
	reply.usage.output += reply.Written
	if len(reply.Reasoning) > 0 {
		reply.usage.reasoning = 4
	}
	return reply
}

// Words splits text into the pieces in which it is streamed.
func Words(text string) []string { return strings.SplitAfter(text, " ") }

func count(n int) []string {
	pieces := make([]string, n)
	for i := range pieces {
		pieces[i] = strconv.Itoa(i) + " "
	}
	return pieces
}
