package termchat

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
)

// deliver makes a call that sends something, and follows it to the session that it returns.
// If it fails, the input goes back to the editor, as an edit of the run that it was to replace.
func (m *model) deliver(
	input runtimes.UserInput, replaces string, call func(id string, settings runs.Settings) (string, error),
) {
	if !m.working() {
		m.busySince = time.Now()
	}
	m.sent++
	m.stopped = false
	m.inTurn(func() {
		from := m.sessionID
		settings := m.settings
		m.background(func() func() {
			id, err := call(from, settings)
			return func() {
				m.sent--
				if err == nil && id != from {
					if from != "" {
						m.inform("This continues in a new session. The one above is kept, and /resume lists it.")
					}
					m.load(id, nil, from == "")
					return
				}
				if err != nil {
					m.giveBack(input)
					m.editing = cmp.Or(m.editing, replaces)
				}
				if !errors.Is(err, runs.ErrStopped) {
					m.complain(err)
				}
				m.moved()
			}
		})
	})
}

func (m *model) send(text string) {
	input := runtimes.UserInput{Text: text, Images: m.images}
	m.images = nil
	if runID := m.editing; runID != "" {
		m.editing = ""
		m.fork(runID, input)
		return
	}
	m.deliver(input, "", func(id string, settings runs.Settings) (string, error) {
		return m.chats.Send(m.ctx, id, settings, input)
	})
}

func (m *model) fork(runID string, input runtimes.UserInput) {
	m.deliver(input, runID, func(id string, settings runs.Settings) (string, error) {
		return m.chats.Fork(m.ctx, id, runID, settings, input)
	})
}

// giveBack puts an input before whatever has been typed since.
func (m *model) giveBack(input runtimes.UserInput) {
	m.images = append(slices.Clone(input.Images), m.images...)
	if m.editor.empty() {
		m.editor.set(input.Text)
	} else if input.Text != "" {
		m.editor.set(input.Text + "\n" + m.editor.text())
	}
}

func (m *model) stop() {
	id := m.sessionID
	m.stopping++
	m.background(func() func() {
		err := m.chats.Stop(m.ctx, id)
		return func() {
			m.stopping--
			m.stopped = err == nil
			m.complain(err)
		}
	})
}

// configure applies a change of the settings to the next turn.
func (m *model) configure(change func(*runs.Settings)) {
	change(&m.settings)
	m.unsaved = append(m.unsaved, change)
	if m.state.Running {
		m.hint = "This applies from the next turn."
	}
	m.inTurn(func() {
		id := m.sessionID
		settings := m.settings
		m.background(func() func() {
			var err error
			if id != "" {
				err = m.chats.Configure(m.ctx, id, settings)
			}
			return func() {
				m.unsaved = m.unsaved[1:]
				m.complain(err)
				m.moved()
			}
		})
	})
}

func (m *model) submit() {
	if strings.TrimSpace(m.editor.text()) == "" && len(m.images) == 0 {
		m.sendHeld()
		return
	}
	text := strings.TrimRight(m.editor.take(), " \n")
	m.completion = completion{}
	name, argument, _ := strings.Cut(text, " ")
	if name, isCommand := strings.CutPrefix(name, "/"); isCommand {
		if own := findCommand(name); own != nil {
			own.run(m, strings.TrimSpace(argument))
			return
		}
	}
	m.send(text)
}

func (m *model) sendHeld() {
	for _, queued := range m.state.Queue {
		if queued.Status == runs.Held {
			m.deliver(runtimes.UserInput{}, "", func(id string, settings runs.Settings) (string, error) {
				return m.chats.SendHeld(m.ctx, id, queued.ID, settings)
			})
			return
		}
	}
}

// takeBack moves the last message that waits into the editor. It reports false if there is none.
func (m *model) takeBack() bool {
	for _, queued := range slices.Backward(m.state.Queue) {
		if queued.Status == runs.Sending {
			continue
		}
		id := m.sessionID
		m.background(func() func() {
			if err := m.chats.Unqueue(id, queued.ID); err != nil {
				return func() { m.complain(err) }
			}
			return func() { m.giveBack(queued.UserInput) }
		})
		return true
	}
	return false
}
