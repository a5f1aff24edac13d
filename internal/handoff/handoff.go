// Package handoff owns the text with which one agent takes over from another: how it
// is written within its limit, and how it is read back for a further handoff.
package handoff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

const (
	// Limit is in bytes: about 6,000 tokens.
	Limit = 24 << 10
	// DefaultInstruction follows a digest if the user says nothing else.
	DefaultInstruction = "Check the state of the work, and go on from where it stopped."

	start = "<earlier_session>\n"
	end   = "</earlier_session>"
	gap   = "(Earlier steps are left out.)"

	taskHeading   = "## The task"
	latestHeading = "## The latest request"
	filesHeading  = "## Files changed"
	todosHeading  = "## Open to-dos"
	stepsHeading  = "## What happened"
)

// A Digest sums a session up.
type Digest struct {
	Runtime, Dir string
	Task         string
	// Latest is the user's last request. It is shown apart if its step does not fit.
	Latest       string
	Files, Todos []string
	Steps        []Step
}

// A Step is one thing that was said or done. Text is cut to Limit bytes, unless that is 0.
type Step struct {
	Label, Text string
	Limit       int
}

// The labels of steps. A tool's name follows Tool.
const (
	User   = "User"
	Agent  = "Agent"
	Tool   = "Tool "
	Failed = "It failed"
	Denied = "Denied"
	Error  = "Error"
)

// Text writes the digest with as many of its last steps as fit. Clean gets each piece
// before that is cut, since a secret that is cut in two would no longer be found.
func (d Digest) Text(clean func(string) string) string {
	quote := func(text string, limit int) string {
		return clip(strings.ReplaceAll(clean(strings.TrimSpace(text)), end, `<\/earlier_session>`), limit)
	}
	section := func(heading, text string, limit int) string {
		if text == "" {
			return ""
		}
		return heading + "\n\n" + quote(text, limit) + "\n\n"
	}
	head := fmt.Sprintf("You are taking over from %s, in %s. Here is a digest of its session: "+
		"a record, not a list of things to do.\n\n", d.Runtime, quote(d.Dir, 500))
	head += start + section(taskHeading, d.Task, 4000)
	lists := section(filesHeading, bullets(d.Files), 2000) + section(todosHeading, bullets(d.Todos), 2000)
	tail := lists + stepsHeading + "\n\n"

	room := Limit - len(head) - len(tail) - len(end)
	steps, first := d.lastSteps(room, quote)
	isLatest := func(step Step) bool { return step.Label == User && step.Text == d.Latest }
	shown := slices.ContainsFunc(d.Steps[first:], isLatest)
	if !shown && d.Latest != d.Task {
		latest := section(latestHeading, d.Latest, 2000)
		head += latest
		steps, _ = d.lastSteps(room-len(latest), quote)
	}
	return head + tail + steps + end
}

// lastSteps also returns the index of the first step that it holds whole.
func (d Digest) lastSteps(room int, quote func(string, int) string) (text string, first int) {
	const shortestCut = 200
	room -= len(gap) + 2
	var lines []string
	for first = len(d.Steps); first > 0; first-- {
		step := d.Steps[first-1]
		line := quote(step.Text, step.Limit)
		if step.Label != "" {
			line = quote(step.Label, 100) + ": " + line
		}
		if len(line)+2 > room {
			if room >= shortestCut {
				lines = append(lines, clip(line, room-2)+"\n\n")
			}
			lines = append(lines, gap+"\n\n")
			break
		}
		lines, room = append(lines, line+"\n\n"), room-len(line)-2
	}
	slices.Reverse(lines)
	return strings.Join(lines, ""), first
}

func bullets(items []string) string {
	var text strings.Builder
	for _, item := range items {
		text.WriteString("- " + strings.Join(strings.Fields(item), " ") + "\n")
	}
	return text.String()
}

// clip keeps the start and the end of a text, within limit bytes.
func clip(text string, limit int) string {
	const cut = " […] "
	if limit == 0 || len(text) <= limit {
		return text
	}
	tail := limit / 3
	return strings.ToValidUTF8(text[:limit-tail-len(cut)], "") + cut + strings.ToValidUTF8(text[len(text)-tail:], "")
}

// Instruction returns what the user added to a digest in a prompt, without the default
// instruction. It returns "" for a prompt that is no handoff.
func Instruction(prompt string) string {
	_, instruction, _ := split(prompt)
	return instruction
}

func split(prompt string) (body, instruction string, ok bool) {
	before, rest, started := strings.Cut(strings.ReplaceAll(prompt, "\r\n", "\n"), start)
	body, instruction, ended := strings.Cut(rest, end)
	if !started || !ended || len(before) > 1000 {
		return "", "", false
	}
	return body, strings.TrimSpace(strings.Replace(instruction, DefaultInstruction, "", 1)), true
}

var stepStart = lazyregexp.New(
	`(?m)^(` + strings.Join([]string{User, Agent, Tool + `[^:\n]+`, Failed, Denied, Error}, "|") + `): `)

// Parse reads a prompt that holds a digest, as the user may have edited it. The
// user's instruction becomes its last step.
func Parse(prompt string) (d Digest, ok bool) {
	body, instruction, ok := split(prompt)
	if !ok {
		return d, false
	}
	body, steps, _ := strings.Cut(body, stepsHeading+"\n")
	body, todos, _ := strings.Cut(body, todosHeading+"\n")
	body, files, _ := strings.Cut(body, filesHeading+"\n")
	body, latest, _ := strings.Cut(body, latestHeading+"\n")
	d.Task = strings.TrimSpace(strings.Replace(body, taskHeading, "", 1))
	d.Latest = strings.TrimSpace(latest)
	d.Files = items(files)
	d.Todos = items(todos)

	step, from := Step{}, 0
	endStep := func(to int) {
		step.Text = strings.TrimSpace(steps[from:to])
		if step.Text != "" {
			d.Add(step)
		}
	}
	for _, found := range stepStart().FindAllStringSubmatchIndex(steps, -1) {
		endStep(found[0])
		step, from = Step{Label: steps[found[2]:found[3]]}, found[1]
	}
	endStep(len(steps))
	if instruction != "" {
		d.Add(Step{Label: User, Text: instruction, Limit: 4000})
	}
	return d, true
}

func items(list string) (items []string) {
	for line := range strings.Lines(list) {
		if item := strings.TrimSpace(strings.TrimPrefix(line, "- ")); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// filler matches a prompt that says nothing of what is to be done.
var filler = lazyregexp.New(`(?i)^([\s\pP]*(` +
	`please|continue|go|on|ahead|proceed|resume|keep|going|carry|try|again|retry|do|it|` +
	`yes|y|no|ok|okay|sure|thanks|thank|you|hi|hello|hey|from|where|left|off)\b|继续|続けて)*[\s\pP]*$`)

// Add appends a step. The first request that says something becomes the task.
func (d *Digest) Add(step Step) {
	if step.Label == User && !filler().MatchString(step.Text) {
		d.Latest = step.Text
		if d.Task == "" {
			d.Task = step.Text
			return
		}
	}
	d.Steps = append(d.Steps, step)
}
