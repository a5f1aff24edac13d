// Package linestream runs a program that the user watches, and passes on what it prints as
// lines of plain text.
package linestream

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
)

// maxLine is where a line without an end is broken.
const maxLine = 32 << 10

// escapes are a terminal's colours, cursor moves and links.
var escapes = lazyregexp.New(`\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)`)

// Run runs a program to its end, and fails unless it succeeds. Each text from input is
// written to it as a line; with a nil channel it has no input. Show gets the lines of both
// its outputs, one at a time.
func Run(ctx context.Context, spec proc.Spec, input <-chan string, show func(line string)) error {
	errRead, errWrite := io.Pipe()
	spec.Stderr = errWrite
	process, err := proc.Start(ctx, spec)
	if err != nil {
		return err
	}
	var showing sync.Mutex
	relay := func(output io.Reader) {
		scanner := bufio.NewScanner(output)
		scanner.Split(splitLines)
		for scanner.Scan() {
			if line := strings.TrimRight(escapes().ReplaceAllString(scanner.Text(), ""), " \t"); line != "" {
				showing.Lock()
				show(line)
				showing.Unlock()
			}
		}
	}
	ended := make(chan struct{})
	var helpers sync.WaitGroup
	helpers.Go(func() { relay(errRead) })
	helpers.Go(func() { feed(process.Stdin, input, ended) })
	relay(process.Stdout)
	exit := process.Wait()
	close(ended)
	_ = errWrite.Close()
	helpers.Wait()

	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case exit.Signal != "":
		return fmt.Errorf("it was ended by %s", exit.Signal)
	case exit.Code != 0:
		return fmt.Errorf("it exited with status %d", exit.Code)
	}
	return nil
}

func feed(stdin io.WriteCloser, input <-chan string, ended <-chan struct{}) {
	defer func() { _ = stdin.Close() }()
	for input != nil {
		select {
		case text := <-input:
			_, _ = io.WriteString(stdin, text+"\n") // A program that is gone shows in its exit.
		case <-ended:
			return
		}
	}
}

// splitLines also splits at a carriage return, with which a progress bar redraws itself.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, _ error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 {
		return i + 1, data[:i], nil
	}
	if len(data) >= maxLine || atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
