package termchat

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tt "github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
)

// An ownCommand is carried out here. It hides an agent's command of the same name.
type ownCommand struct {
	runtimes.Command
	run func(m *model, argument string)
}

func ownCommands() []ownCommand {
	own := func(names, description string, run func(*model, string)) ownCommand {
		all := strings.Fields(names)
		return ownCommand{Command: runtimes.Command{Name: all[0], Aliases: all[1:], Description: description}, run: run}
	}
	image := own("image", "Attach an image to the next message", (*model).attach)
	image.ArgumentHint = "FILE"
	diff := own("diff", "Show what the session, or one turn, has changed", (*model).showDiff)
	undo := own("undo", "Take back the changes of the last turn, or of another", (*model).undo)
	diff.ArgumentHint, undo.ArgumentHint = "[TURN]", "[TURN]"
	return []ownCommand{
		own("model", "Choose the model", (*model).pickModel),
		own("effort", "Choose how hard the model thinks", (*model).pickEffort),
		own("mode", "Choose the permission mode", (*model).pickMode),
		own("retry", "Send the last message again, in a fork", (*model).retry),
		own("fork edit", "Edit an earlier message, and continue from there in a fork", (*model).pickPrompt),
		diff,
		undo,
		own("redo", "Take back the last undo", (*model).redo),
		own("rewind", "Take the files and the conversation back to an earlier message", (*model).rewind),
		own("handoff", "Hand the work over to another agent", (*model).pickTarget),
		own("wait", "Continue when the usage limit has reset", (*model).waitForReset),
		own("new clear", "Start a new session", (*model).startAnew),
		own("resume", "Switch to another session", (*model).pickSession),
		image,
		own("status usage quota", "Show the session, its context and the usage limits", (*model).showStatus),
		own("detach", "Quit, and leave the run going", func(m *model, _ string) { m.leaving = true }),
		own("quit exit", "Quit", func(m *model, _ string) { m.quit() }),
		own("help", "Show the keys", (*model).showKeys),
	}
}

func findCommand(name string) *ownCommand {
	for _, own := range ownCommands() {
		if own.Name == name || slices.Contains(own.Aliases, name) {
			return &own
		}
	}
	return nil
}

func (m *model) showKeys(string) {
	m.printFacts("Keys", [][2]string{
		{"enter", "Send. During a run the agent reads it at its next step, or it is queued."},
		{"ctrl+j", `New line. So do alt+enter, \ and enter, and in some terminals shift+enter.`},
		{"/ and @", "Complete a command or a file; tab accepts"},
		{"↑ ↓", "Earlier messages. ↑ first takes a queued one back."},
		{"ctrl+r", "Search earlier messages"},
		{"esc", "Stop the run. Twice when idle: go back to an earlier message."},
		{"shift+tab", "Next permission mode"},
		{"ctrl+o", "Show the whole of the last output that was shortened"},
		{"ctrl+c", "Clear the message, else stop the run. Twice: quit."},
		{"ctrl+d", "Quit, or leave the run going"},
	})
}

func (m *model) printFacts(title string, facts [][2]string) {
	const column = 13
	lines := []string{tt.Bold.Paint("● " + title)}
	for _, fact := range facts {
		name := tt.Faint.Paint(fmt.Sprintf("  %-*s ", column, fact[0]))
		lines = append(lines, tt.Hang(name, tt.Wrap(tt.Plain.Paint(fact[1]), m.width-column-3))...)
	}
	m.thread.print(lines)
}

func (m *model) showStatus(string) {
	facts := [][2]string{
		{"Session", orUnknown(m.sessionID)},
		{"Folder", m.settings.Dir},
		{"Model", orUnknown(m.modelName())},
		{"Context", orUnknown(contextDetail(m.thread.context))},
		{"Cost", orUnknown(m.options.FormatCost(m.thread.usage))},
	}
	for _, window := range m.thread.quota.Windows {
		facts = append(facts, [2]string{tt.QuotaWindow(window.Minutes) + " limit", quotaDetail(window)})
	}
	if len(m.thread.quota.Windows) == 0 {
		facts = append(facts, [2]string{"Usage limits", orUnknown("")})
	}
	m.printFacts(m.agent.Name, facts)
}

func (m *model) attach(path string) {
	path = workspace.ExpandHome(strings.Trim(strings.TrimPrefix(path, "@"), `"'`))
	switch {
	case !m.agent.Can.Images:
		m.inform(m.agent.Name + " takes no images.")
		return
	case path == "":
		m.inform("Name the file, as in /image screenshot.png")
		return
	case !filepath.IsAbs(path) && m.options.Machine == "": // An image is always a file of this machine.
		path = filepath.Join(m.settings.Dir, path)
	}
	m.background(func() func() {
		data, err := userfile.Read(path, userfile.Bytes, runtimes.MaxImageBytes)
		if err != nil {
			return func() { m.complain(err) }
		}
		return func() { m.images = append(m.images, runtimes.Image{Data: data}) }
	})
}

// idle reports whether the session has no run. If it has one, it says what to do.
func (m *model) idle() bool {
	busy := m.working() || m.state.Busy()
	if busy {
		m.inform("The agent is still working. Wait for it, or stop it with esc.")
	}
	return !busy
}

// hasTurn reports whether the session is idle and has a message to go on from.
func (m *model) hasTurn() bool {
	if !m.idle() {
		return false
	}
	if len(m.thread.prompts) == 0 {
		m.inform("Nothing has been sent yet.")
	}
	return len(m.thread.prompts) > 0
}

func (m *model) retry(string) {
	if m.hasTurn() {
		i := len(m.thread.prompts) - 1
		latest := m.thread.prompts[i]
		input := runtimes.UserInput{Text: latest.input.Text, Images: latest.input.Images}
		m.undoFrom(i, "retry", func() { m.fork(latest.runID, input) })
	}
}

func (m *model) startAnew(string) {
	if m.idle() {
		m.inTurn(func() {
			m.leaveSession()
			m.printHeader("")
			m.moved()
		})
	}
}

func (m *model) waitForReset(string) {
	if m.state.Limit == nil {
		m.inform("This session has not reached a usage limit.")
		return
	}
	id := m.sessionID
	m.try(func() error { return m.chats.WaitForReset(m.ctx, id) })
}

func (m *model) offerAtLimit() {
	wait := "Wait for the reset, and continue"
	if at := m.state.Limit.ResetsAt; at != nil {
		wait = "Wait until " + clock(*at) + ", and continue"
	}
	m.picker = &menu{title: m.agent.Name + " has reached its usage limit.", escape: "does neither", choices: []choice{
		{label: wait, do: func() { m.waitForReset("") }},
		{label: "Hand the work over to another agent…", do: func() { m.pickTarget("") }},
	}}
}
