package aider

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"

	"github.com/moby/sys/atomicwriter"
)

// chatDir is in Paddock's data folder. Left alone, aider writes chats into the project.
func chatDir(setup runtimes.Setup) string { return datadir.Join(setup.Environ, "aider") }

func chatFile(setup runtimes.Setup, id string) string { return filepath.Join(chatDir(setup), id+".md") }

// prepare makes the chat file, and a folder with the prompt that the caller removes.
func prepare(request runtimes.Request, id string) (scratch string, err error) {
	if !filepath.IsAbs(chatDir(request.Setup)) {
		return "", errors.New("there is no home folder: set PADDOCK_HOME")
	}
	if err = os.MkdirAll(chatDir(request.Setup), 0o700); err != nil {
		return "", err
	}
	if scratch, err = os.MkdirTemp(chatDir(request.Setup), id+".run-"); err != nil {
		return "", err
	}
	if request.NativeID == "" {
		err = os.WriteFile(chatFile(request.Setup, id), nil, 0o600)
	}
	message := agentcli.Literal(request.Prompt(), "/!")
	return scratch, errors.Join(err, os.WriteFile(filepath.Join(scratch, "message"), []byte(message), 0o600))
}

// redactChat takes the secrets out of the file in which aider keeps the chat.
func redactChat(turn *runtimes.Turn, id string) error {
	path := chatFile(turn.Setup, id)
	chat, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	clean := turn.Redact(string(chat))
	if clean == string(chat) {
		return nil
	}
	return atomicwriter.WriteFile(path, []byte(clean), 0o600)
}

func launchOf(request runtimes.Request, id, scratch string) agentcli.Launch {
	args := []string{
		"--message-file", filepath.Join(scratch, "message"), "--input-history-file", filepath.Join(scratch, "input"),
		"--chat-history-file", chatFile(request.Setup, id), "--restore-chat-history",
		// This applies edits and declines commands. Without it, the end of stdin agrees to both.
		"--yes-always", "--no-suggest-shell-commands",
		"--no-pretty", "--no-fancy-input", "--no-check-update", "--no-analytics",
		"--no-show-model-warnings", "--no-show-release-notes",
		"--no-auto-commits", "--no-dirty-commits", "--no-gitignore", "--no-detect-urls",
	}
	if !inRepository(request.Dir) {
		args = append(args, "--no-git") // It would make a repository.
	}
	if !request.Trusted {
		args = append(args, "--no-auto-lint") // Its linter imports modules from the folder.
	}
	if model := agentcli.Model(request); model != "" {
		args = append(args, "--model="+model)
	}
	if request.Effort != "" {
		// Its own check would drop the effort for a model that it doesn't know.
		args = append(args, "--reasoning-effort="+request.Effort, "--no-check-model-accepts-settings")
	}
	args = append(args, agentcli.ConfigOf(request.Setup).ExtraArgs...)
	if request.PermissionMode == runtimes.ModePlan {
		args = append(args, "--chat-mode=ask", "--dry-run") // They come last, so that they win.
	}
	return agentcli.Launch{Args: args, Env: runtimes.Env{
		"PYTHONUNBUFFERED": new("1"), "PYTHONIOENCODING": new("utf-8"),
		"COLUMNS": new("100000"), // Its own messages are wrapped to this width.
		"BROWSER": new("true"),   // It opens each address that an error names.
	}}
}

func inRepository(dir string) bool { return agentcli.IsCheckout(rootOf(dir)) }

// rootOf returns the root of the folder's repository, else the folder.
func rootOf(dir string) string {
	dirs := agentcli.UpToRoot(dir)
	return dirs[len(dirs)-1]
}

func (adapter) Project(setup runtimes.Setup) (project runtimes.Project) {
	for _, dir := range slices.Compact([]string{setup.Dir, rootOf(setup.Dir)}) {
		if !agentcli.SamePath(dir, proc.Home(setup.Environ)) {
			files := agentcli.Existing(setup.Dir, dir, ".aider.conf.yml", ".aider.model.settings.yml", ".env")
			project.Files = append(project.Files, files...)
		}
	}
	return project
}
