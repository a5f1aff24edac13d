package notify

import (
	"encoding/xml"
	"runtime"
	"sync"

	"git.sr.ht/~jackmordaunt/go-toast/v2/wintoast"
	"golang.org/x/sys/windows"
)

// windowID is the name under which the window registers for notifications. Windows
// starts it when one is clicked.
const windowID = "paddock-desktop.exe"

// A Notifier shows toasts as the window's.
type Notifier struct{}

// New returns a notifier. Windows handles a click itself.
func New(func(sessionID, token string)) *Notifier { return &Notifier{} }

type toast struct {
	Binding struct {
		Template string   `xml:"template,attr"`
		Texts    []string `xml:"text"`
	} `xml:"visual>binding"`
}

// Show shows a toast.
func (*Notifier) Show(message Message) error {
	var t toast
	t.Binding.Template = "ToastGeneric"
	t.Binding.Texts = []string{message.Heading, message.Detail}
	doc, err := xml.Marshal(t)
	if err != nil {
		return err
	}
	return push(string(doc))
}

// firstPush is the one in which the library starts COM too.
var firstPush sync.Once

// push ends COM after each toast. go-toast 2.0.3 registers a callback and never revokes it.
// COM would then call into Go while the process exits, which crashes it.
func push(doc string) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := windows.CoInitializeEx(0, windows.COINIT_MULTITHREADED); err != nil {
		return err
	}
	defer windows.CoUninitialize()
	defer firstPush.Do(windows.CoUninitialize)
	return wintoast.Push(windowID, doc)
}
