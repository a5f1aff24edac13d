package history

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/store"
)

// A todo has the fields of every agent's to-do tool.
type todo struct {
	Content, Step, Subject, Description string
	Status                              string
	ID                                  string `json:"taskId"`
}

func (t todo) text() string { return cmp.Or(t.Content, t.Step, t.Subject, t.Description) }

var taskNumber = lazyregexp.New(`#(\d+)`)

// openTodos replays an agent's to-do tools, and reports whether it used any. Most give
// the whole list each time. Claude Code's tasks come one by one, numbered in their results.
func openTodos(messages []store.Message) (open []string, kept bool) {
	var todos []todo
	created := map[string]int{}
	for _, m := range messages {
		if i, ok := created[m.CallID]; ok && m.Kind == store.KindToolResult && i < len(todos) {
			if found := taskNumber().FindStringSubmatch(m.Text); found != nil {
				todos[i].ID = found[1]
			}
		}
		if m.Kind != store.KindToolCall {
			continue
		}
		switch m.ToolName {
		case "TodoWrite", "todowrite", "write_todos", "update_plan":
			var lists struct{ Todos, Plan []todo }
			_ = json.Unmarshal(m.Input, &lists)
			todos, kept = slices.Concat(lists.Todos, lists.Plan), true
		case "TaskCreate":
			created[m.CallID] = len(todos)
			todos, kept = append(todos, todoIn(m)), true
		case "TaskUpdate":
			update := todoIn(m)
			if i := slices.IndexFunc(todos, func(t todo) bool { return t.ID == update.ID }); i >= 0 {
				todos[i].Status = cmp.Or(update.Status, todos[i].Status)
				todos[i].Subject = cmp.Or(update.Subject, todos[i].Subject)
			}
		}
	}
	for _, t := range todos {
		if !slices.Contains([]string{"completed", "cancelled", "deleted"}, t.Status) && t.text() != "" {
			open = append(open, t.text())
		}
	}
	return open, kept
}

func todoIn(m store.Message) (t todo) {
	_ = json.Unmarshal(m.Input, &t)
	return t
}
