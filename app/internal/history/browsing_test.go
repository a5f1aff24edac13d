package history

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

// claudeLine has an answer's usage, which a test prices at a dollar.
func claudeLine(kind string, at time.Time, content string) string {
	stamp, _ := json.Marshal(at)
	return fmt.Sprintf(`{"type":%q,"uuid":%s,"timestamp":%[2]s,"cwd":"/work","message":`+
		`{"id":%[2]s,"model":"m","usage":{"output_tokens":1000},"content":%[3]s}}`+"\n", kind, stamp, content)
}

func TestEachTodoCallShowsTheListAsItLeftIt(t *testing.T) {
	h, ctx := newTestHome(t), t.Context()
	at := time.Now()
	call := func(tool, input, output string) string {
		at = at.Add(time.Minute)
		id := at.Format(time.TimeOnly)
		return claudeLine("assistant", at, fmt.Sprintf(`[{"type":"tool_use","id":%q,"name":%q,"input":%s}]`, id, tool, input)) +
			claudeLine("user", at.Add(time.Second), fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q,"content":%q}]`, id, output))
	}
	h.add(".claude/projects/p/s.jsonl", claudeLine("user", at, `"Go"`)+
		call("TaskCreate", `{"subject":"Dig"}`, "Task #1 created")+call("TaskCreate", `{"subject":"Plant"}`, "Task #2 created")+
		call("TaskUpdate", `{"taskId":"1","status":"completed"}`, "Updated")+call("TaskUpdate", `{"taskId":"9"}`, "No such task")+
		call("TodoWrite", `{"todos":[{"content":"Water","status":"in_progress"}]}`, "Done"))
	h.sync()
	want := []string{"", "- [ ] Dig", "- [ ] Dig\n- [ ] Plant", "- [x] Dig\n- [ ] Plant", "", "- [ ] Water (in progress)"}

	reader := h.NewReader()
	outline, err := reader.Outline(ctx, "claude:s", 0)
	require.NoError(t, err)
	var got []string
	for _, entry := range outline.Entries {
		step, err := reader.Step(ctx, entry)
		require.NoError(t, err)
		got = append(got, Checklist(step.Message.Todos))
	}
	require.Equal(t, want, got)
	for _, format := range []string{"md", "html"} {
		var export strings.Builder
		require.NoError(t, h.Export(ctx, &export, "claude:s", format))
		require.Contains(t, export.String(), want[3])
	}
}

func TestTheBudgetWarnsOfThisMonthAlone(t *testing.T) {
	h, ctx := newTestHome(t), t.Context()
	prices := filepath.Join(filepath.Dir(h.store.Path()), "prices.json")
	require.NoError(t, os.WriteFile(prices, []byte(`{"m":{"input":0,"output":1000}}`), 0o600))
	now := time.Now()
	first := time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.Local)
	h.add(".claude/projects/p/s.jsonl", claudeLine("assistant", first.AddDate(0, -1, 0), `"a"`)+
		claudeLine("assistant", first, `"b"`)+claudeLine("assistant", first.Add(time.Millisecond), `"c"`))
	h.sync()

	summary, err := h.Summary(ctx, store.Filter{Since: first, Until: first.AddDate(0, 1, 0).Add(-time.Millisecond)}, usage.ByMonth)
	require.NoError(t, err)
	require.Nil(t, summary.Budget)
	require.InDelta(t, 2, summary.Total.Dollars(), 1e-9)
	require.InDelta(t, 1, summary.Previous.Total.Dollars(), 1e-9)
	for limit, want := range map[string]string{
		"$1,000": "", "2.51": "",
		"2.40 USD": "This month's cost, $2.00, is 83% of your budget of $2.40.",
		"1":        "This month's cost, $2.00, is over your budget of $1.00.",
	} {
		require.NoError(t, h.store.SetSetting(ctx, saved.SettingPrefix+saved.SettingBudget, limit))
		budget, err := h.Budget(ctx)
		require.NoError(t, err)
		require.Equal(t, want, budget.Warning)
	}
	for _, wrong := range []string{"0", "-5", "49,50", "NaN", "1e999", "20 EUR"} {
		_, err := saved.ParseBudget(wrong)
		require.Error(t, err, wrong)
	}
}

func TestTheProjectIsFoundFromASubfolderWithoutGit(t *testing.T) {
	h := newTestHome(t)
	project := filepath.Join(h.dir, "shop")
	h.add("a.notes", note{Dir: project, Text: "In the project", At: 1}.line())
	h.add("b.notes", note{Dir: h.dir, Text: "At home", At: 2}.line())
	h.sync()
	t.Chdir(filepath.Dir(h.add("shop/src/db/file", "")))
	require.Equal(t, []string{"notes:a"}, h.listed(store.Filter{Project: "."}))
	t.Chdir(filepath.Dir(h.add("other/file", "")))
	require.Empty(t, h.listed(store.Filter{Project: "."}))
}
