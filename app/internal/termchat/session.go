package termchat

import (
	"time"

	"github.com/paddock-app/paddock/app/internal/runs"
	tt "github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/app/internal/workspace/review"
	"github.com/paddock-app/paddock/runtimes"
)

// A session is what the model knows of the conversation that it shows.
type session struct {
	sessionID string
	settings  runs.Settings
	state     runs.State
	seq       int64
	thread    *thread
	busySince time.Time

	// moving is set during a call that may lead to another session. Until it has returned,
	// further such calls wait in moves, so that they go to that session and keep their order.
	moving bool
	moves  []func()
	// unsaved holds the changes of the settings that have yet to reach the session.
	unsaved []func(*runs.Settings)
	// opening is set while a snapshot is read. The updates that come meanwhile wait in early.
	opening bool
	early   []runs.Update
	// sent counts the messages that no state shows yet.
	sent int
	// stopping counts the stops that are on their way, and stopped is set once the run has had one.
	stopping int
	stopped  bool
}

func (m *model) working() bool { return m.state.Running || m.sent > 0 }

// inTurn runs a move once those before it are over. A move ends by calling moved.
func (m *model) inTurn(move func()) {
	if m.moving {
		m.moves = append(m.moves, move)
		return
	}
	m.moving = true
	move()
}

func (m *model) moved() {
	m.moving = false
	if len(m.moves) > 0 {
		next := m.moves[0]
		m.moves = m.moves[1:]
		m.inTurn(next)
	}
}

// open shows a session. Without settings, it gets those that it has stored.
func (m *model) open(id string, settings *runs.Settings) {
	m.inTurn(func() { m.load(id, settings, false) })
}

// reload ends a move by catching up with the session, if one is still shown.
func (m *model) reload() {
	if m.sessionID != "" {
		m.load(m.sessionID, nil, false)
		return
	}
	m.opening = false
	m.early = nil
	m.moved()
}

// load ends a move by taking a snapshot.
func (m *model) load(id string, settings *runs.Settings, isNew bool) {
	m.opening = true
	before := m.settings
	agent := m.agent
	m.background(func() func() {
		snapshot, err := m.chats.Snapshot(m.ctx, id)
		if settings != nil {
			snapshot.Settings = *settings
		}
		if err == nil && !sameAgent(before, snapshot.Settings) {
			agent, err = m.chats.Describe(m.ctx, snapshot.Settings)
		}
		turns, _ := m.options.Changes.Turns(m.ctx, id) // /diff asks again, and reports the error.
		return func() {
			m.opening = false
			if err == nil {
				m.show(id, snapshot, turns, agent, isNew)
			}
			m.complain(err)
			early := m.early
			m.early = nil
			for _, update := range early {
				m.apply(update)
			}
			m.moved()
		}
	})
}

func (m *model) show(id string, snapshot runs.Snapshot, turns review.Turns, agent runs.Description, isNew bool) {
	if id != m.sessionID {
		// A new session has its header, and the user may have changed its settings since sending.
		if !isNew {
			m.switchTo(snapshot, agent)
		}
		m.sessionID = id
		m.chats.DropOrigin()
	}
	for _, event := range m.thread.seen.unseen(snapshot.Events) {
		m.thread.add(event)
		m.printChanged(turns, event)
	}
	m.seq = snapshot.Seq
	m.setState(snapshot.State)
	m.markRead()
}

func (m *model) markRead() {
	if id := m.sessionID; id != "" {
		m.background(func() func() {
			_ = m.options.Library.MarkRead(m.ctx, id) // At worst it stays marked as unread.
			return nil
		})
	}
}

func (m *model) switchTo(snapshot runs.Snapshot, agent runs.Description) {
	before := m.settings
	m.leaveSession()
	m.takeSettings(snapshot.Settings)
	m.setAgent(agent)
	m.printHeader(snapshot.Session.Title)
	if !sameAgent(before, m.settings) {
		m.loadAgentLists()
	}
}

// takeSettings takes the session's settings, with what the user has changed since.
func (m *model) takeSettings(settings runs.Settings) {
	same := sameAgent(m.settings, settings)
	m.settings = settings
	if same {
		for _, change := range m.unsaved {
			change(&m.settings)
		}
	}
}

func sameAgent(a, b runs.Settings) bool { return a.Target() == b.Target() && a.Dir == b.Dir }

// leaveSession stops showing the session. A run of it goes on.
func (m *model) leaveSession() {
	m.thread.endText()
	if id := m.sessionID; id != "" {
		m.background(func() func() {
			m.chats.Forget(id)
			return nil
		})
	}
	next := newThread(m.width)
	next.finished = m.thread.finished
	next.verbatim = m.thread.verbatim
	next.quota = m.thread.quota
	m.thread = next
	m.sessionID = ""
	m.editing = ""
	m.setState(runs.State{})
}

func (m *model) setAgent(agent runs.Description) {
	if agent.Name != m.agent.Name || agent.Account != m.agent.Account {
		m.thread.quota = runtimes.Quota{}
	}
	m.agent = agent
	m.thread.verbatim = !agent.Can.ModelSelection
}

// loadAgentLists gets ready what the footer needs.
func (m *model) loadAgentLists() {
	m.models = nil
	m.agentCommands = nil
	m.commandsWanted = false
	settings, account := m.settings, m.agent.Account
	m.background(func() func() {
		quota, _ := m.options.Library.Quota(m.ctx, settings.Runtime, account) // It stays unknown.
		return func() {
			if settings.Runtime == m.settings.Runtime && m.thread.quota.Windows == nil {
				m.thread.quota = quota
			}
		}
	})
	if m.agent.Can.ModelSelection {
		m.background(func() func() {
			models, _ := m.chats.Models(m.ctx, settings) // /model asks again, and reports the error.
			return func() {
				if settings.Target() == m.settings.Target() {
					m.models = models
				}
			}
		})
	}
}

func (m *model) printHeader(title string) {
	header := tt.Bold.Paint(m.agent.Name) + tt.Faint.Paint(" in "+m.folder())
	if title != "" {
		header += tt.Faint.Paint(" · " + tt.OneLine(title))
	}
	m.thread.print([]string{tt.Cut(tt.Magenta.Paint("◆ ")+header, m.width)})
}

func (m *model) apply(update runs.Update) {
	if m.opening {
		m.early = append(m.early, update)
		return
	}
	if update.SessionID != m.sessionID || update.Seq <= m.seq && !update.Reset {
		return
	}
	if update.Reset {
		m.opening = true
		m.inTurn(m.reload)
		return
	}
	m.seq = update.Seq
	if update.Event != nil {
		m.thread.add(*update.Event)
		m.followChanges(*update.Event)
	}
	if update.Settings != nil {
		m.takeSettings(*update.Settings)
	}
	if update.State != nil {
		m.setState(*update.State)
	}
	if update.HandedTo != "" {
		m.open(update.HandedTo, nil)
	}
}

func (m *model) setState(state runs.State) {
	before := m.state
	if state.Running && !before.Running && time.Since(m.busySince) > time.Second && m.sent == 0 {
		m.busySince = time.Now()
	}
	m.state = state
	m.stopped = m.stopped && state.Busy()
	m.followRequests()
	if state.Problem != "" && state.Problem != before.Problem {
		m.thread.say(tt.Red, "✗", state.Problem)
	}
	if before.Running && !state.Running {
		m.ring()
		m.markRead()
	}
	if state.Limit != nil && before.Limit == nil && !state.Busy() && m.picker == nil && m.editor.empty() {
		m.offerAtLimit()
	}
}
