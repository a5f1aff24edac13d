package proc

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// guardScript remembers the last line that it reads, and at the end of its input gives
// the names in it to the program. A shell starts in a millisecond, and Paddock in twenty.
const guardScript = `trees=
while read -r line; do trees=$line; done
[ -z "$trees" ] || exec "$PROGRAM" ` + endCommand + ` $trees`

// guard is the one guard of this process. Its shell starts with the first tree.
var guard struct {
	sync.Mutex
	program string
	shell   *exec.Cmd
	input   io.WriteCloser
	trees   []string
}

// Guard sees to it that the trees of this process end even if it is killed. The
// program must call [EndTrees] with its arguments. Call dismiss before exiting.
func Guard(program string) (dismiss func()) {
	guard.Lock()
	defer guard.Unlock()
	guard.program = program
	return dismissGuard
}

func dismissGuard() {
	guard.Lock()
	defer guard.Unlock()
	guard.program = ""
	stopShell()
}

func guardTree(tree Tree) {
	guard.Lock()
	defer guard.Unlock()
	guard.trees = append(guard.trees, string(tree))
	tellShell()
}

func unguardTree(tree Tree) {
	guard.Lock()
	defer guard.Unlock()
	guard.trees = slices.DeleteFunc(guard.trees, func(name string) bool { return name == string(tree) })
	tellShell()
}

// tellShell replaces a shell that has been killed. Where none starts, the next start of
// Paddock still finds the trees in the ledger.
func tellShell() {
	for attempt := 0; attempt < 2 && guard.program != ""; attempt++ {
		if guard.shell == nil && startShell() != nil {
			return
		}
		if _, err := fmt.Fprintln(guard.input, strings.Join(guard.trees, " ")); err == nil {
			return
		}
		stopShell()
	}
}

func startShell() error {
	shell := exec.Command("/bin/sh", "-c", guardScript) //nolint:noctx // It must outlive this process.
	shell.Env = []string{"PROGRAM=" + guard.program}
	shell.Dir = "/"
	shell.SysProcAttr = detached()
	input, err := shell.StdinPipe()
	if err != nil {
		return err
	}
	if err := start(shell); err != nil {
		return err
	}
	guard.shell, guard.input = shell, input
	return nil
}

func stopShell() {
	if guard.shell == nil {
		return
	}
	_ = guard.input.Close()
	_ = guard.shell.Wait()
	guard.shell = nil
}
