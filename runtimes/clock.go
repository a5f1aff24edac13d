package runtimes

import (
	"sync"
	"time"
)

// A clock is a time-out that stands still while a person is being asked.
type clock struct {
	mu      sync.Mutex
	timer   *time.Timer // Nil with no limit, and once stopped.
	left    time.Duration
	resumed time.Time
	pauses  int
}

func startClock(limit time.Duration, expired func()) *clock {
	c := &clock{left: limit, resumed: time.Now()}
	if limit > 0 {
		c.timer = time.AfterFunc(limit, expired)
	}
	return c
}

// pause holds the clock until every pause has been resumed.
func (c *clock) pause() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses++
	if c.pauses == 1 && c.timer != nil {
		c.timer.Stop()
		c.left -= time.Since(c.resumed)
	}
}

func (c *clock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses--
	if c.pauses == 0 && c.timer != nil {
		c.resumed = time.Now()
		c.timer.Reset(c.left)
	}
}

func (c *clock) paused() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pauses > 0
}

func (c *clock) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
}
