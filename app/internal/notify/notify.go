// Package notify shows the system's notifications. It needs no window, so a keeper can use it.
package notify

// AppID is the name of the desktop entry and of the icon.
const AppID = "paddock"

// A Message is a notification. Both of its texts stay plain.
type Message struct {
	Heading, Detail string
	// SessionID is what a click opens. Without it, a click does nothing.
	SessionID string
}
