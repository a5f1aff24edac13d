// Package terminal opens a command in a new terminal window, and words a command for the
// user's shell: a POSIX shell or fish, or on Windows PowerShell.
package terminal

import (
	"encoding/base64"
	"errors"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
)

// ErrNone means that no terminal program is installed.
var ErrNone = errors.New("no terminal program was found")

// A Command is something for the user to run. It shows in a command line, so it must hold
// no secret.
type Command struct {
	// Dir, if set, is the folder to run in.
	Dir string
	// Env has the variables to set for it.
	Env map[string]string
	// Args are the program and its arguments.
	Args []string
}

// String returns what to type.
func (c Command) String() string {
	if runtime.GOOS == "windows" {
		return c.forPowerShell()
	}
	return c.forShell()
}

var (
	plainWord = lazyregexp.New(`^[\w./:=+-][\w./:=+@-]*$`)
	// PowerShell takes the typographic quotes for the plain one.
	powerShellQuote = lazyregexp.New(`['‘’‚‛]`)
)

func (c Command) forShell() string {
	quote := func(text string) string {
		return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(text) + "'"
	}
	var words []string
	if c.Dir != "" {
		words = append(words, "cd", quote(c.Dir), "&&")
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		words = append(words, name+"="+quote(c.Env[name]))
	}
	for _, arg := range c.Args {
		if !plainWord().MatchString(strings.TrimPrefix(arg, "@")) {
			arg = quote(arg)
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

func (c Command) forPowerShell() string {
	quote := func(text string) string { return "'" + powerShellQuote().ReplaceAllString(text, "$0$0") + "'" }
	var words []string
	if c.Dir != "" {
		words = append(words, "Set-Location -LiteralPath "+quote(c.Dir)+";")
	}
	// PowerShell can't set a variable for one command, so the old values are put back.
	var restore []string
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		words = append(words, "$old_"+name+" = $env:"+name+";", "$env:"+name+" = "+quote(c.Env[name])+";")
		restore = append(restore, "$env:"+name+" = $old_"+name)
	}
	if len(restore) > 0 {
		words = append(words, "try {")
	}
	for i, arg := range c.Args {
		if !plainWord().MatchString(arg) {
			arg = quote(arg)
			if i == 0 {
				arg = "& " + arg
			}
		}
		words = append(words, arg)
	}
	if len(restore) > 0 {
		words = append(words, "} finally {", strings.Join(restore, "; "), "}")
	}
	return strings.Join(words, " ")
}

// programs are tried in order, each with what comes before the command.
var programs = [][]string{
	{"xdg-terminal-exec"}, {"x-terminal-emulator", "-e"}, {"ptyxis", "--"}, {"gnome-terminal", "--"},
	{"konsole", "-e"}, {"xfce4-terminal", "-x"}, {"kitty"}, {"foot"}, {"alacritty", "-e"}, {"xterm", "-e"},
}

// Open runs a command in a new terminal window, and does not wait for it.
func Open(c Command) error {
	if runtime.GOOS == "windows" {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(c.String()))
		argument := base64.StdEncoding.EncodeToString(encoded)
		return proc.Launch("cmd.exe", "/c", "start", "powershell", "-NoExit", "-EncodedCommand", argument)
	}
	dir := c.Dir
	if dir == "" {
		dir = proc.Home(os.Environ())
	}
	c.Dir = ""
	// The user's own shell has the PATH on which they would find the program.
	inShell := []string{"sh", "-c", `cd "$1" && exec "${SHELL:-sh}" -l -i -c "$2"`, "sh", dir, c.String()}
	for _, program := range append([][]string{{os.Getenv("TERMINAL"), "-e"}}, programs...) {
		if path, err := exec.LookPath(program[0]); err == nil {
			return proc.Launch(path, slices.Concat(program[1:], inShell)...)
		}
	}
	return ErrNone
}
