//go:build production || dev || bindings

package desktop

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"

	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/windows"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/paddock-app/paddock/app/internal/desktop/win32"
	"github.com/paddock-app/paddock/app/internal/notify"
	"github.com/paddock-app/paddock/internal/datadir"
)

// windowClass tells this window from those of other Paddocks.
var windowClass = fmt.Sprint("paddock-", os.Getpid())

func activationToken() string { return "" }

func freeMemory() { debug.FreeOSMemory() }

func configure(app *options.App, p placement) {
	app.Windows = &windows.Options{
		WindowClassName: windowClass, WebviewUserDataPath: datadir.Join(os.Environ(), "webview"),
	}
	if p.Maximised {
		app.WindowStartState = options.Maximised
	}
}

// windowFrame is the window as Windows has it.
type windowFrame struct {
	ctx    context.Context
	window win32.Window
}

func attach(ctx context.Context, clicked func(sessionID, token string)) native {
	if err := runtime.InitializeNotifications(ctx); err != nil {
		slog.Warn("there will be no notifications", "error", err)
	}
	runtime.OnNotificationResponse(ctx, func(result runtime.NotificationResult) { clicked(result.Response.ID, "") })
	return windowFrame{ctx, win32.Find(windowClass)}
}

func (f windowFrame) place(p placement) {
	if p.Placed {
		f.window.SetBounds(win32.Bounds{X: p.X, Y: p.Y, Width: p.Width, Height: p.Height})
	}
}

func (f windowFrame) locate(placement) placement {
	b, maximised := f.window.Bounds()
	return placement{Width: b.Width, Height: b.Height, X: b.X, Y: b.Y, Maximised: maximised, Placed: true}
}

func (f windowFrame) present(string) { runtime.WindowShow(f.ctx) }
func (f windowFrame) focused() bool  { return f.window.InFront() }

func (f windowFrame) ask(q question) choice {
	text := q.heading + ".\n\n" + q.detail
	if q.other == "" {
		if f.window.Ask(title, text, q.offer) {
			return accepted
		}
		return declined
	}
	text += fmt.Sprintf("\n\nYes: %s\nNo: %s\nCancel: %s", q.offer, q.other, q.decline)
	yes, cancelled := f.window.AskOrCancel(title, text)
	switch {
	case cancelled:
		return declined
	case yes:
		return accepted
	default:
		return choseOther
	}
}

func (f windowFrame) notify(message notify.Message) error {
	// Wails puts the text between CDATA marks as it is.
	body := strings.ReplaceAll(message.Detail, "]]>", "]]]]><![CDATA[>")
	toast := runtime.NotificationOptions{ID: message.SessionID, Title: message.Heading, Body: body}
	return runtime.SendNotification(f.ctx, toast)
}
