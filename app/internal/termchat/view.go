package termchat

import (
	"cmp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/runs"
	tt "github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/runtimes"
)

// View puts what takes keys at the bottom. Where the terminal is too low, the top is left out.
func (m *model) View() tea.View {
	if m.width == 0 || m.leaving {
		return tea.NewView("")
	}
	controls, cursor := m.controls()
	var lines []string
	for _, line := range last(slices.Concat(m.thread.live(), m.progress(), m.queue()), m.height) {
		lines = append(lines, strings.Split(ansi.Hardwrap(line, m.width, true), "\n")...)
	}
	lines = last(slices.Concat(lines, []string{""}, controls), m.height-1)
	view := tea.NewView(strings.Join(lines, "\n"))
	view.ReportFocus = true
	if cursor != nil {
		cursor.Y = max(0, cursor.Y+len(lines)-len(controls))
		view.Cursor = cursor
	}
	return view
}

// controls draws the menu, the editor and the footer.
func (m *model) controls() (lines []string, cursor *tea.Cursor) {
	rule := tt.Faint.Paint(strings.Repeat("─", m.width))
	shown := m.picker
	if shown == nil && m.asking != nil {
		shown = m.asking.menu
	}
	active := m.activeMenu()
	if shown != nil {
		lines, cursor = shown.view(m.width, m.height-3)
		lines = append([]string{rule}, lines...)
		if cursor != nil {
			cursor.Y++
		}
		if shown == m.picker || m.editor.empty() {
			return append(lines, rule, m.footer()), cursor
		}
	}
	lines = append(lines, rule)
	if active == nil {
		cursor = m.editor.area.Cursor()
		cursor.Y += len(lines)
	}
	lines = append(append(lines, m.editor.lines()...), rule)
	if len(m.completion.offers) > 0 {
		return append(lines, m.completion.lines(m.width, max(1, min(completionRows, m.height-len(lines)-2)))...), cursor
	}
	return append(lines, m.footer()), cursor
}

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// progress is the one line that says what the run is waiting for.
func (m *model) progress() []string {
	limit := m.state.Limit
	switch {
	case m.options.Machine != "" && m.options.Offline():
		lost := tt.Yellow.Paint("Reconnecting to "+m.options.Machine) + tt.Faint.Paint(" · a run there goes on")
		return []string{"", tt.Cut(lost, m.width)}
	case m.asking != nil:
		return nil
	case m.working():
		elapsed := time.Since(m.busySince)
		doing := tt.Magenta.Paint(string(spinner[int(elapsed/spinTime)%len(spinner)]) + " ")
		if m.stopping > 0 || m.stopped {
			return []string{"", doing + "Stopping"}
		}
		doing += cmp.Or(tt.Yellow.Paint(tt.OneLine(m.thread.retrying)), "Working")
		facts := tt.Faint.Paint(" · " + elapsed.Truncate(time.Second).String() + " · esc stops")
		return []string{"", tt.Cut(doing, m.width-ansi.StringWidth(facts)) + facts}
	case limit != nil && limit.Waiting:
		text := "◷ Waiting for the usage limit to reset"
		if limit.ResetsAt != nil {
			text += " (" + clock(*limit.ResetsAt) + ")"
		}
		return []string{"", tt.Yellow.Paint(text) + tt.Faint.Paint(" · esc cancels")}
	case limit != nil && m.picker == nil:
		return []string{"", tt.Yellow.Paint("The usage limit is reached. Use /wait or /handoff.")}
	}
	return nil
}

var queueLabels = map[runs.QueueStatus]string{
	runs.Sending: "not read yet",
	runs.Queued:  "queued · ↑ edits",
	runs.Held:    "not sent · enter sends · ↑ edits",
}

func (m *model) queue() (lines []string) {
	for _, queued := range m.state.Queue {
		label := tt.Faint.Paint("  (" + queueLabels[queued.Status] + ")")
		text := tt.Plain.Paint("↳ " + tt.OneLine(opening(queued.Text)))
		lines = append(lines, tt.Cut(text, m.width-ansi.StringWidth(label))+label)
	}
	if len(lines) > 0 {
		lines = slices.Insert(lines, 0, "")
	}
	return lines
}

func (m *model) footer() string {
	hint := m.hint
	switch active := m.activeMenu(); {
	case hint != "":
	case active != nil:
		hint = active.hint()
	case m.asking != nil && !m.editor.empty():
		hint = "tab answers the request · enter sends your message"
	case m.editing != "":
		hint = "enter sends this in a fork · esc cancels"
	default:
		return m.statusLine()
	}
	return tt.Cut(tt.Faint.Paint("  "+hint), m.width)
}

var modeStyles = map[runtimes.PermissionMode]tt.Style{
	runtimes.ModeAcceptEdits: tt.Green, runtimes.ModePlan: tt.Cyan, runtimes.ModeBypass: tt.Red,
}

// statusLine has the settings on the left, and on the right as many gauges as fit.
func (m *model) statusLine() string {
	var images string
	if len(m.images) > 0 {
		images = plural.Count(len(m.images), "image") + " attached"
	}
	mode := cmp.Or(modeStyles[m.mode()], tt.Faint).Paint(string(m.mode()))
	if inForce := m.state.Mode; m.state.Running && inForce != "" && inForce != m.mode() {
		mode = cmp.Or(modeStyles[inForce], tt.Faint).Paint(string(inForce)+", then ") + mode
	}
	modelInForce := tt.OneLine(m.modelName() + " " + cmp.Or(m.settings.Effort, m.agent.Effort))
	left := "  " + join(tt.Cyan.Paint(images), mode, tt.Faint.Paint(modelInForce))
	gauges := []string{contextGauge(m.thread.context, m.agent.Can.Commands)}
	for _, window := range m.thread.quota.Windows {
		gauges = append(gauges, quotaGauge(window))
	}
	gauges = append(gauges, tt.Faint.Paint(m.options.FormatCost(m.thread.usage)))
	leftAtLeast := min(ansi.StringWidth(left)+2, m.width/2)
	for len(gauges) > 0 && ansi.StringWidth(join(gauges...))+leftAtLeast > m.width {
		gauges = gauges[:len(gauges)-1]
	}
	right := join(gauges...)
	room := m.width - ansi.StringWidth(right)
	left = tt.Cut(left, room-2)
	return left + strings.Repeat(" ", max(0, room-ansi.StringWidth(left))) + right
}

func join(parts ...string) string {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	return strings.Join(parts, tt.Faint.Paint(" · "))
}
