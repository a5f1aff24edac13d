package runs

import (
	"os"
	"sync"
	"time"
)

const (
	// restAfter is how long an idle agent stays warm.
	restAfter = 5 * time.Minute
	// checkEvery is how soon a keeper notices that its processes, or its socket, are gone.
	checkEvery = 2 * time.Second
	// firstMessageTimeout is for a keeper whose starter died before it connected.
	firstMessageTimeout = 30 * time.Second
	// hangUpTimeout is how long a command waits for its watchers to read the end of its run.
	hangUpTimeout = time.Second
)

// live returns when the keeper has nothing left to do, and has ended its processes.
func (k *keeper) live() {
	defer close(k.done)
	born := time.Now()
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for {
		changed, finished := k.closeIfFinished(born)
		if finished {
			break
		}
		select {
		case <-changed:
		case <-k.ctx.Done():
		case <-ticker.C:
			k.tidy()
		}
	}
	k.shutDown()
	k.awaitHangUps()
}

// closeIfFinished decides under the lock, so that no message is taken and then dropped.
func (k *keeper) closeIfFinished(born time.Time) (changed <-chan struct{}, finished bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	held := k.hasCaller(func(c *caller) bool { return c.holds })
	switch {
	case k.ctx.Err() != nil:
		k.closing = true
	case k.busy():
	case k.idleSince.IsZero():
		k.closing = !held && time.Since(born) > firstMessageTimeout
	default:
		k.closing = k.foreground || !held || !k.warm.Holds() && !k.keepsJobs()
	}
	return k.changed, k.closing
}

func (k *keeper) tidy() {
	k.mu.Lock()
	rested := k.turn == nil && time.Since(k.idleSince) > restAfter
	unlisted := k.listener != nil && !k.listener.Listed()
	k.mu.Unlock()
	if rested {
		k.warm.Close()
	}
	if !unlisted {
		return
	}
	// A run that waits for an answer would wait for ever where nobody can reach it.
	if _, err := os.Stat(k.launcher.store.Path()); os.IsNotExist(err) && !k.foreground {
		k.cancel()
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	_, _ = k.listen() // The next check tries again.
}

// rest ends the warm process early, to make room for another session's.
func (k *keeper) rest() {
	k.warm.Close()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.wake()
}

func (k *keeper) shutDown() {
	k.stop()
	k.work.Wait()
	k.cancel()
	var closing sync.WaitGroup
	closing.Go(k.warm.Close)
	for _, session := range k.sessions {
		if session.KeepsProcesses() {
			closing.Go(session.Close)
		}
	}
	closing.Wait()

	k.mu.Lock()
	defer k.mu.Unlock()
	if k.listener != nil {
		_ = k.listener.Close()
	}
	k.status.Closed = true
	k.publishStatus()
	k.log.Finish()
	close(k.closed)
}

// awaitHangUps lets slow watchers read to the end. A command has a caller who is waiting.
func (k *keeper) awaitHangUps() {
	var timeout <-chan time.Time
	if k.foreground {
		timeout = time.After(hangUpTimeout)
	}
	for {
		k.mu.Lock()
		waits := k.hasCaller(func(c *caller) bool { return c.pid != os.Getpid() || !k.foreground })
		changed := k.changed
		k.mu.Unlock()
		if !waits {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			k.hangUp()
			return
		}
	}
}

func (k *keeper) hangUp() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for c := range k.callers {
		_ = c.conn.Close()
	}
}
