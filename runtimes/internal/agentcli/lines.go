package agentcli

import (
	"errors"
	"fmt"
	"iter"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes"
)

// A lineFeed lets an agent's output pass from one reader to the next, at a line's end.
type lineFeed struct {
	next chan fedLine
	// handled gives the line's buffer back.
	handled chan struct{}
}

type fedLine struct {
	data    []byte
	tooLong bool
}

// Lines yields the agent's output until it exits. A line is valid only until the
// next one. A loop that breaks off leaves the rest for the next loop.
func (c *Conn) Lines() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) { c.readLines(nil, yield) }
}

// readLines is Lines, and also ends when stop is closed. It reports whether the output has ended.
func (c *Conn) readLines(stop <-chan struct{}, yield func([]byte) bool) (ended bool) {
	feed := c.feed()
	for {
		select {
		case <-stop:
			return false
		case line, ok := <-feed.next:
			if !ok {
				return true
			}
			if !c.deliver(feed, line, yield) {
				return false
			}
		}
	}
}

func (c *Conn) deliver(feed lineFeed, line fedLine, yield func([]byte) bool) (more bool) {
	defer func() { feed.handled <- struct{}{} }()
	c.unheard.Store(false)
	if !line.tooLong {
		return yield(line.data)
	}
	const format = "A message from %s was skipped: it is larger than the limit of %d MiB."
	message := fmt.Sprintf(format, c.agent.Name, lines.Limit>>20)
	c.notify(runtimes.Notice{Code: runtimes.NoticeOutputTruncated, Message: message})
	return true
}

func (c *Conn) startFeed() lineFeed {
	feed := lineFeed{next: make(chan fedLine), handled: make(chan struct{}, 1)}
	go func() {
		defer close(feed.next)
		for data, err := range lines.All(c.process.Stdout, lines.Limit) {
			tooLong := errors.Is(err, lines.ErrTooLong)
			if err != nil && !tooLong {
				return
			}
			feed.next <- fedLine{data: data, tooLong: tooLong}
			<-feed.handled
		}
	}()
	return feed
}
