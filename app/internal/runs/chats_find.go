package runs

import (
	"cmp"
	"log/slog"
	"net"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/paddock-app/paddock/app/internal/runs/socket"
)

// pollEvery is for a system that has no file watch left to give.
const pollEvery = time.Second

// A dialing is one connection to a socket, however many ask for it.
type dialing struct {
	done chan struct{}
	link *link
	err  error
}

// Follow connects to every keeper, now and as they start. The face then has the duty to
// tell the user of their news. It also holds the keepers that it finds at first, which an
// earlier face has left.
func (c *Chats) Follow() {
	c.mu.Lock()
	c.watches = true
	c.mu.Unlock()
	c.FollowQuietly()
}

// FollowQuietly is Follow for a face that shows one session, and tells of no other.
func (c *Chats) FollowQuietly() {
	dir := c.launcher.sockets()
	var created <-chan fsnotify.Event
	var lost <-chan error
	var poll <-chan time.Time
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		created, lost = watcher.Events, watcher.Errors
		err = cmp.Or(dir.Create(), watcher.Add(string(dir)))
	}
	if err != nil {
		poll = time.Tick(pollEvery)
	}
	for _, name := range dir.List("") {
		c.inBackground(func() { c.found(name, c.watches) })
	}
	started := c.inBackground(func() {
		c.awaitKeepers(created, lost, poll)
		if watcher != nil {
			_ = watcher.Close()
		}
	})
	if !started && watcher != nil {
		_ = watcher.Close()
	}
}

func (c *Chats) awaitKeepers(created <-chan fsnotify.Event, lost <-chan error, poll <-chan time.Time) {
	for {
		var names []string
		select {
		case <-c.ctx.Done():
			return
		case event := <-created:
			if name := filepath.Base(event.Name); event.Has(fsnotify.Create) && socket.IsName(name) {
				names = []string{name}
			}
		case <-lost:
			names = c.launcher.sockets().List("")
		case <-poll:
			names = c.launcher.sockets().List("")
		}
		for _, name := range names {
			c.inBackground(func() { c.found(name, false) })
		}
	}
}

func (c *Chats) found(name string, holds bool) {
	var open []*chat
	for _, chat := range c.all() {
		if chat.isOpen() && socket.Serves(name, chat.id) {
			open = append(open, chat)
		}
	}
	if !c.watches && len(open) == 0 {
		return
	}
	if _, err := c.dial(name, holds); err == nil {
		return
	}
	for _, chat := range open { // Its run may have come and gone.
		chat.mu.Lock()
		chat.publish(Update{Reset: true})
		chat.mu.Unlock()
	}
}

// connect makes sure of a link to each of a session's keepers that answers.
func (c *Chats) connect(sessionID string) error {
	names := c.launcher.sockets().List(sessionID)
	errs := make([]error, len(names))
	var connecting sync.WaitGroup
	for i, name := range names {
		connecting.Go(func() {
			_, err := c.dial(name, false)
			errs[i] = unlessGone(err)
		})
	}
	connecting.Wait()
	return cmp.Or(errs...)
}

func (c *Chats) dial(name string, holds bool) (*link, error) {
	c.mu.Lock()
	d, dialed := c.dials[name]
	if !dialed {
		d = &dialing{done: make(chan struct{})}
		c.dials[name] = d
	}
	hello := greeting{Watches: c.watches, Holds: holds}
	c.mu.Unlock()
	if dialed {
		<-d.done
		return d.link, d.err
	}
	defer close(d.done)
	client, err := c.launcher.dial(c.ctx, name, hello)
	if err == nil {
		d.link, err = c.attach(name, client, holds)
	}
	if err != nil {
		d.err = err
		c.forgetSocket(name)
	}
	return d.link, d.err
}

func (c *Chats) forgetSocket(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.dials, name)
}

// launch starts a keeper for a session. Where none can be started or reached, as on a file
// system without sockets, it is in this process and its runs end with that.
func (c *Chats) launch(sessionID string) (*link, error) {
	if c.launcher.program.Command != "" {
		name, err := c.launcher.launchKeeper(c.ctx, sessionID)
		if err == nil {
			return c.dial(name, true)
		}
		slog.Warn("this chat's runs will end with this process", "error", err)
	}
	client, err := c.launcher.greet(c.ctx, c.startLocalKeeper(sessionID), greeting{Watches: true, Holds: true})
	if err != nil {
		return nil, err
	}
	return c.attach("", client, true)
}

func (c *Chats) startLocalKeeper(sessionID string) net.Conn {
	k := newKeeper(c.ctx, c.launcher, sessionID)
	c.mu.Lock()
	c.local[k] = true
	c.mu.Unlock()
	conn := k.connect()
	go func() {
		k.live()
		k.log.Close()
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.local, k)
	}()
	return conn
}
