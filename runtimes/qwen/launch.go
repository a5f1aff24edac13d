package qwen

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func prepare(_ context.Context, request runtimes.Request, dialect *acpclient.Dialect) error {
	scratch, err := os.MkdirTemp("", "paddock-qwen-")
	if err != nil {
		return err
	}
	restore := preserve(request.Setup)
	dialect.Cleanups = append(dialect.Cleanups, restore, func() { _ = os.RemoveAll(scratch) })
	env := dialect.Launch.Env
	if err := errors.Join(applyTrust(request, env, scratch), applyDefaults(request.Setup, env, scratch)); err != nil {
		return fmt.Errorf("write %s's files for this run: %w", agent.Name, err)
	}
	dialect.Launch.Args = slices.Concat(dialect.Launch.Args,
		agentcli.Flags("--model", agentcli.Model(request)), // Over ACP it takes only those that it lists.
		agentcli.Flags("--include-directories", request.ExtraDirs...),
	)
	dialect.Mode = func(string) string {
		if request.PermissionMode == runtimes.ModePlan {
			return "plan"
		}
		return "default" // The client answers as the mode says.
	}
	dialect.ModelName = modelName
	dialect.HasHooks = hasHooks(userFile(request.Setup)) || request.Trusted && hasHooks(projectFile(request.Setup))
	dialect.Watch = func(context.Context, acpclient.Session) (func(error) error, error) {
		restore() // It has read its settings by now, and the process may live long.
		return func(failure error) error {
			restore()
			return failure
		}, nil
	}
	// It finds a session only from the folder in which it began.
	dialect.SessionDir = func(_ context.Context, id string) string {
		return agentcli.FirstLineDir(chatFiles(request.Setup, id))
	}
	dialect.Transcript = func(id string) string { return agentcli.FileStamp(chatFiles(request.Setup, id)...) }
	return nil
}

func hasHooks(settingsFile string) bool {
	return len(readJSON[struct{ Hooks map[string]any }](settingsFile).Hooks) > 0
}

// modelName returns "m1" for an id such as "$runtime|openai|m1(openai)".
func modelName(id string) string {
	name := id[strings.LastIndex(id, "|")+1:]
	name, _, _ = strings.Cut(name, "(")
	return name
}

func chatFiles(setup runtimes.Setup, id string) []string {
	return agentcli.Glob(projectsDir(setup), "*/chats/"+filepath.Base(id)+".jsonl")
}
