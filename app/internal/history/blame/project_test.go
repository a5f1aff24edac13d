package blame

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/snapshottest"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/sources"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store"
)

type (
	object = map[string]any
	files  = snapshottest.Files
)

// A project is a repository in which imported sessions and Paddock's own runs work.
type project struct {
	Blame
	snapshottest.Folder
	t    testing.TB
	home string
}

func newProject(t testing.TB) project {
	db, home := servicetest.Store(t)
	folder := snapshottest.NewFolder(t).Write(files{"README": "A shop.\n"}).Commit()
	return project{Blame: New(db), Folder: folder, t: t, home: home}
}

func (p project) in(dir string) project {
	p.Dir = dir
	return p
}

// tick returns a time that is later, in the store's precision, than all that has happened.
func tick() time.Time {
	for start := time.Now().UnixMilli(); time.Now().UnixMilli() == start; {
		time.Sleep(100 * time.Microsecond)
	}
	return time.Now()
}

// A chat is a session that Claude Code records by itself.
type chat struct {
	project
	id, last string
	subagent bool
}

func (p project) chat(prompt string) *chat {
	return (&chat{project: p, id: uuid.NewString()}).ask(prompt)
}

func (c *chat) add(role string, content any) {
	name := c.id + ".jsonl"
	line := object{
		"type": role, "uuid": uuid.NewString(), "sessionId": c.id, "cwd": c.Dir,
		"timestamp": tick().UTC().Format(time.RFC3339Nano), "message": object{"role": role, "content": content},
	}
	if c.last != "" {
		line["parentUuid"] = c.last
	}
	if c.subagent {
		name = filepath.Join(c.id, "subagents", "agent-a1.jsonl")
		line["isSidechain"], line["agentId"] = true, "a1"
	}
	c.last = line["uuid"].(string)
	path := filepath.Join(c.home, ".claude", "projects", "p", name)
	doc, _ := json.Marshal(line)
	earlier, _ := os.ReadFile(path)
	servicetest.WriteFile(c.t, path, string(earlier)+string(doc)+"\n")
}

func (c *chat) ask(prompt string) *chat {
	c.add("user", prompt)
	return c
}

func (c *chat) call(tool string, input object, output string, failed bool) *chat {
	id := uuid.NewString()
	c.add("assistant", []object{{"type": "tool_use", "id": id, "name": tool, "input": input}})
	c.add("user", []object{{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}})
	return c
}

func (p project) text(name string) string {
	text, _ := os.ReadFile(p.Path(name))
	return string(text)
}

// change is the user's own edit.
func (p project) change(name, before, after string) {
	require.Contains(p.t, p.text(name), before)
	p.Write(files{name: strings.Replace(p.text(name), before, after, 1)})
}

func (p project) editInput(name, before, after string) object {
	return object{"file_path": p.Path(name), "old_string": before, "new_string": after}
}

func (c *chat) edit(name, before, after string) *chat {
	c.change(name, before, after)
	return c.call("Edit", c.editInput(name, before, after), "The file has been updated.", false)
}

func (c *chat) read(name string) *chat {
	var numbered strings.Builder
	for i, line := range strings.Split(c.text(name), "\n") {
		fmt.Fprintf(&numbered, "%6d\t%s\n", i+1, line)
	}
	return c.call("Read", object{"file_path": c.Path(name)}, numbered.String(), false)
}

func (c *chat) write(name, text string) *chat {
	output := "File created successfully at: " + c.Path(name)
	if c.text(name) != "" {
		output = "The file has been updated."
	}
	c.Write(files{name: text})
	return c.call("Write", object{"file_path": c.Path(name), "content": text}, output, false)
}

// An agent does its work in each turn.
type agent struct {
	servicetest.Runtime
	work func(*runtimes.Turn)
}

func (a agent) Turn(_ context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	a.work(turn)
	return runtimes.Outcome{}, nil
}

// run makes a session of one run, with snapshots, and returns its id.
func (p project) run(prompt string, work func(*runtimes.Turn)) string {
	can := runtimes.Capabilities{Workspace: true, HistorySeed: true}
	registry, err := runtimes.NewRegistry(runtimes.Host{Journal: p.store}, agent{Runtime: servicetest.Runtime{ID: "agent", Can: can}, work: work})
	require.NoError(p.t, err)
	session, err := registry.Open(p.t.Context(), "agent", runtimes.Options{Dir: p.Dir, Observer: p.changes.Observer(true)})
	require.NoError(p.t, err)
	tick()
	run, err := session.Run(p.t.Context(), runtimes.Input{Text: prompt})
	require.NoError(p.t, err)
	result := run.Wait()
	require.True(p.t, result.Success, result.Errors)
	require.NoError(p.t, p.store.SaveResult(p.t.Context(), run.ID(), result))
	session.Close()
	return session.ID()
}

func report(turn *runtimes.Turn, call runtimes.ToolStarted, failed bool) {
	call.ID = uuid.NewString()
	turn.Emit(call)
	turn.Emit(runtimes.ToolFinished{ID: call.ID, Error: failed})
}

// command returns a turn in which a command has an effect.
func command(line string, effect func()) func(*runtimes.Turn) {
	return func(turn *runtimes.Turn) {
		effect()
		report(turn, runtimes.ToolStarted{Name: "Bash", Preview: runtimes.Preview{Command: line}}, false)
	}
}

func (p project) editing(name, before, after string) func(*runtimes.Turn) {
	return func(turn *runtimes.Turn) {
		p.change(name, before, after)
		input, _ := json.Marshal(p.editInput(name, before, after))
		report(turn, runtimes.ToolStarted{Name: "Edit", Input: input}, false)
	}
}

func (p project) sync() {
	all := store.Sources{Agents: sources.All(), Homes: transcript.Homes{Environ: transcript.HomeAt(p.home).Environ}}
	all.Projects = []string{p.Dir}
	_, err := p.store.Import(p.t.Context(), all, nil)
	require.NoError(p.t, err)
	require.NoError(p.t, p.store.Index(p.t.Context(), nil))
}

// prompts has each line's prompt, with "~" before it if it is not exact, or "".
func (p project) prompts(name string) []string {
	p.sync()
	found, err := p.File(p.t.Context(), p.Path(name), store.Filter{})
	require.NoError(p.t, err)
	prompts := make([]string, len(found.Text))
	for _, line := range found.Lines {
		prompts[line.Number-1] = line.Prompt
		if !line.Exact {
			prompts[line.Number-1] = "~" + line.Prompt
		}
	}
	return prompts
}

func (p project) expect(name string, prompts ...string) {
	p.t.Helper()
	require.Equal(p.t, prompts, p.prompts(name), p.text(name))
}

// pad stores enough text for the search filter to be built.
func (p project) pad() {
	p.chat("pad").call("Bash", object{"command": "seq"}, strings.Repeat("padding ", 50_000), false)
}
