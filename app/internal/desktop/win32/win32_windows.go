// Package win32 is what the shell needs of a window beyond Wails. It needs no web
// view, so it can be tested under Wine.
package win32

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	user32             = windows.NewLazySystemDLL("user32.dll")
	findWindow         = user32.NewProc("FindWindowW")
	getWindowPlacement = user32.NewProc("GetWindowPlacement")
	setWindowPlacement = user32.NewProc("SetWindowPlacement")
)

// A Window is a top-level window.
type Window windows.HWND

// Find returns the window of a class.
func Find(class string) Window {
	window, _, _ := findWindow.Call(uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(class))), 0)
	return Window(window)
}

// Bounds are those that a window has when it is neither maximised nor minimised.
type Bounds struct{ X, Y, Width, Height int }

type windowPlacement struct {
	length, flags, show uint32
	_                   [4]int32
	normal              windows.Rect
}

func (w Window) placement() windowPlacement {
	p := windowPlacement{length: uint32(unsafe.Sizeof(windowPlacement{}))}
	_, _, _ = getWindowPlacement.Call(uintptr(w), uintptr(unsafe.Pointer(&p)))
	return p
}

// Bounds also reports whether the window is maximised, or would be once restored.
func (w Window) Bounds() (b Bounds, maximised bool) {
	const restoreToMaximised = 2
	p := w.placement()
	r := p.normal
	willBe := p.show == windows.SW_SHOWMINIMIZED && p.flags&restoreToMaximised != 0
	b = Bounds{X: int(r.Left), Y: int(r.Top), Width: int(r.Right - r.Left), Height: int(r.Bottom - r.Top)}
	return b, p.show == windows.SW_SHOWMAXIMIZED || willBe
}

// SetBounds leaves a hidden window hidden. Windows moves it onto a screen if need be.
func (w Window) SetBounds(b Bounds) {
	p := w.placement()
	right, bottom := b.X+b.Width, b.Y+b.Height
	p.normal = windows.Rect{Left: int32(b.X), Top: int32(b.Y), Right: int32(right), Bottom: int32(bottom)}
	if !windows.IsWindowVisible(windows.HWND(w)) {
		p.show = windows.SW_HIDE
	}
	_, _, _ = setWindowPlacement.Call(uintptr(w), uintptr(unsafe.Pointer(&p)))
}

// InFront reports whether the user is working in the window.
func (w Window) InFront() bool { return windows.GetForegroundWindow() == windows.HWND(w) }

// Ask shows a message. An offer is put as a question to which No is the default.
func (w Window) Ask(title, text, offer string) (accepted bool) {
	const yes = 6
	style := uint32(windows.MB_OK | windows.MB_ICONERROR)
	if offer != "" {
		text += "\n\n" + offer + "?"
		style = windows.MB_YESNO | windows.MB_ICONWARNING | windows.MB_DEFBUTTON2
	}
	body := windows.StringToUTF16Ptr(text)
	caption := windows.StringToUTF16Ptr(title)
	button, _ := windows.MessageBox(windows.HWND(w), body, caption, style)
	return button == yes
}

// AskOrCancel offers Yes, No and Cancel, which is the default.
func (w Window) AskOrCancel(title, text string) (accepted, cancelled bool) {
	const yes, no = 6, 7
	const style = windows.MB_YESNOCANCEL | windows.MB_ICONWARNING | windows.MB_DEFBUTTON3
	body := windows.StringToUTF16Ptr(text)
	caption := windows.StringToUTF16Ptr(title)
	button, _ := windows.MessageBox(windows.HWND(w), body, caption, style)
	return button == yes, button != yes && button != no
}
