package notify

import (
	"encoding/xml"

	"git.sr.ht/~jackmordaunt/go-toast/v2/wintoast"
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
	return wintoast.Push(windowID, string(doc))
}
