// Package aider runs aider, one message at a time. It follows the source of
// version 0.86, and is not tested against the real program.
package aider

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/schema"
)

// New returns the runtime "aider".
func New() runtimes.Runtime { return adapter{} }

type adapter struct{}

var _ interface {
	runtimes.Validator
	runtimes.ProjectReader
	doctor.Checker
} = adapter{}

var agent = agentcli.Agent{
	Name: "aider", Command: "aider", Override: "AIDER_BIN", Places: []string{".local/bin"},
	Install: "uv tool install --python 3.12 aider-chat",
	SignIn:  "Set a valid key for the model's provider, such as ANTHROPIC_API_KEY or OPENAI_API_KEY.",
	Recipe: doctor.Recipe{
		Python: "aider-chat", PythonVersion: "3.12",
		Script: "https://aider.chat/install.sh", WindowsScript: "https://aider.chat/install.ps1",
	},
	Keys: []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY", "DEEPSEEK_API_KEY"},
}

func (adapter) Guide() doctor.Guide { return agent.Guide() }

func (adapter) Describe() runtimes.Descriptor {
	return runtimes.Descriptor{
		ID: "aider", Name: agent.Name, Aliases: []string{}, ConfigSchema: schema.Of[agentcli.Config](),
	}
}

// Capabilities lacks Streaming: only its end tells an answer from an error. It lacks the
// mode accept-edits too: aider writes to any path that the model names.
func (adapter) Capabilities(context.Context, runtimes.Setup) runtimes.Capabilities {
	return runtimes.Capabilities{
		SessionResume: true, ModelSelection: true, Reasoning: true, Workspace: true, HistorySeed: true,
		FileMentions:    true,
		PermissionModes: []runtimes.PermissionMode{runtimes.ModePlan, runtimes.ModeBypass},
	}
}

func (a adapter) Validate(request runtimes.Request) error {
	if request.PermissionMode == "" {
		return errors.New("aider can't ask before it edits, nor keep to its folder: " +
			"give it the permission mode plan or bypass")
	}
	if request.PermissionMode == runtimes.ModeBypass && !inRepository(request.Dir) {
		return errors.New("outside a git repository aider writes over files that it has not seen: " +
			"run `git init`, or use the mode plan")
	}
	if len(request.ExtraDirs) > 0 {
		return errors.New("aider does not take extra folders")
	}
	if files := a.Project(request.Setup).Files; len(files) > 0 && !request.Trusted {
		const format = "aider can't be kept from loading %s, which may run commands: trust this folder first"
		return fmt.Errorf(format, strings.Join(files, ", "))
	}
	if id := request.NativeID; id != "" {
		if _, err := os.Stat(chatFile(request.Setup, id)); uuid.Validate(id) != nil || err != nil {
			return fmt.Errorf("there is no aider session %q in %s", id, chatDir(request.Setup))
		}
	}
	return agentcli.RequirePrompt(request)
}

func (adapter) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	id := turn.NativeID
	if id == "" {
		id = uuid.NewString()
	}
	out := output{
		turn: turn, id: id, root: rootOf(turn.Dir), model: agentcli.Model(turn.Request),
		parts: agentcli.Parts{Emit: turn.Emit},
	}
	outcome, err := run(ctx, turn, &out)
	if !out.begun {
		turn.InputUnread()
	}
	if !out.begun && turn.NativeID == "" {
		_ = os.Remove(chatFile(turn.Setup, id)) // No session names it.
	} else if redactErr := redactChat(turn, id); redactErr != nil {
		const message = "Secrets could not be taken out of aider's chat file: "
		turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: message + redactErr.Error()})
	}
	return outcome, err
}

func run(ctx context.Context, turn *runtimes.Turn, out *output) (runtimes.Outcome, error) {
	scratch, err := prepare(turn.Request, out.id)
	defer os.RemoveAll(scratch)
	if err != nil {
		return runtimes.Outcome{}, fmt.Errorf("write aider's files: %w", err)
	}
	launch := launchOf(turn.Request, out.id, scratch)
	if inRepository(turn.Dir) {
		if err := protectRepo(ctx, turn.Request, out.id, scratch, &launch); err != nil {
			return runtimes.Outcome{}, err
		}
	}
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	conn, err := agent.Start(ctx, turn.Setup, launch, turn.Emit)
	if err != nil {
		return runtimes.Outcome{}, err
	}
	conn.CloseInput()
	printed := bufio.NewScanner(conn.Output())
	printed.Buffer(nil, lines.Limit)
	for printed.Scan() {
		conn.Guard(func() { out.read(printed.Text()) })
		if out.failure != nil {
			abort()
		}
	}
	ending := conn.Wait()
	err = out.finish(ending)
	if printed.Err() != nil {
		err = fmt.Errorf("read aider's output, whose lines have a limit of %d MiB: %w", lines.Limit>>20, printed.Err())
	}
	outcome := ending.Outcome()
	outcome.FilesChanged = out.changed
	outcome.Structured = map[string]any{"num_turns": out.answers}
	return outcome, ending.Verdict(err)
}
