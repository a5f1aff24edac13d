package termchat

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

// A request takes no key this soon after it appears or is uncovered, since that key was
// meant for something else.
const requestDelay = 400 * time.Millisecond

// An asking is the request that the user is being asked.
type asking struct {
	id    string
	menu  *menu
	ready bool
	// delays counts those that have yet to end before it is ready.
	delays int
	// focused is set if it has the keys although there is a draft.
	focused bool
}

// followRequests shows the oldest request that is open. Another face may answer it first.
func (m *model) followRequests() {
	open := slices.DeleteFunc(slices.Clone(m.state.Pending), func(r runtimes.PermissionRequest) bool {
		return r.ID == m.answered
	})
	if len(open) == len(m.state.Pending) {
		m.answered = ""
	}
	if m.asking != nil && len(open) > 0 && m.asking.id == open[0].ID {
		return
	}
	m.dropRequest()
	if len(open) == 0 {
		return
	}
	request := open[0]
	if !m.thread.shown[request.ID] {
		m.thread.showRequest(request)
	}
	shown := &asking{id: request.ID}
	m.asking = shown
	switch {
	case len(request.Questions) > 0:
		shown.menu = m.questionMenu(request, 0, map[string][]string{})
	case request.Plan != "":
		shown.menu = m.planMenu(request)
	default:
		shown.menu = m.permissionMenu(request)
	}
	m.delayRequest()
	m.ring()
}

// delayRequest keeps the keys from the request for a moment.
func (m *model) delayRequest() {
	shown := m.asking
	shown.ready = false
	shown.delays++
	m.after(requestDelay, func() {
		shown.delays--
		shown.ready = shown.delays == 0
	})
}

// dropRequest stops showing the request. What was being typed in answer goes to the editor.
func (m *model) dropRequest() {
	if m.asking == nil {
		return
	}
	if text := m.asking.menu.typed(); text != "" {
		m.giveBack(runtimes.UserInput{Text: text})
	}
	m.asking = nil
}

// coversRequest reports whether a picker or a draft has the keys in place of a request.
func (m *model) coversRequest() bool {
	return m.asking != nil && (m.picker != nil || !m.editor.empty())
}

func (m *model) answer(request runtimes.PermissionRequest, decision runtimes.Decision) {
	sessionID := m.sessionID
	m.answered = request.ID
	m.followRequests()
	m.background(func() func() {
		err := m.chats.Answer(sessionID, request.ID, decision)
		return func() {
			if err != nil && !errors.Is(err, runtimes.ErrTooLate) {
				m.complain(err)
				m.answered = ""
				m.followRequests()
			}
		}
	})
}

func (m *model) denial(request runtimes.PermissionRequest) func(reason string) {
	return func(reason string) {
		m.answer(request, runtimes.Decision{Kind: runtimes.RejectOnce, Reason: reason})
	}
}

func (m *model) permissionMenu(request runtimes.PermissionRequest) *menu {
	decide := func(decision runtimes.Decision) func() {
		return func() { m.answer(request, decision) }
	}
	choices := []choice{{label: "Yes", key: "y", do: decide(runtimes.Decision{Kind: runtimes.AllowOnce})}}
	if rule := request.Rule(); rule != "" {
		choices = append(choices, choice{
			label: "Always allow " + rule + " in this session",
			do:    decide(runtimes.Decision{Kind: runtimes.AllowAlways}),
		}, choice{
			label: "Always allow in this project…", asks: "The rule", preset: rule,
			doWith: func(rule string) {
				always := runtimes.Decision{Kind: runtimes.AllowAlways, Rule: rule, Scope: runtimes.ScopeProject}
				m.answer(request, always)
			},
		})
	}
	choices = append(choices,
		choice{label: "No", key: "n", do: decide(runtimes.Decision{Kind: runtimes.RejectOnce})},
		choice{label: "No, and say why…", asks: "What the agent should do instead", doWith: m.denial(request)},
	)
	return &menu{title: "Allow " + request.ToolName + "?", choices: choices, escape: "stops the run"}
}

func (m *model) planMenu(request runtimes.PermissionRequest) *menu {
	accept := func(mode runtimes.PermissionMode) func() {
		return func() { m.answer(request, runtimes.Decision{Kind: runtimes.AllowOnce, Mode: mode}) }
	}
	return &menu{title: "Carry out this plan?", escape: "stops the run", choices: []choice{
		{label: "Accept and edit automatically", do: accept(runtimes.ModeAcceptEdits)},
		{label: "Accept and ask", do: accept(runtimes.ModeAsk)},
		{label: "Keep planning…", asks: "What should change", doWith: m.denial(request)},
	}}
}

// questionMenu asks the question of that index, given the answers to those before it.
func (m *model) questionMenu(request runtimes.PermissionRequest, index int, earlier map[string][]string) *menu {
	question := request.Questions[index]
	next := func(labels []string) {
		answers := maps.Clone(earlier)
		labels = slices.DeleteFunc(labels, func(label string) bool { return label == "" })
		if len(labels) > 0 {
			answers[question.ID] = labels
		}
		switch {
		case index+1 < len(request.Questions):
			m.asking.menu = m.questionMenu(request, index+1, answers)
		case len(answers) == 0:
			m.denial(request)("")
		default:
			m.answer(request, runtimes.Decision{Kind: runtimes.AllowOnce, Answers: answers})
		}
	}
	u := &menu{title: question.Text, escape: "stops the run"}
	if len(request.Questions) > 1 {
		u.title += fmt.Sprintf(" (%d of %d)", index+1, len(request.Questions))
	}
	if question.Multiple {
		u.confirm = next
	}
	for _, c := range question.Choices {
		u.choices = append(u.choices, choice{
			label: c.Label, detail: c.Description, do: func() { next([]string{c.Label}) },
		})
	}
	u.choices = append(u.choices, choice{
		label: "Something else…", asks: "Your answer, or nothing to skip the question",
		doWith: func(text string) { next(append(u.ticked(), text)) },
	})
	return u
}
