package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

type terminal struct {
	t   *testing.T
	cmd *exec.Cmd
	pty *os.File

	mu   sync.Mutex
	text string
	seen int
}

func openTerminal(t *testing.T, cmd *exec.Cmd, columns uint16) *terminal {
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: columns})
	require.NoError(t, err)
	term := &terminal{t: t, cmd: cmd, pty: file}
	t.Cleanup(func() {
		_, _ = file.Close(), cmd.Wait()
		t.Log(term.screen())
	})
	go func() {
		for buffer := make([]byte, 4096); ; {
			n, err := file.Read(buffer)
			if err != nil {
				return
			}
			term.mu.Lock()
			term.text += string(buffer[:n])
			term.mu.Unlock()
		}
	}()
	return term
}

func (term *terminal) screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.text
}

// expect waits for each text, after the last one that was expected.
func (term *terminal) expect(texts ...string) *terminal {
	for _, text := range texts {
		eventually(term.t, text, func() bool { return strings.Contains(term.screen()[term.seen:], text) })
		term.seen += strings.Index(term.screen()[term.seen:], text) + len(text)
	}
	return term
}

// unechoed waits until the terminal no longer shows what is typed.
func (term *terminal) unechoed() *terminal {
	eventually(term.t, "the echo to be off", func() bool {
		stty := exec.Command("stty", "-a")
		stty.Stdin = term.pty
		out, _ := stty.Output()
		return strings.Contains(string(out), " -echo ")
	})
	return term
}

func (term *terminal) send(keys string) *terminal {
	_, err := term.pty.WriteString(keys)
	require.NoError(term.t, err)
	return term
}

func TestATerminalAsksInPlaceAndAnAlwaysOutlastsTheProcess(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Files(t, map[string]string{"project/CLAUDE.md": "Rules."})
	openTerminal(t, m.Command(machine.Paddock, "run", "claude", "[[sh touch a]]"), 100).
		expect("CLAUDE.md", "Trust this folder?").send("y\n").
		expect("Running a tool.", "$ touch a", "[y] yes").send("\n").expect("[y] yes").send("n\n").
		expect("Bash was denied", "Tool finished.", "completed", "515 tokens", "--resume")
	require.NoFileExists(t, filepath.Join(m.Dir, "a"))

	id := list(t, m, "history", "list")[0]["id"].(string)
	openTerminal(t, m.Command("sh", "-c", `echo '[[sh touch b]]' | `+machine.Paddock+" run claude --resume "+id), 100).
		expect("[a] always").send("a\n").expect("--resume")
	m.Run(t, "run", "claude", "--resume", id, "[[sh touch c]]")
	require.FileExists(t, filepath.Join(m.Dir, "b"))
	require.FileExists(t, filepath.Join(m.Dir, "c"))
}

func TestATerminalAnswersQuestions(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	openTerminal(t, m.Command(machine.Paddock, "run", "claude", `[[tool AskUserQuestion {"questions":[{"question":"Which?","header":"Pick","multiSelect":true,`+
		`"options":[{"label":"Red","description":"r"},{"label":"Green","description":"g"},{"label":"Blue","description":"b"}]}]}]]`), 100).
		expect("Which?", "3. Blue", "skip").send("1, 3\n").expect(`"Red, Blue"`, "completed")
}

func TestCtrlCWhileBeingAskedCancels(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	term := openTerminal(t, m.Command(machine.Paddock, "run", "codex", "[[escalate touch a]]"), 100).expect("[y] yes").send("\x03").expect("cancelled")
	_ = term.cmd.Wait()
	require.Equal(t, 130, term.cmd.ProcessState.ExitCode())
}

func TestAnAgentCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Env = append(m.Env, "NO_COLOR=1")
	openTerminal(t, m.Command(machine.Paddock, "run", "claude", "[[think]]"), 100).expect("Let me think.", "The answer is 42.", "completed")
	term := openTerminal(t, m.Command(machine.Paddock, "run", "bash", `printf 'a\033[2Jb'`), 100).expect("a␛[2Jb", "completed")
	require.NotContains(t, term.screen(), "\x1b")
}

func TestTablesFitANarrowTerminal(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Env = append(m.Env, "NO_COLOR=1")
	term := openTerminal(t, m.Command(machine.Paddock, "runtimes"), 60).expect("Shell", "workspace")
	for line := range strings.Lines(term.screen()) {
		require.LessOrEqual(t, len(strings.TrimRight(line, "\r\n")), 60)
	}
}
