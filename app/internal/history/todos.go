package history

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A todo has the fields of every agent's to-do tool.
type todo struct {
	Content, Step, Subject, Description string
	Status                              string
	ID                                  string `json:"taskId"`
}

func (t todo) text() string { return cmp.Or(t.Content, t.Step, t.Subject, t.Description) }

var (
	// listTools give the whole list each time.
	listTools = []string{"TodoWrite", "todowrite", "todo_write", "write_todos", "update_plan"}
	// taskTools are Claude Code's, whose tasks come one by one and are numbered in their results.
	taskTools  = []string{"TaskCreate", "TaskUpdate"}
	taskNumber = lazyregexp.New(`#(\d+)`)
)

// A todoList replays an agent's to-do tools.
type todoList struct {
	todos []todo
	// created has the place of the task that each call made.
	created map[string]int
}

// take reports whether a message is a call that changed the list.
func (l *todoList) take(m store.Message) bool {
	if i, ok := l.created[m.CallID]; ok && m.Kind == store.KindToolResult && i < len(l.todos) {
		if found := taskNumber().FindStringSubmatch(m.Text); found != nil {
			l.todos[i].ID = found[1]
		}
	}
	switch {
	case m.Kind != store.KindToolCall:
		return false
	case slices.Contains(listTools, m.ToolName):
		var lists struct{ Todos, Plan []todo }
		_ = json.Unmarshal(m.Input, &lists)
		l.todos = slices.Concat(lists.Todos, lists.Plan)
		return true
	case m.ToolName == "TaskCreate":
		if l.created == nil {
			l.created = map[string]int{}
		}
		l.created[m.CallID] = len(l.todos)
		l.todos = append(l.todos, todoIn(m))
		return true
	case m.ToolName == "TaskUpdate":
		return l.update(todoIn(m))
	default:
		return false
	}
}

func (l *todoList) update(change todo) bool {
	for i, t := range slices.Backward(l.todos) { // The numbers may have started again.
		if t.ID == change.ID {
			l.todos[i].Status = cmp.Or(change.Status, t.Status)
			l.todos[i].Subject = cmp.Or(change.Subject, t.Subject)
			return true
		}
	}
	return false
}

// items leaves out what was dropped.
func (l *todoList) items() (items []runtimes.PlanItem) {
	for _, t := range l.todos {
		status := runtimes.PlanStatus(t.Status)
		if status != runtimes.PlanCompleted && status != runtimes.PlanInProgress {
			status = runtimes.PlanPending
		}
		if t.Status != "cancelled" && t.Status != "deleted" && t.text() != "" {
			items = append(items, runtimes.PlanItem{Text: t.text(), Status: status})
		}
	}
	return items
}

func todoIn(m store.Message) (t todo) {
	_ = json.Unmarshal(m.Input, &t)
	return t
}

// openTodos also reports whether the agent kept a list at all.
func openTodos(messages []store.Message) (open []string, kept bool) {
	var list todoList
	for _, m := range messages {
		kept = list.take(m) || kept
	}
	for _, item := range list.items() {
		if item.Status != runtimes.PlanCompleted {
			open = append(open, item.Text)
		}
	}
	return open, kept
}

// withTodos returns messages as they are shown: each call of a to-do tool has the list as it left it.
func withTodos(stored []store.Message) []Message {
	messages := viewsOf(stored, messageOf)
	var list todoList
	for i, m := range stored {
		if list.take(m) {
			messages[i].Todos = list.items()
		}
	}
	return messages
}

// Checklist words to-dos as Markdown does, one to a line.
func Checklist(items []runtimes.PlanItem) string {
	var lines []string
	for _, item := range items {
		text := strings.Join(strings.Fields(item.Text), " ")
		switch item.Status {
		case runtimes.PlanCompleted:
			lines = append(lines, "- [x] "+text)
		case runtimes.PlanInProgress:
			lines = append(lines, "- [ ] "+text+" (in progress)")
		default:
			lines = append(lines, "- [ ] "+text)
		}
	}
	return strings.Join(lines, "\n")
}
