package link

import (
	"errors"
	"sync"
	"time"
)

// patience is how long a machine may make no progress. It allows for a WSL distribution
// that has to boot, and for a slow login script.
var patience = 30 * time.Second

var errSilent = errors.New("the machine is silent")

// A watchdog ends a connection that makes no progress. It does not count the user's time.
type watchdog struct {
	mu     sync.Mutex
	timer  *time.Timer
	pauses int
}

func newWatchdog(expired func()) *watchdog {
	return &watchdog{timer: time.AfterFunc(patience, expired)}
}

func (w *watchdog) pause() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pauses++
	w.timer.Stop()
}

func (w *watchdog) resume() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pauses--
	if w.pauses == 0 {
		w.timer.Reset(patience)
	}
}

func (w *watchdog) noteProgress() {
	w.pause()
	w.resume()
}
