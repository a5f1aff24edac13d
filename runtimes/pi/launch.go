package pi

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

//go:embed gate.js
var gate []byte

const planning = "You are in plan mode: read what you need and answer with a plan. Change nothing, and run no command."

func prepare(ctx context.Context, request runtimes.Request, dialect *acpclient.Dialect) error {
	program, front, err := programs(ctx, request.Setup)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "paddock-pi-")
	if err != nil {
		return err
	}
	dialect.Cleanups = append(dialect.Cleanups, func() { _ = os.RemoveAll(scratch) })
	dialect.HasHooks = hasExtensions(request)
	flags, err := flagsOf(request, scratch)
	if err == nil {
		err = wrap(slices.Concat([]string{program.Path}, program.Args, flags), dialect.Launch.Env, scratch)
	}
	if err != nil {
		return fmt.Errorf("write pi's files for this run: %w", err)
	}
	loaded := filepath.Join(scratch, "loaded")
	dialect.Launch.Env["PADDOCK_PI_LOADED"] = &loaded
	dialect.Launch.Program = &front

	dialect.Mode = nil // Its modes are levels of thinking.
	dialect.Unwrap = unwrap
	dialect.OwnUsage = true
	dialect.Watch = func(ctx context.Context, session acpclient.Session) (func(error) error, error) {
		if _, err := os.Stat(loaded); err != nil && request.PermissionMode != runtimes.ModeBypass {
			return nil, &runtimes.Error{
				Code:    runtimes.CodeProcessError,
				Message: "pi did not load Paddock's extension, without which it never asks for permission.",
				Fix:     "Update it with `" + install + "`, or use the permission mode bypass.",
			}
		}
		return watch(ctx, session), nil
	}
	dialect.SessionDir = func(_ context.Context, id string) string { return sessionDir(request.Setup, id) }
	dialect.Transcript = func(id string) string { return agentcli.FileStamp(sessionFiles(request.Setup, id)...) }
	return nil
}

// programs finds pi and pi-acp. The user's choice of program may be either.
func programs(ctx context.Context, setup runtimes.Setup) (program, front locate.Program, err error) {
	program, err = agent.Locate(ctx, setup)
	if err != nil {
		return program, front, err
	}
	setup.Config = maps.Clone(setup.Config)
	delete(setup.Config, "binary_path")
	if strings.HasPrefix(filepath.Base(program.Path), bridge.Command) || agentcli.InPackage(program, bridge.Command) {
		behind := agent
		behind.Override = "PI_ACP_PI_COMMAND"
		front = program
		program, err = behind.Locate(ctx, setup)
	} else {
		front, err = bridge.Locate(ctx, setup)
	}
	return program, front, err
}

func flagsOf(request runtimes.Request, scratch string) ([]string, error) {
	extension := filepath.Join(scratch, "paddock-gate.js")
	flags := []string{"--extension", extension, "--no-approve"}
	if request.Trusted {
		flags[2] = "--approve"
	}
	err := os.WriteFile(extension, gate, 0o600)
	instructions := request.SystemPrompt
	if request.PermissionMode == runtimes.ModePlan {
		instructions += "\n\n" + planning
	}
	if instructions != "" {
		file := filepath.Join(scratch, "instructions.md")
		flags = append(flags, "--append-system-prompt", file)
		err = errors.Join(err, os.WriteFile(file, []byte(instructions), 0o600))
	}
	return append(flags, agentcli.ConfigOf(request.Setup).ExtraArgs...), err
}

// wrap gives pi-acp, which passes on no flags, a script to start in place of pi. The words of
// the command are in variables, so that none needs quoting.
func wrap(command []string, env runtimes.Env, scratch string) error {
	file, script, word, rest := "pi", "#!/bin/sh\nexec", ` "$%s"`, ` "$@"`+"\n"
	if runtime.GOOS == "windows" {
		file, script, word, rest = "pi.cmd", "@", ` "%%%s%%"`, " %*\r\n"
	}
	var words strings.Builder
	for i := range command {
		name := "PADDOCK_PI_" + strconv.Itoa(i)
		env[name] = &command[i]
		fmt.Fprintf(&words, word, name)
	}
	path := filepath.Join(scratch, file)
	env["PI_ACP_PI_COMMAND"] = &path
	return os.WriteFile(path, []byte(script+words.String()+rest), 0o700) //nolint:gosec // It is to be run.
}

// unwrap returns the call that the extension asks about. Other extensions' questions stay as they are.
func unwrap(call json.RawMessage) json.RawMessage {
	asked := agentcli.As[struct {
		RawInput struct{ Title, Message string }
	}](call).RawInput
	if asked.Title != "paddock" {
		return call
	}
	return json.RawMessage(asked.Message)
}

// aside knows the sentences that pi-acp writes as the model's text.
func aside(text string) (runtimes.Notice, bool) {
	var retry agentcli.Retry
	_, err := fmt.Sscanf(text, "Retrying (attempt %d/%d,", &retry.Attempt, &retry.Attempts)
	switch {
	case err == nil, text == "Retrying...":
		return agent.Retry(retry), true
	case text == "Automatic compaction finished; context was summarized to continue the session.":
		const message = "pi summarised the conversation to make room."
		return runtimes.Notice{Code: runtimes.NoticeCompacted, Message: message}, true
	case text == "Retry finished, resuming.", text == "Context nearing limit, running automatic compaction...":
		return runtimes.Notice{}, true
	default:
		return runtimes.Notice{}, false
	}
}
