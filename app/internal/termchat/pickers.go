package termchat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// pick opens a menu with the cursor on the choice in force. If the user has typed one of the
// choices after the command, it takes that instead.
func (m *model) pick(title string, choices []choice, inForce, typed string) {
	var labels []string
	u := &menu{title: title, choices: choices, filters: len(choices) > 9, escape: "closes"}
	for i, c := range choices {
		labels = append(labels, c.label)
		if c.label == inForce {
			u.cursor = i
			choices[i].detail = strings.TrimSpace("✓ " + c.detail)
		}
	}
	if typed == "" {
		m.picker = u
	} else if i := slices.Index(labels, strings.ToLower(typed)); i >= 0 {
		choices[i].do()
	} else {
		m.complain(suggest.Unknown(strings.ToLower(title), typed, labels))
	}
}

// fetch calls then with a list that takes a while to get.
func fetch[T any](m *model, what string, load func() ([]T, error), then func([]T)) {
	m.hint = "Looking for " + what + "…"
	m.background(func() func() {
		list, err := load()
		return func() {
			m.hint = ""
			m.complain(err)
			if err == nil {
				then(list)
			}
		}
	})
}

// listedModel returns the agent's entry for the model in force, if it has one.
func (m *model) listedModel() doctor.Model {
	chosen := cmp.Or(m.settings.Model, m.agent.Model)
	for _, model := range m.models {
		if model.ID == chosen || chosen == "" && model.Default {
			return model
		}
	}
	return doctor.Model{}
}

func (m *model) modelName() string {
	return cmp.Or(m.settings.Model, m.agent.Model, m.thread.model, m.listedModel().Name, m.listedModel().ID)
}

func (m *model) setModel(id string) {
	m.configure(func(s *runs.Settings) {
		s.Model = id
		if efforts := m.listedModel().Efforts; len(efforts) > 0 && !slices.Contains(efforts, s.Effort) {
			s.Effort = ""
		}
	})
}

// pickModel takes any name that is typed, since agents accept more than they list.
func (m *model) pickModel(typed string) {
	if !m.agent.Can.ModelSelection {
		m.inform(m.agent.Name + " has no model.")
		return
	}
	if typed != "" {
		m.setModel(typed)
		return
	}
	settings := m.settings
	load := func() ([]doctor.Model, error) { return m.chats.Models(m.ctx, settings) }
	fetch(m, "models", load, func(models []doctor.Model) {
		m.models = models
		var choices []choice
		for _, model := range models {
			c := choice{label: model.ID, do: func() { m.setModel(model.ID) }}
			if model.Name != model.ID {
				c.detail = model.Name
			}
			choices = append(choices, c)
		}
		choices = append(choices, choice{label: "Another…", asks: "The model's name", doWith: m.setModel})
		m.pick("Model, now "+orUnknown(m.modelName()), choices, m.listedModel().ID, "")
	})
}

func (m *model) pickEffort(typed string) {
	efforts := m.listedModel().Efforts
	if len(efforts) == 0 {
		efforts = m.agent.Can.Efforts
	}
	set := func(effort string) { m.configure(func(s *runs.Settings) { s.Effort = effort }) }
	if len(efforts) == 0 && typed != "" {
		set(typed)
		return
	}
	if len(efforts) == 0 {
		m.inform(m.agent.Name + " lists no efforts for this model.")
		return
	}
	choices := []choice{{label: "default", detail: m.listedModel().DefaultEffort, do: func() { set("") }}}
	for _, effort := range efforts {
		choices = append(choices, choice{label: effort, do: func() { set(effort) }})
	}
	m.pick("Effort", choices, cmp.Or(m.settings.Effort, "default"), typed)
}

var modeMeanings = map[runtimes.PermissionMode]string{
	runtimes.ModeAsk:         "Asks before it edits files or runs commands",
	runtimes.ModeAcceptEdits: "Edits files without asking",
	runtimes.ModePlan:        "Reads and plans, and changes nothing",
	runtimes.ModeBypass:      "Does anything without asking",
}

