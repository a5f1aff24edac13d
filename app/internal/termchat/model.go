package termchat

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	tt "github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/internal/filesearch"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

const (
	// batchTime is how long updates collect, so that a flood of them costs few frames.
	batchTime = 15 * time.Millisecond
	spinTime  = 120 * time.Millisecond
)

// A model is the screen's state. Only Bubble Tea's loop touches it: slow work goes through
// background, and comes back as a function for that loop to call.
type model struct {
	ctx     context.Context
	options Options
	chats   Chats
	files   Files
	cmds    []tea.Cmd

	session
	agent          runs.Description
	models         []doctor.Model
	agentCommands  []runtimes.Command
	commandsWanted bool

	editor     *editor
	images     []runtimes.Image
	completion completion
	// editing is the run whose prompt the draft replaces, in a fork.
	editing string
	// picker is a menu that the user has opened. It comes before a request.
	picker *menu
	asking *asking
	// answered is a request whose answer is on its way.
	answered string
	// hint replaces the footer until the next key.
	hint    string
	lastKey string

	width, height int
	colors        colorprofile.Profile
	blurred       bool
	printing      bool
	spinning      bool
	leaving       bool
}

func newModel(ctx context.Context, options Options) *model {
	m := &model{
		ctx: ctx, options: options, chats: options.Chats,
		editor: newEditor("Type a message, / for commands, @ for files"),
		colors: colorprofile.Detect(options.Screen, os.Environ()),
	}
	m.files = cmp.Or[Files](options.Files, new(filesearch.Finder))
	m.settings = options.Settings
	m.thread = newThread(0)
	return m
}

func (m *model) Init() tea.Cmd { return nil }

// start waits for the terminal's size, which all text is wrapped to.
func (m *model) start() {
	m.listen()
	m.loadAgentLists()
	dir := m.settings.Dir
	m.background(func() func() {
		prompts, _ := m.options.Library.Prompts(m.ctx, dir) // The history is a convenience.
		return func() { m.editor.history = append(prompts, m.editor.history...) }
	})
	if m.options.SessionID == "" {
		m.printHeader("")
	} else {
		m.open(m.options.SessionID, &m.options.Settings)
	}
	m.images = m.options.Input.Images
	if text := m.options.Input.Text; text != "" {
		m.send(text)
	}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case func():
		msg()
	case tea.WindowSizeMsg:
		m.resize(msg)
	case tea.KeyPressMsg:
		m.key(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.FocusMsg:
		m.blurred = false
	case tea.BlurMsg:
		m.blurred = true
	}
	m.spin()
	m.flush()
	cmds := m.cmds
	m.cmds = nil
	return m, tea.Batch(cmds...)
}

func (m *model) resize(size tea.WindowSizeMsg) {
	first := m.width == 0
	m.width, m.height = sizeOf(size)
	m.thread.width = m.width
	m.editor.area.MaxHeight = max(1, min(editorLines, m.height/3))
	m.editor.area.SetWidth(m.width)
	if first {
		m.start()
	}
}

// background does work on another goroutine, and then calls what it returns, if anything.
func (m *model) background(work func() func()) {
	m.cmds = append(m.cmds, func() tea.Msg {
		if then := work(); then != nil {
			return then
		}
		return nil
	})
}

// try does work in the background, and shows its error.
func (m *model) try(work func() error) {
	m.background(func() func() {
		err := work()
		return func() { m.complain(err) }
	})
}

func (m *model) after(delay time.Duration, then func()) {
	m.cmds = append(m.cmds, tea.Tick(delay, func(time.Time) tea.Msg { return then }))
}

func (m *model) listen() {
	m.background(func() func() {
		time.Sleep(batchTime)
		updates := m.options.Inbox.take(m.ctx)
		return func() {
			for _, update := range updates {
				m.apply(update)
			}
			m.listen()
		}
	})
}

// spin redraws the spinner and its clock for as long as they are shown.
func (m *model) spin() {
	if m.spinning || !m.working() || m.asking != nil {
		return
	}
	m.spinning = true
	m.after(spinTime, func() { m.spinning = false })
}

// flush prints the finished lines. Commands run side by side, so only one prints at a time.
func (m *model) flush() {
	switch {
	case m.printing:
	case len(m.thread.finished) > 0:
		var text strings.Builder
		writer := colorprofile.Writer{Forward: &text, Profile: m.colors}
		_, _ = writer.WriteString(strings.Join(m.thread.finished, "\n"))
		if text.Len() == 0 {
			text.WriteString(" ") // An empty text would print no line.
		}
		m.thread.finished = nil
		m.printing = true
		printed := func() tea.Msg { return func() { m.printing = false } }
		m.cmds = append(m.cmds, tea.Sequence(tea.Println(text.String()), printed))
	case m.leaving && !m.moving && m.stopping == 0:
		m.cmds = append(m.cmds, tea.Quit)
	}
}

// ring sounds the bell, if the user is in another window.
func (m *model) ring() {
	if m.blurred {
		m.cmds = append(m.cmds, tea.Raw("\a"))
	}
}

func (m *model) complain(err error) {
	if err != nil {
		m.thread.say(tt.Red, "✗", problem.Advise(err).Error())
	}
}

func (m *model) inform(text string) { m.thread.say(tt.Faint, "·", text) }
