//go:build production || dev || bindings

package desktop

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/paddock-app/paddock/app/internal/logfile"
	"github.com/paddock-app/paddock/app/internal/notify"
	"github.com/paddock-app/paddock/app/internal/problem"
)

const title = "Paddock"

var endSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// native is what Wails lacks, or does differently on each system.
type native interface {
	// place moves the window to where it was, unless that is off every screen.
	place(placement)
	// locate returns where the window is. While it is maximised, the rest may
	// have to come from before.
	locate(before placement) placement
	present(token string)
	focused() bool
	// ask shows a dialog, and waits for the user's choice.
	ask(question) choice
	notify(notify.Message) error
}

func (w *Window) start(ctx context.Context) {
	w.ctx, w.cancel = context.WithCancel(ctx)
	w.native = attach(ctx, func(sessionID, token string) {
		w.comeForward(token)
		w.emit("open", sessionID)
	})
	w.native.place(w.placement)
	close(w.shown)
	runtime.OnFileDrop(ctx, func(_, _ int, paths []string) { w.emit("dropped", readDropped(paths)) })

	// Wails 2.17 has a handler of its own, whose quit would ask about live runs. At a
	// logout nobody is there to answer. Ignore removes every handler.
	signal.Ignore(endSignals...)
	signal.Notify(w.signals, endSignals...)
	go func() {
		<-w.signals
		w.leave()
	}()

	if !w.openStore() {
		w.logCrash(slog.Default())
		w.leave()
		return
	}
	slog.SetDefault(logfile.Hiding(os.Environ(), w.api.services.Redact))
	w.logCrash(slog.Default())
	close(w.ready)
}

// openStore tries until it succeeds or the user gives up.
func (w *Window) openStore() bool {
	for {
		slow := time.AfterFunc(2*time.Second, func() {
			runtime.WindowSetTitle(w.ctx, title+" (waiting for its database)")
		})
		err := w.api.open(w.ctx)
		if err == nil {
			err = w.api.damageAtStart(w.ctx)
		}
		if !slow.Stop() {
			runtime.WindowSetTitle(w.ctx, title)
		}
		if err == nil {
			return true
		}
		slog.Error("the store did not open", "error", err)
		if w.native.ask(aboutStore(err)) == declined {
			return false
		}
		if problem.TroubleOf(err) == problem.StoreDamaged && !w.repairStore() {
			return false
		}
	}
}

// repairStore reports whether the user wants to go on.
func (w *Window) repairStore() bool {
	runtime.WindowSetTitle(w.ctx, title+" (repairing its database)")
	repair, err := w.api.repairAtStart(w.ctx)
	runtime.WindowSetTitle(w.ctx, title)
	if err != nil {
		slog.Error("the store was not repaired", "error", err)
		return w.native.ask(aboutFailedRepair(err)) == accepted
	}
	return w.native.ask(aboutRepair(repair)) == accepted
}

func (w *Window) leave() {
	w.leaving.Store(true)
	runtime.Quit(w.ctx)
}

// mayClose agrees once, and only while GTK's loop runs: Wails then calls gtk_main_quit,
// which must not meet a loop that is being taken down.
func (w *Window) mayClose() bool {
	if !closed(w.shown) || w.quitting.Load() {
		return false
	}
	if !w.leaving.Load() && !w.agreesToQuit() {
		return false
	}
	if !w.quitting.CompareAndSwap(false, true) {
		return false
	}
	if err := w.native.locate(w.placement).remember(); err != nil {
		slog.Warn("the window's place was not saved", "error", err)
	}
	return true
}

// agreesToQuit asks about what quitting would lose.
func (w *Window) agreesToQuit() bool {
	if !w.asking.CompareAndSwap(false, true) {
		return false // A question is on screen already.
	}
	defer w.asking.Store(false)
	if w.api.edited.Load() && w.native.ask(aboutEdits()) == declined {
		return false
	}
	if !closed(w.ready) {
		return true
	}
	here, elsewhere := w.api.busy()
	if here+elsewhere == 0 {
		return true
	}
	chosen := w.native.ask(aboutQuitting(here, elsewhere))
	w.stopsRuns.Store(chosen == choseOther)
	return chosen != declined
}

// finish ends all that the window has started, but for the runs that are left to their keepers.
func (w *Window) finish() {
	if !closed(w.ready) {
		return
	}
	w.cancel()
	idle := make(chan struct{})
	go func() {
		w.calls.Lock() // For good: no call may follow.
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(3 * time.Second): // A file dialog that was open never returns.
	}
	w.api.close(w.stopsRuns.Load())
}

// announce tells the user of a run that they are not looking at.
func (w *Window) announce(n news) {
	if w.native.focused() && w.api.shows(w.ctx, n.sessionID) {
		return
	}
	message, err := w.api.announcement(w.ctx, n)
	if err == nil {
		err = w.native.notify(message)
	}
	if err != nil {
		slog.Warn("a notification was not shown", "error", err)
	}
}

func closed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
