package blame

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

func TestEditsAreMatched(t *testing.T) {
	p := newProject(t)
	p.Write(files{"a.go": "package shop\n"})
	first := p.chat("one").edit("a.go", "package shop\n", "package shop\n\nfunc total() int {\n\treturn sum\n}\n")
	first.ask("two").edit("a.go", "\treturn sum", "\tlog(sum)\n\treturn sum")
	p.expect("a.go", "", "", "~one", "~two", "~one", "")

	found, err := p.File(t.Context(), p.Path("a.go"), store.Filter{})
	require.NoError(t, err)
	line := found.Lines[1]
	require.Equal(t, "claude:"+first.id, line.SessionID)
	prompt, err := p.store.Message(t.Context(), line.MessageID)
	require.NoError(t, err)
	require.Equal(t, "two", prompt.Text)
	call, err := p.store.Message(t.Context(), line.EditID)
	require.NoError(t, err)
	require.Equal(t, "Edit", call.ToolName)

	p.Write(files{"a.go": "\ufeff" + strings.ReplaceAll(strings.ReplaceAll(p.text("a.go"), "\t", "  "), "\n", "\r\n")})
	p.expect("a.go", "", "", "~one", "~two", "~one", "")

	require.NoError(t, os.RemoveAll(filepath.Join(p.home, ".claude")))
	p.expect("a.go", "", "", "~one", "~two", "~one", "")
}

func TestALongTurnSpansBlocks(t *testing.T) {
	p := newProject(t)
	long := strings.Repeat("output ", 20_000)
	c := p.chat("earlier").ask("one").call("Bash", object{"command": "make"}, long, false)
	c.call("Write", object{"file_path": "a.go", "content": "written()\n"}, long, false)
	c.call("Edit", p.editInput("a.go", "written()", "written()\nfailed()"), long, true).ask("later")
	p.Write(files{"a.go": "written()\nfailed()\n"})
	p.expect("a.go", "~one", "")
}

func TestAidersAnswersAreMatched(t *testing.T) {
	p := newProject(t)
	turn := func(prompt, line, outcome string) string {
		return "#### " + prompt + "  \n\na.go\n```go\n<<<<<<< SEARCH\nstart()\n=======\nstart()\n" + line + "\n>>>>>>> REPLACE\n```\n\n> " + outcome + "  \n\n"
	}
	p.Write(files{
		".aider.chat.history.md": "# aider chat started at 2026-03-01 12:00:00\n\n" +
			turn("one", "applied()", "Applied edit to a.go") + turn("two", "refused()", "The LLM did not conform to the edit format."),
		"a.go": "start()\napplied()\nrefused()\n",
	})
	p.expect("a.go", "", "~one", "")
}

func TestWhatWasNotWrittenIsNotCredited(t *testing.T) {
	p := newProject(t)
	p.Write(files{"a.go": "start()\n", "web/a.go": "start()\n"})
	p.chat("denied").call("Edit", p.editInput("a.go", "start()", "start()\ndenied()"), "The user doesn't want to proceed", true)
	p.chat("mentioned() in a.go").call("Bash", object{"command": "grep 'mentioned()' a.go"}, "mentioned()", false)
	p.chat("a namesake").edit("web/a.go", "start()", "start()\nnamesake()")
	p.chat("taken back").edit("a.go", "start()", "start()\nretracted()").edit("a.go", "\nretracted()", "")
	p.chat("pending").add("assistant", []object{{"type": "tool_use", "id": "c", "name": "Edit", "input": p.editInput("a.go", "start()", "pending()")}})
	rewound := p.chat("hello")
	rewound.add("assistant", []object{{"type": "text", "text": "Hello."}})
	before := rewound.last
	rewound.ask("rewound").edit("a.go", "start()", "start()\nrewound()")
	rewound.last = before
	rewound.ask("instead").add("assistant", []object{{"type": "text", "text": "Done."}})

	p.Write(files{"a.go": "start()\ndenied()\nmentioned()\nnamesake()\nretracted()\npending()\nrewound()\n"})
	p.expect("a.go", "", "", "", "", "", "", "")
	ids, err := p.Sessions(t.Context(), p.Path("a.go"))
	require.NoError(t, err)
	require.Len(t, ids, 1, "only the one that took its edit back changed the file")
}

func TestPartsOfLines(t *testing.T) {
	p := newProject(t)
	p.Write(files{"a.sh": "local sum=1 # start\nretry(oldClient)\nclose(oldClient)\nname=\"a\"\n"})
	p.chat("one").edit("a.sh", "sum=1", "sum=0")
	p.Write(files{"a.sh": strings.ReplaceAll(p.text("a.sh"), "oldClient", "newClient")})
	everywhere := p.editInput("a.sh", "oldClient", "newClient")
	everywhere["replace_all"] = true
	p.chat("two").call("Edit", everywhere, "Done", false)
	p.chat("three").read("a.sh").edit("a.sh", `name="a"`, `name="shop"`)
	p.expect("a.sh", "~one", "~two", "~two", "~three")

	p.change("a.sh", `name="shop"`, `name="shop"-by-hand`)
	p.expect("a.sh", "~one", "~two", "~two", "")
}

