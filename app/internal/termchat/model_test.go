package termchat

import (
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
)

var enterKey = tea.KeyPressMsg{Code: tea.KeyEnter}

// newStill returns a model with no loop, so that its background work and its delays wait for the test.
func newStill(t *testing.T) (*model, *scene) {
	s := &scene{t: t, calls: make(chan string, 100)}
	m := newModel(t.Context(), Options{Chats: s, Library: s, Changes: s})
	m.width, m.height = 80, 20
	m.thread.width = m.width
	m.sessionID = "s"
	return m, s
}

// finishWork does the background work, and all that follows from it.
func (m *model) finishWork() {
	for len(m.cmds) > 0 {
		cmd := m.cmds[0]
		m.cmds = m.cmds[1:]
		if then, ok := cmd().(func()); ok {
			then()
		}
	}
}

func (m *model) pend(ids ...string) {
	state := runs.State{Running: true}
	for _, id := range ids {
		state.Pending = append(state.Pending, runtimes.PermissionRequest{ID: id, ToolName: "Bash"})
	}
	m.setState(state)
}

func TestASecondEnterDoesNotAllowTheRequestThatTheFirstUncovered(t *testing.T) {
	for name, cover := range map[string]func(*model){
		"a draft":  func(m *model) { m.paste("wait") },
		"a picker": func(m *model) { m.picker = &menu{choices: []choice{{label: "small", do: func() {}}}} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, _ := newStill(t)
			m.pend("1")
			m.finishWork()
			cover(m)
			m.key(enterKey)
			m.key(enterKey)
			require.Empty(t, m.answered)

			m.finishWork()
			m.key(enterKey)
			require.Equal(t, "1", m.answered)
		})
	}
}

func TestAReasonThatIsBeingTypedOutlivesItsRequest(t *testing.T) {
	for _, next := range [][]string{nil, {"2"}} {
		m, _ := newStill(t)
		m.pend("1")
		m.asking.ready = true
		m.key(tea.KeyPressMsg{Code: '3', Text: "3"})
		m.paste("use the other folder")
		m.pend(next...)
		require.Equal(t, "use the other folder", m.editor.text())
	}
}

func TestAModeChosenDuringASendIsNotUndoneByThatRunsSettings(t *testing.T) {
	m, s := newStill(t)
	m.send("go")
	m.setMode(runtimes.ModePlan)
	m.apply(runs.Update{SessionID: "s", Seq: 1, Settings: &runs.Settings{PermissionMode: runtimes.ModeAcceptEdits}})
	require.Equal(t, runtimes.ModePlan, m.settings.PermissionMode)
	m.finishWork()
	s.called("send go")
	s.called("configure plan")
}

func TestAnEditedMessageThatComesBackIsStillAnEdit(t *testing.T) {
	m, _ := newStill(t)
	m.editing = "r1"
	m.send("/nope")
	m.finishWork()
	require.Equal(t, "/nope", m.editor.text())
	require.Equal(t, "r1", m.editing)
}
