package history

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store"
)

// ResumeCommand returns what to type to continue a session in the agent itself: for
// a POSIX shell, or on Windows for PowerShell. While the session is open elsewhere,
// the command makes a fork.
func (h History) ResumeCommand(ctx context.Context, session Session) (string, error) {
	command, err := h.agentCommand(ctx, session)
	switch {
	case err != nil || session.Dir == "":
		return command, err
	case runtime.GOOS == "windows":
		// PowerShell takes the typographic quotes for the plain one.
		dir := regexp.MustCompile(`['‘’‚‛]`).ReplaceAllString(session.Dir, "$0$0")
		return "Set-Location -LiteralPath '" + dir + "'; " + command, nil
	default:
		dir := strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(session.Dir)
		return "cd '" + dir + "' && " + command, nil
	}
}

// ResumesInTerminal reports whether a session has a resume command.
func (h History) ResumesInTerminal(session Session) bool {
	plain, _ := regexp.MatchString(`^\w[\w.-]*$`, session.NativeID)
	return plain && session.Resumable && h.resumer(session.Runtime) != nil
}

// agentCommand needs no quoting in any shell.
func (h History) agentCommand(ctx context.Context, session Session) (string, error) {
	if !h.ResumesInTerminal(session) {
		return "", problem.Invalidf("%s can't resume %s in a terminal", session.Runtime, session.ID)
	}
	fork := session.Status == store.StatusRunning || h.openElsewhere(ctx, session)
	return strings.Join(h.resumer(session.Runtime).ResumeCommand(session.NativeID, fork), " "), nil
}

// terminals are tried in order, each with what comes before the command.
var terminals = [][]string{
	{"xdg-terminal-exec"}, {"x-terminal-emulator", "-e"}, {"ptyxis", "--"}, {"gnome-terminal", "--"},
	{"konsole", "-e"}, {"xfce4-terminal", "-x"}, {"kitty"}, {"foot"}, {"alacritty", "-e"}, {"xterm", "-e"},
}

// OpenInTerminal runs the session's resume command in a new terminal window.
func (h History) OpenInTerminal(ctx context.Context, session Session) error {
	command, err := h.agentCommand(ctx, session)
	if err != nil {
		return err
	}
	if !exists(session.Dir) {
		return problem.Invalidf("the session's folder %q is gone", session.Dir)
	}
	if runtime.GOOS == "windows" {
		script, _ := h.ResumeCommand(ctx, session)
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(script))
		argument := base64.StdEncoding.EncodeToString(encoded)
		return proc.Launch("cmd.exe", "/c", "start", "powershell", "-NoExit", "-EncodedCommand", argument)
	}
	// The user's own shell has the PATH on which they would find the agent.
	inShell := []string{"sh", "-c", `cd "$1" && exec "${SHELL:-sh}" -l -i -c "$2"`, "sh", session.Dir, command}
	for _, terminal := range append([][]string{{os.Getenv("TERMINAL"), "-e"}}, terminals...) {
		if path, err := exec.LookPath(terminal[0]); err == nil {
			return proc.Launch(path, slices.Concat(terminal[1:], inShell)...)
		}
	}
	return errors.New("no terminal program was found: set TERMINAL, or copy the resume command")
}

func (h History) resumer(runtime string) transcript.Resumer {
	resumer, _ := h.reader(runtime).(transcript.Resumer)
	return resumer
}

// OpenElsewhere reports whether another program has a session open. It leaves out
// Paddock's own runs, which hold the session's lock.
func (h History) OpenElsewhere(ctx context.Context, session store.Session) bool {
	return h.openElsewhere(ctx, sessionOf(session))
}

func (h History) openElsewhere(ctx context.Context, session Session) bool {
	resumer := h.resumer(session.Runtime)
	if resumer == nil || session.Status == store.StatusRunning {
		return false
	}
	path, _ := h.store.Transcript(ctx, session.ID)
	return path != "" && resumer.InUse(ctx, transcript.Place{Environ: os.Environ()}, session.NativeID, path)
}
