package win32

import (
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

func call(name string, args ...uintptr) uintptr {
	result, _, _ := user32.NewProc(name).Call(args...)
	return result
}

func newWindow(t *testing.T) Window {
	const overlapped = 0x00CF0000
	runtime.LockOSThread() // A window belongs to its thread, and ends with it.
	class := windows.StringToUTF16Ptr("EDIT")
	window, _, err := user32.NewProc("CreateWindowExW").Call(0, uintptr(unsafe.Pointer(class)), 0, overlapped, 0, 0, 100, 100, 0, 0, 0, 0)
	require.NotZero(t, window, err)
	return Window(window)
}

func TestBoundsComeBackAsTheyWereSet(t *testing.T) {
	window, want := newWindow(t), Bounds{X: 30, Y: 40, Width: 500, Height: 300}
	require.Equal(t, window, Find("EDIT"))
	window.SetBounds(want)
	require.False(t, windows.IsWindowVisible(windows.HWND(window)))
	for _, step := range []struct {
		show      uintptr
		maximised bool
	}{{windows.SW_SHOWNORMAL, false}, {windows.SW_MAXIMIZE, true}, {windows.SW_MINIMIZE, true}} {
		call("ShowWindow", uintptr(window), step.show)
		got, maximised := window.Bounds()
		require.Equal(t, want, got)
		require.Equal(t, step.maximised, maximised)
	}
}

func TestOnlyYesTakesAnOffer(t *testing.T) {
	const command, yes, no, dialogClass = 0x0111, 6, 7, "#32770"
	for button, want := range map[uintptr]bool{yes: true, no: false} {
		answer := make(chan bool, 1)
		go func() { answer <- Window(0).Ask("Paddock", "100% sure.", "Quit") }()
		require.Eventually(t, func() bool {
			if dialog := Find(dialogClass); dialog != 0 {
				call("PostMessageW", uintptr(dialog), command, button, 0)
			}
			return len(answer) == 1
		}, time.Minute, 50*time.Millisecond)
		require.Equal(t, want, <-answer)
	}
}
