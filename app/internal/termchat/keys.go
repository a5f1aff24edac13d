package termchat

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	tt "github.com/paddock-app/paddock/app/internal/termtext"
)

// activeMenu returns the menu that has the keys, if any. A request leaves them to a draft,
// so that a word that is being typed never answers it.
func (m *model) activeMenu() *menu {
	switch {
	case m.picker != nil:
		return m.picker
	case m.asking != nil && m.asking.ready && (m.editor.empty() || m.asking.focused):
		return m.asking.menu
	}
	return nil
}

func (m *model) paste(text string) {
	if u := m.activeMenu(); u != nil && (u.entry != nil || u.filters) {
		u.paste(text)
		return
	}
	m.editor.paste(text)
	m.complete()
}

func (m *model) key(key tea.KeyPressMsg) {
	covered := m.coversRequest()
	m.dispatch(key)
	if covered && m.asking != nil && !m.coversRequest() {
		m.delayRequest()
	}
}

func (m *model) dispatch(key tea.KeyPressMsg) {
	name := key.String()
	repeated := name == m.lastKey && m.hint != ""
	m.lastKey = name
	m.hint = ""
	if name == "ctrl+z" {
		m.cmds = append(m.cmds, tea.Suspend)
		return
	}
	if m.leaving || m.menuKey(key) || m.completionKey(name) {
		return
	}
	switch name {
	case "enter":
		m.enter()
	case "esc":
		m.escape(repeated)
	case "ctrl+c":
		m.interrupt(repeated)
	case "tab":
		if m.asking != nil {
			m.asking.focused = !m.asking.focused
		}
	case "shift+tab":
		m.nextMode()
	case "ctrl+r":
		m.searchHistory()
	case "ctrl+o":
		m.showShortened()
	case "ctrl+l":
		m.cmds = append(m.cmds, tea.ClearScreen)
	default:
		m.edit(key)
	}
}

// menuKey reports whether a menu has used the key.
func (m *model) menuKey(key tea.KeyPressMsg) bool {
	u := m.activeMenu()
	if u == nil {
		return false
	}
	action, used := u.key(key)
	isPicker := u == m.picker
	closes := key.String() == "esc" || key.String() == "ctrl+c"
	if isPicker && (action != nil || !used && (closes || key.Text != "")) {
		m.picker = nil
		used = used || closes
	}
	if action != nil {
		action()
	}
	return used || m.picker != nil
}

func (m *model) enter() {
	if strings.HasSuffix(m.editor.beforeCursor(), `\`) {
		m.editor.replaceBeforeCursor(`\`, "\n")
	} else {
		m.submit()
	}
}

func (m *model) edit(key tea.KeyPressMsg) {
	e := m.editor
	switch name := key.String(); {
	case name == "ctrl+d" && e.empty():
		m.quit()
	case name == "backspace" && e.empty() && len(m.images) > 0:
		m.images = m.images[:len(m.images)-1]
	case name == "up" && e.empty() && m.takeBack():
	case (name == "up" || name == "ctrl+p") && e.atTop():
		e.recall(1)
		m.completion = completion{}
	case (name == "down" || name == "ctrl+n") && e.atBottom():
		e.recall(-1)
		m.completion = completion{}
	default:
		if m.asking != nil {
			m.asking.focused = false
		}
		e.key(key)
		m.complete()
	}
}

func (m *model) escape(repeated bool) {
	switch {
	case m.editing != "":
		m.editing = ""
		m.images = nil
		m.editor.take()
	case m.working() || m.state.Busy():
		m.stop()
	case !m.editor.empty() || len(m.thread.prompts) == 0:
	case repeated:
		m.pickPrompt("")
	default:
		m.hint = "Press esc again to go back to an earlier message."
	}
}

func (m *model) interrupt(repeated bool) {
	switch {
	case !m.editor.empty():
		m.editing = ""
		m.editor.take() // Up brings it back.
		m.completion = completion{}
	case repeated:
		m.leaving = true
	case m.working() || m.state.Busy():
		m.stop()
		m.hint = "Press ctrl+c again to quit."
	default:
		m.hint = "Press ctrl+c again to quit."
	}
}

// quit asks what is to become of a run.
func (m *model) quit() {
	if !m.working() && !m.state.Busy() {
		m.leaving = true
		return
	}
	m.picker = &menu{title: "The agent is still working.", escape: "stays here", choices: []choice{
		{label: "Leave it running", do: func() { m.leaving = true }},
		{label: "Stop it and quit", do: m.stopAndQuit},
	}}
}

func (m *model) stopAndQuit() {
	m.leaving = true
	m.stop()
}

func (m *model) showShortened() {
	if m.thread.shortened == "" {
		m.hint = "Nothing has been shortened."
		return
	}
	m.thread.print(strings.Split(tt.Plain.Paint(m.thread.shortened), "\n"))
	m.thread.shortened = ""
}
