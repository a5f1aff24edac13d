package termchat

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"

	"github.com/paddock-app/paddock/app/internal/history"
	tt "github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/store"
)

// ErrCancelled means that the user chose nothing.
var ErrCancelled = errors.New("nothing was chosen")

// PickSession lets the user search and choose a session. It leaves nothing on the screen.
func PickSession(
	ctx context.Context, keyboard io.Reader, screen io.Writer, list []history.Session,
) (history.Session, error) {
	var chosen history.Session
	err := runMenu(ctx, keyboard, screen, sessionMenu(list, func(session history.Session) { chosen = session }))
	return chosen, err
}

// PickTarget lets the user choose an agent.
func PickTarget(ctx context.Context, keyboard io.Reader, screen io.Writer, list []Target) (Target, error) {
	var chosen Target
	u := &menu{title: "Chat with", filters: len(list) > 9, escape: "quits"}
	for _, target := range list {
		u.choices = append(u.choices, choice{
			label: target.Name, detail: target.Detail, do: func() { chosen = target },
		})
	}
	err := runMenu(ctx, keyboard, screen, u)
	return chosen, err
}

func sessionMenu(sessions []history.Session, choose func(history.Session)) *menu {
	u := &menu{title: "Resume a session", filters: true, escape: "closes"}
	for _, session := range sessions {
		facts := []string{session.Runtime, humanize.Time(session.UpdatedAt)}
		if session.Agent != "" {
			facts[0] = session.Agent
		}
		if session.Status == store.StatusRunning {
			facts = append(facts, "running")
		}
		u.choices = append(u.choices, choice{
			label: cmp.Or(session.Title, "Untitled"), detail: strings.Join(facts, " · "),
			do: func() { choose(session) },
		})
	}
	return u
}

// A loneMenu is a program that is only a menu.
type loneMenu struct {
	menu          *menu
	width, height int
	over, chosen  bool
}

// newProgram leaves signals to whoever made ctx.
func newProgram(ctx context.Context, model tea.Model, keyboard io.Reader, screen io.Writer) *tea.Program {
	return tea.NewProgram(model,
		tea.WithContext(ctx), tea.WithInput(keyboard), tea.WithOutput(screen), tea.WithoutSignalHandler())
}

func runMenu(ctx context.Context, keyboard io.Reader, screen io.Writer, u *menu) error {
	lone := &loneMenu{menu: u}
	_, err := newProgram(ctx, lone, keyboard, screen).Run()
	if err == nil && !lone.chosen {
		return ErrCancelled
	}
	return err
}

func (l *loneMenu) Init() tea.Cmd { return nil }

func (l *loneMenu) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		l.width, l.height = sizeOf(msg)
	case tea.PasteMsg:
		l.menu.paste(msg.Content)
	case tea.KeyPressMsg:
		if l.over {
			break
		}
		action, _ := l.menu.key(msg)
		if action != nil {
			action()
			l.chosen = true
		}
		l.over = l.chosen || msg.String() == "esc" || msg.String() == "ctrl+c" || msg.String() == "ctrl+d"
	}
	if l.over {
		return l, tea.Quit
	}
	return l, nil
}

func (l *loneMenu) View() tea.View {
	if l.over || l.width == 0 {
		return tea.NewView("")
	}
	lines, cursor := l.menu.view(l.width, l.height-2)
	view := tea.NewView(strings.Join(append(lines, tt.Cut(tt.Faint.Paint(l.menu.hint()), l.width)), "\n"))
	view.Cursor = cursor
	return view
}

// sizeOf gives the classic size to a terminal that reports none.
func sizeOf(size tea.WindowSizeMsg) (width, height int) {
	if size.Width <= 0 || size.Height <= 0 {
		return 80, 24
	}
	return size.Width, size.Height
}

// A Target is an agent to choose.
type Target struct{ Name, Detail string }
