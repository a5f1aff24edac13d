package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// todoTools are shown as the list that they keep, and not as calls.
var todoTools = []string{"TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet"}

// A todo is an item of TodoWrite, which has Content, or a task, which has an ID and a Subject.
type todo struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Content string `json:"content"`
	Status  string `json:"status"`
}

// onTodoResult emits the whole list after one of todoTools has succeeded.
func (c *conversation) onTodoResult(parent, tool string, input json.RawMessage) {
	switch tool {
	case "TodoWrite":
		c.turn.EmitUnder(parent, planOf(agentcli.As[struct{ Todos []todo }](input).Todos))
	case "TaskCreate", "TaskUpdate", "TaskList": // Subagents share the session's tasks.
		c.turn.Emit(planOf(c.readTasks()))
	}
}

// readTasks reads Claude Code's own files, since a call names only the task that it changes,
// which may be from an earlier run.
func (c *conversation) readTasks() (tasks []todo) {
	list := cmp.Or(proc.Getenv(c.turn.Environ, "CLAUDE_CODE_TASK_LIST_ID"), c.sessionID)
	dir := filepath.Join(configDir(c.turn.Setup), "tasks", list)
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if strings.HasSuffix(file.Name(), ".json") {
			tasks = append(tasks, readJSON[todo](dir, file.Name()))
		}
	}
	slices.SortFunc(tasks, func(a, b todo) int { // The ids are numbers.
		return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	return tasks
}

func planOf(todos []todo) (plan runtimes.Plan) {
	for _, item := range todos {
		status := runtimes.PlanStatus(item.Status)
		if status != runtimes.PlanInProgress && status != runtimes.PlanCompleted {
			status = runtimes.PlanPending
		}
		if text := cmp.Or(item.Content, item.Subject); text != "" && item.Status != "deleted" {
			plan.Items = append(plan.Items, runtimes.PlanItem{Text: text, Status: status})
		}
	}
	return plan
}
