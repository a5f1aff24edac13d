//go:build production || dev || bindings

package desktop

import (
	"fmt"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// showWaiting puts the count first, since a task bar cuts a title's end off.
func (w *Window) showWaiting(count int) {
	text := title
	if count > 0 {
		text = fmt.Sprintf("(%d) %s", count, title)
	}
	runtime.WindowSetTitle(w.ctx, text)
}