func TestAFileThatIsWrittenWholeKeepsItsAuthors(t *testing.T) {
	p := newProject(t)
	p.chat("one").write("a.go", "first()\nsecond()\n")
	p.chat("two").write("a.go", "first()\nthird()\nsecond()\n")
	p.change("a.go", "third()\n", "third()\nbyHand()\n")
	p.chat("three").read("a.go").write("a.go", p.text("a.go")+"fourth()\n")
	p.expect("a.go", "~one", "~two", "", "~one", "~three")

	require.NoError(t, os.Remove(p.Path("a.go")))
	p.chat("anew").write("a.go", "first()\n")
	p.expect("a.go", "~anew")
}

func TestRepeatedLinesGoByTheirNeighbours(t *testing.T) {
	p := newProject(t)
	p.Write(files{"a.go": "open()\nflush()\nread()\nclose()\n"})
	p.chat("one").edit("a.go", "read()", "read()\nflush()")
	p.expect("a.go", "", "", "", "~one", "")
	p.Write(files{"a.go": "flush()\nother()\nflush()\n"})
	p.expect("a.go", "", "", "")
}

func TestASubagentsEditHasTheUsersPrompt(t *testing.T) {
	p := newProject(t)
	main := p.chat("the user's")
	(&chat{project: p, id: main.id, subagent: true}).ask("its task").write("a.go", "delegated()\n")
	main.ask("later")
	p.expect("a.go", "~the user's")
}

const block = "func connect(address string) *Pool {\n\tpool := newPool(address, defaultSize)\n\treturn pool.start()\n}\n"

func TestLinesAreFollowedIntoOtherFiles(t *testing.T) {
	p := newProject(t)
	p.chat("one").write("a.go", block+"stays()\n")
	p.pad()
	p.chat("move").write("b.go", "added()\n"+block).edit("a.go", block, "")
	p.expect("b.go", "~move", "~one", "~one", "~one", "")
	require.NoError(t, os.Rename(p.Path("b.go"), p.Path("c.go")))
	p.expect("c.go", "~move", "~one", "~one", "~one", "")

	p.Write(files{"d.go": strings.ReplaceAll(block, "ool", "ort")})
	p.chat("copy").write("copy.go", p.text("d.go"))
	p.expect("copy.go", "~copy", "~copy", "~copy", "")
	p.expect("d.go", "", "", "", "")

	p.Write(files{"own.go": strings.ReplaceAll(block, "ool", "ipe")})
	p.run("rename", command("mv own.go new.go", func() { require.NoError(t, os.Rename(p.Path("own.go"), p.Path("new.go"))) }))
	p.expect("new.go", "", "", "", "")
}

func TestSnapshotsAreExact(t *testing.T) {
	p := newProject(t)
	p.Write(files{"a.go": "start()\n"})
	p.run("generate", command("make", func() { p.change("a.go", "start()\n", "start()\ngenerated()\n}\n") }))
	edited := p.run("edit", p.editing("a.go", "start", "begin1"))
	p.pad()
	p.expect("a.go", "edit", "generate", "")
	changed, err := p.Files(t.Context(), edited)
	require.NoError(t, err)
	require.Equal(t, []SessionFile{{Path: p.Path("a.go"), Name: "a.go", Exists: true}}, changed)

	_, err = p.changes.Do(t.Context(), changes.Undo(edited))
	require.NoError(t, err)
	p.change("a.go", "start", "begin1")
	p.expect("a.go", "", "generate", "")
	ids, err := p.Sessions(t.Context(), p.Path("a.go"))
	require.NoError(t, err)
	require.Len(t, ids, 1)
	require.NotContains(t, ids, edited)
}

func TestARunWithoutItsSnapshotsIsMatched(t *testing.T) {
	p := newProject(t)
	p.Write(files{"a.go": "start()\n"})
	id := p.run("edit", p.editing("a.go", "start()", "start()\nadded()"))
	require.NoError(t, p.changes.Forget(t.Context(), id))
	p.pad()
	p.expect("a.go", "", "~edit")
}

func TestARunIsNotCreditedWithWhatOthersWroteMeanwhile(t *testing.T) {
	p := newProject(t)
	p.Write(files{"a.go": "start()\n"})
	add := func(line string) { p.Write(files{"a.go": p.text("a.go") + line + "\n"}) }
	p.run("edit", func(turn *runtimes.Turn) {
		p.editing("a.go", "start()", "start()\nown()")(turn)
		add("byHand()")
	})
	p.run("test", command("go test", func() { p.chat("beside").edit("a.go", "byHand()", "byHand()\nbeside()") }))
	p.run("pull", command("git pull", func() { add("pulled()") }))
	p.run("outer", command("make", func() { p.run("inner", command("make", func() { add("either()") })) }))
	p.expect("a.go", "", "edit", "", "~beside", "", "~inner")
}

