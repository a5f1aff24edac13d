package aider

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// protectRepo adds git settings for this process alone, which keep aider from
// two things that it does unasked in a repository.
func protectRepo(ctx context.Context, request runtimes.Request, id, scratch string, launch *agentcli.Launch) error {
	count, _ := strconv.Atoi(proc.Getenv(request.Environ, "GIT_CONFIG_COUNT"))
	set := func(key, value string) {
		launch.Env["GIT_CONFIG_KEY_"+strconv.Itoa(count)] = &key
		launch.Env["GIT_CONFIG_VALUE_"+strconv.Itoa(count)] = &value
		count++
		launch.Env["GIT_CONFIG_COUNT"] = new(strconv.Itoa(count))
	}

	// Where it finds no author, it writes "Your Name" into the repository's config.
	for key, standIn := range map[string]string{"user.name": "aider", "user.email": "aider@localhost"} {
		value, err := git(ctx, request.Setup, "config", "--default=", "--get", key)
		if err != nil {
			return err
		}
		if strings.TrimSpace(value) == "" {
			set(key, standIn)
		}
	}
	if request.PermissionMode == runtimes.ModePlan {
		return nil
	}

	// It shows the model only tracked files, and would let it write over any other that
	// git does not ignore. So each is either shown or ignored.
	untracked, err := git(ctx, request.Setup, "-c", "core.excludesFile=", "ls-files", "-zo", "--exclude-standard")
	if err != nil {
		return err
	}
	named := namedFiles(request, id)
	var ignored strings.Builder
	for name := range strings.SplitSeq(strings.TrimSuffix(untracked, "\x00"), "\x00") {
		path := filepath.Join(rootOf(request.Dir), name)
		switch {
		case name == "":
		case (named[name] || named[agentcli.ShortPath(request.Dir, path)]) && isOrdinaryFile(path):
			launch.Args = append(launch.Args, "--file="+path)
		default:
			ignored.WriteString("/" + patternEscaper.Replace(name) + "\n")
		}
	}
	file := filepath.Join(scratch, "ignored")
	set("core.excludesFile", file)
	return os.WriteFile(file, []byte(ignored.String()), 0o600)
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")

func isOrdinaryFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

var appliedEdit = lazyregexp.New(`(?m)^> Applied edit to (.+?)\s*$`)

// namedFiles returns the words of the prompt, and the files that this chat has edited.
func namedFiles(request runtimes.Request, id string) map[string]bool {
	named := map[string]bool{}
	for word := range strings.FieldsSeq(request.Input.Text) {
		named[strings.Trim(strings.TrimRight(word, ",.!;:?"), "\"'`")] = true
	}
	chat := agentcli.ReadText(chatFile(request.Setup, id), lines.Limit)
	for _, edit := range appliedEdit().FindAllStringSubmatch(chat, -1) {
		named[filepath.ToSlash(edit[1])] = true
	}
	return named
}

// git runs a command that only reads, at the repository's root.
func git(ctx context.Context, setup runtimes.Setup, args ...string) (string, error) {
	program, err := locate.Find("git", setup.Environ)
	if err != nil {
		return "", err
	}
	args = append([]string{"-c", "core.fsmonitor=false"}, args...)
	process, err := proc.Start(ctx, program.Spec(rootOf(setup.Dir), setup.Environ, args...))
	if err != nil {
		return "", err
	}
	_ = process.Stdin.Close()
	out, err := io.ReadAll(process.Stdout)
	if exit := process.Wait(); !exit.Success() {
		return "", fmt.Errorf("git can't read the repository: it exited with status %d", exit.Code)
	}
	return string(out), err
}
