// Demo is the tour that "make demo" gives. It needs no key: the real agent CLIs
// talk to a scripted model, in a home folder that is thrown away afterwards.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/test/internal/machine"
	"github.com/paddock-app/paddock/test/internal/modelserver"
)

func main() {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C ends the current step, and so the tour.
	if err := tour(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

type guide struct {
	*machine.Machine
	programs string
	err      error
}

func tour() error {
	root, err := os.MkdirTemp("", "paddock-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	model := modelserver.Start(machine.Story)
	defer model.Close()
	m, err := machine.Create(root, model)
	if err != nil {
		return err
	}
	defer m.EndKeepers() // A run that is left going would write to the folder after its removal.
	m.Env = append(m.Env, m.OwnBus(), "TERM="+os.Getenv("TERM"), "NO_COLOR="+os.Getenv("NO_COLOR"))
	stable := m.StartStable()
	defer stable.Close()
	g := &guide{
		Machine:  m,
		programs: filepath.Join(machine.Checkout(), "build", "bin"),
		err:      errors.Join(m.InstallAgents(), m.InstallSandbox(), m.Write(machine.StoryFile, machine.StoryText)),
	}

	fmt.Println("The agents in this tour are the real Claude Code and Codex. THE MODEL IS A SCRIPT.\n" +
		"Everything happens in a temporary home folder.")
	g.show("Which agents are here, and can they run?", "doctor", "claude", "codex")
	g.show("What can it be asked for?", "inspect", "claude", "models")
	g.show("Give Claude Code a job. Without --on-permission, it would ask you first.",
		"run", "claude", "--on-permission", "allow", machine.StoryFix)
	session := g.latestSession()
	g.show("What did it change?", "diff")
	g.show("Codex takes the same command.", "run", "codex", machine.StoryReview)
	g.show("Save any model that speaks OpenAI's API as an agent. This one is the script.",
		"agents", "add", "local", "--template", "ollama", "--model", "scripted",
		"--config", `{"base_url":"`+model.URL+`/v1"}`, "--yes")
	g.show("It runs like the others.", "run", "local", "Hello")
	g.show("Strangers' code runs in a sandbox. This transform keeps addresses from a model.",
		"transforms", "add", "mask", "--example", "mask-contacts")
	g.show("It can also be run by itself.",
		"run", "transform", "--config", `{"transform":"mask"}`, "Mail ops@example.com about 192.0.2.7")
	g.show("An OpenAPI document becomes tools. This API is a stand-in that says its key back.",
		"apis", "add", "stable", stable.Document, "--base-url", stable.URL, "--auth", machine.StableAuth,
		"--allow", "GET *", "--yes")
	g.show("Paddock makes the call, so the key reaches no agent that is given --api stable.",
		"tools", "call", "stable", "horses_list")
	g.show("Every run is recorded.", "history", "list")
	g.show("Any session can be continued.", "run", "claude", "--resume", session, machine.StoryFollowUp)
	g.runAlone("codex", "exec", "--skip-git-repo-check", "Is there a shebang in total.sh?")
	g.show("History also has what agents did without Paddock. Search finds any part of a word, in tools' output too.",
		"history", "search", "total.s", "--limit", "8")
	g.show("Every request is counted once.", "usage", "--by", "runtime")
	g.show("Another agent can take a session over, from a digest.",
		"run", "codex", "--from", session, "[[say I have read what Claude Code did.]]")
	g.show("Any run can be undone, also after others have followed it.", "undo", session, "--run", "1", "--yes")
	g.compare()
	g.openWindow()
	return g.err
}

// compare leaves the shop's bug in place, so that the window can be tried on it.
func (g *guide) compare() {
	if g.err != nil {
		return
	}
	project := g.Dir
	defer func() { g.Dir = project }()
	g.Dir, g.err = g.CreateShop()
	g.show("In a repository, agents can compete. Each gets a worktree, and the tests are the judge.",
		"compare", machine.ShopTargets, machine.ShopPrompt, "--check", machine.ShopCheck)
	g.show("Results add up. Nothing has been merged: that waits for you to pick one.", "comparisons", "scoreboard")
}

func (g *guide) openWindow() {
	if g.err != nil || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return
	}
	fmt.Printf("\n# Now the window. The undo brought the bug back, so send this in a new chat: %s\n"+
		"# History has the tour's sessions. Compare has the three results, to read and to pick from.\n"+
		"# Close the window to end the tour.\n", machine.StoryFix)
	cmd := g.Command(filepath.Join(g.programs, "paddock-desktop"))
	home, _ := os.UserHomeDir()
	cmd.Env = append(cmd.Env, "XAUTHORITY="+filepath.Join(home, ".Xauthority"))
	for _, name := range []string{"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"} {
		if value := os.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	g.err = cmd.Run()
}

// show runs one step, unless an earlier one failed.
func (g *guide) show(caption string, args ...string) {
	if g.err != nil {
		return
	}
	typed := "paddock"
	for _, arg := range args {
		if strings.Contains(arg, `"`) {
			arg = "'" + arg + "'"
		} else if strings.Contains(arg, " ") {
			arg = strconv.Quote(arg)
		}
		typed += " " + arg
	}
	fmt.Printf("\n# %s\n$ %s\n", caption, typed)
	cmd := g.Command(filepath.Join(g.programs, "paddock"), args...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	g.err = cmd.Run()
}

// runAlone runs an agent as its user would, with no Paddock.
func (g *guide) runAlone(agent string, args ...string) {
	if g.err == nil {
		fmt.Printf("\n# Meanwhile, in another terminal:\n$ %s %s %q\n",
			agent, strings.Join(args[:len(args)-1], " "), args[len(args)-1])
		g.err = g.Command(filepath.Join(g.Bin, agent), args...).Run()
	}
}

func (g *guide) latestSession() string {
	var sessions []struct{ ID string }
	out, _ := g.Command(filepath.Join(g.programs, "paddock"), "history", "list", "--json").Output()
	if json.Unmarshal(out, &sessions) != nil || len(sessions) == 0 {
		return ""
	}
	return sessions[0].ID[:8]
}
