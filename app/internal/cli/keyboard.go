package cli

import (
	"bufio"
	"os"
	"runtime"
	"strings"
	"sync"
)

// A keyboard reads a line only when a question asks for one. It would otherwise take
// what is typed for a later question, for ssh or for a chat.
type keyboard struct {
	lines *bufio.Reader

	mu sync.Mutex
	// pending is where the line that is being read will go.
	pending chan string
}

// findKeyboard returns the command's one keyboard, or nil. With the prompt piped in,
// that is the terminal itself.
func (c *cli) findKeyboard() *keyboard {
	if c.keyboard != nil {
		return c.keyboard
	}
	file := os.Stdin
	if !newScreen(file).terminal {
		var err error
		file, err = openTerminal()
		if err != nil {
			return nil
		}
	}
	c.keyboard = &keyboard{lines: bufio.NewReader(file)}
	return c.keyboard
}

func openTerminal() (*os.File, error) {
	if runtime.GOOS == "windows" {
		return os.OpenFile("CONIN$", os.O_RDWR, 0)
	}
	return os.Open("/dev/tty")
}

// nextLine returns where the next line will come, which is closed if the input ends. A line
// that came after its question was withdrawn is dropped, so that it can't answer the next.
func (k *keyboard) nextLine() <-chan string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.pending == nil {
		k.pending = make(chan string, 1)
		go k.read()
	}
	return k.pending
}

func (k *keyboard) read() {
	line, err := k.lines.ReadString('\n')
	k.mu.Lock()
	defer k.mu.Unlock()
	if err == nil {
		k.pending <- strings.TrimSpace(line)
	}
	close(k.pending)
	k.pending = nil
}
