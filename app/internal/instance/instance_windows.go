package instance

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/windows"
)

var allowSetForegroundWindow = windows.NewLazySystemDLL("user32.dll").NewProc("AllowSetForegroundWindow")

// Claim makes this process the window of dir, and calls launched for each later
// launch. The claim is a named event. Windows needs no token: the later launch
// gives up its right to the focus.
func Claim(dir, _ string, launched func(token string)) (release func(), err error) {
	name := fmt.Sprintf(`Local\paddock-window-%.16x`, sha256.Sum256([]byte(strings.ToLower(dir))))
	event, err := windows.CreateEvent(nil, 0, 0, windows.StringToUTF16Ptr(name))
	if errors.Is(err, windows.ERROR_ALREADY_EXISTS) {
		const anyProcess = 0xFFFFFFFF
		_, _, _ = allowSetForegroundWindow.Call(anyProcess)
		return nil, errors.Join(ErrRunning, windows.SetEvent(event), windows.CloseHandle(event))
	} else if err != nil {
		return nil, fmt.Errorf("create the event %s: %w", name, err)
	}
	var released atomic.Bool
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		for {
			if _, err := windows.WaitForSingleObject(event, windows.INFINITE); err != nil || released.Load() {
				return
			}
			launched("")
		}
	}()
	return func() {
		released.Store(true)
		_ = windows.SetEvent(event)
		<-closed
		_ = windows.CloseHandle(event)
	}, nil
}