// mode returns that of the next turn.
func (m *model) mode() runtimes.PermissionMode {
	return cmp.Or(m.settings.PermissionMode, m.agent.Mode)
}

func (m *model) setMode(mode runtimes.PermissionMode) {
	m.configure(func(s *runs.Settings) { s.PermissionMode = mode })
}

func (m *model) pickMode(typed string) {
	if len(m.agent.Can.PermissionModes) == 0 {
		m.inform(m.agent.Name + " has no permission modes.")
		return
	}
	var choices []choice
	for _, mode := range m.agent.Can.PermissionModes {
		set := func() { m.setMode(mode) }
		choices = append(choices, choice{label: string(mode), detail: modeMeanings[mode], do: set})
	}
	m.pick("Permission mode", choices, string(m.mode()), typed)
}

// nextMode passes over bypass, which must be chosen by name.
func (m *model) nextMode() {
	isBypass := func(mode runtimes.PermissionMode) bool { return mode == runtimes.ModeBypass }
	if modes := slices.DeleteFunc(slices.Clone(m.agent.Can.PermissionModes), isBypass); len(modes) > 0 {
		m.setMode(modes[(slices.Index(modes, m.mode())+1)%len(modes)])
	}
}

func (m *model) pickPrompt(string) {
	m.choosePrompt("Go back to a message. Files stay as they are.", func(i int) { m.editPrompt(m.thread.prompts[i]) })
}

// choosePrompt calls then with the index of one of the thread's prompts.
func (m *model) choosePrompt(title string, then func(int)) {
	if !m.hasTurn() {
		return
	}
	var choices []choice
	for i, p := range slices.Backward(m.thread.prompts) {
		choices = append(choices, choice{label: opening(p.input.Text), do: func() { then(i) }})
	}
	m.picker = &menu{title: title, choices: choices, filters: true, escape: "closes"}
}

func (m *model) editPrompt(p prompt) {
	m.editing = p.runID
	m.giveBack(p.input)
}

func opening(text string) string { return strings.ToValidUTF8(text[:min(len(text), 1000)], "") }

func (m *model) searchHistory() {
	var choices []choice
	for _, text := range slices.Backward(m.editor.history) {
		choices = append(choices, choice{label: opening(text), do: func() {
			m.editor.take()
			m.editor.set(text)
		}})
	}
	m.picker = &menu{title: "Earlier messages", choices: choices, filters: true, escape: "closes"}
}

func (m *model) pickTarget(typed string) {
	if !m.hasTurn() {
		return
	}
	handOver := func(target string) {
		m.deliver(runtimes.UserInput{}, "", func(id string, settings runs.Settings) (string, error) {
			return m.chats.HandOverTo(m.ctx, id, settings, target)
		})
	}
	if typed != "" {
		handOver(typed)
		return
	}
	load := func() ([]Target, error) { return m.options.Library.Targets(m.ctx) }
	fetch(m, "agents", load, func(targets []Target) {
		var choices []choice
		for _, target := range targets {
			if target.Name != m.settings.Target() {
				choices = append(choices, choice{
					label: target.Name, detail: target.Detail, do: func() { handOver(target.Name) },
				})
			}
		}
		if len(choices) == 0 {
			m.inform(`No other agent is ready. See "paddock doctor".`)
			return
		}
		m.pick("Hand the work over to", choices, "", "")
	})
}

func (m *model) pickSession(string) {
	if !m.idle() {
		return
	}
	dir := m.settings.Dir
	load := func() ([]history.Session, error) { return m.options.Library.Sessions(m.ctx, "", dir) }
	fetch(m, "sessions", load, func(sessions []history.Session) {
		m.picker = sessionMenu(sessions, func(session history.Session) { m.open(session.ID, nil) })
	})
}