func TestOnlyTheMergedWorktreeIsCredited(t *testing.T) {
	p := newProject(t)
	p.Git("config", "user.name", "Tester")
	p.Git("config", "user.email", "tester@example.com")
	p.chat("base").write("a.go", "start()\n")
	p.Commit()
	trees := worktrees.New(p.store, func(context.Context, string) {})
	for _, name := range []string{"kept", "lost"} {
		tree, err := trees.Open(t.Context(), p.Dir, name, worktrees.Start{})
		require.NoError(t, err)
		there := p.in(tree.Path)
		there.run(name, there.editing("a.go", "start()", "start()\nsame()"))
		there.expect("a.go", "~base", name)
	}
	_, err := trees.Merge(t.Context(), p.Dir, "kept", "Add a call")
	require.NoError(t, err)
	p.expect("a.go", "~base", "kept")
	_, err = trees.Remove(t.Context(), p.Dir, "kept")
	require.NoError(t, err)
	p.expect("a.go", "~base", "kept")
}

func TestTheUsersOwnWorktreesAreFollowed(t *testing.T) {
	p := newProject(t)
	for name, text := range map[string]string{"kept": "same()\nkept()\n", "lost": "same()\nlost()\n"} {
		dir := filepath.Join(p.home, name)
		p.Git("worktree", "add", "--detach", dir)
		p.in(dir).chat(name).write("a.go", text)
		p.sync()
		p.Git("worktree", "remove", "--force", dir)
	}
	p.Write(files{"a.go": "same()\nkept()\n"})
	p.expect("a.go", "~kept", "~kept")
}

func TestAMovedRepositoryKeepsItsAuthors(t *testing.T) {
	p := newProject(t)
	p.Write(files{"src/a.go": "start()\n"})
	p.in(p.Path("src")).chat("stored before").edit("a.go", "start()\n", "start()\n"+block)
	p.run("run", p.editing("src/a.go", "start()", "start()\nran()"))
	p.sync()
	p.in(p.Path("src")).chat("stored after").edit("a.go", "ran()", "ran()\nlater()")

	moved := p.in(filepath.Join(p.home, "renamed"))
	require.NoError(t, os.Rename(p.Dir, moved.Dir))
	moved.chat("here").edit("src/a.go", "later()", "later()\nhere()")

	prompts := moved.prompts("src/a.go")
	require.Equal(t, []string{"", "~run", "~stored after", "~here", "~stored before"}, prompts[:5])
	ids, err := moved.Sessions(t.Context(), moved.Path("src/a.go"))
	require.NoError(t, err)
	require.Len(t, ids, 4)
}

func TestAnotherProjectIsNotTakenForAMovedOne(t *testing.T) {
	p := newProject(t)
	p.Write(files{"a.go": block})
	deleted := p.in(filepath.Join(p.home, "deleted"))
	deleted.chat("deleted").write("a.go", block).write("b.go", block+"somethingElse(entirely, different)\n")
	require.NoError(t, os.RemoveAll(deleted.Dir))
	p.in(filepath.Join(p.home, "copy")).chat("still there").write("a.go", block)

	require.Empty(t, strings.Join(p.prompts("a.go"), ""))
}

func TestFilesThatCannotBeBlamed(t *testing.T) {
	p := newProject(t)
	p.Write(files{"image.png": "\x89PNG\x00", "large": strings.Repeat("x", MaxFileSize+1)})
	for name, message := range map[string]string{"gone": "there is no file", ".": "is not a file", "image.png": "not UTF-8 text", "large": "limit of 8 MiB"} {
		_, err := p.File(t.Context(), p.Path(name), store.Filter{})
		require.ErrorContains(t, err, message)
		require.True(t, problem.IsInvalid(err))
	}
}

func TestTheTextIsRedacted(t *testing.T) {
	p := newProject(t)
	secret := "ghp_" + strings.Repeat("a1B2c3", 6)
	p.chat("one").write("a.env", "TOKEN="+secret+"\nPORT=8080\n")
	p.expect("a.env", "", "~one")
	found, err := p.File(t.Context(), p.Path("a.env"), store.Filter{})
	require.NoError(t, err)
	require.NotContains(t, found.Text[0], secret)
	require.Equal(t, "PORT=8080", found.Text[1])
}

func TestStretchesReachOverTrivialLines(t *testing.T) {
	p := newProject(t)
	p.chat("one").write("a.go", "first()\n}\n\nsecond()\nthird()\n")
	p.change("a.go", "third()", "byHand()\nthird()")
	p.sync()
	found, err := p.File(t.Context(), p.Path("a.go"), store.Filter{})
	require.NoError(t, err)
	var ranges [][2]int
	for _, stretch := range found.Stretches() {
		ranges = append(ranges, [2]int{stretch.From, stretch.To})
	}
	require.Equal(t, [][2]int{{1, 4}, {6, 6}}, ranges)
}
