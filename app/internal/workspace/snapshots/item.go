package snapshots

import (
	"fmt"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
)

// A Reason says why a snapshot has only the name of a file or folder.
type Reason string

// The reasons.
const (
	Ignored    Reason = "ignored"
	TooLarge   Reason = "too large"
	Unreadable Reason = "unreadable"
	// Special is for pipes, sockets, devices and junctions.
	Special Reason = "not a regular file"
	// Later is for what changed after [Scope.Until].
	Later Reason = "changed after the run was interrupted"
)

// A skipped entry stays in its tree, so that it never seems added or deleted. It has one
// of these modes.
const (
	modeIgnored objects.Mode = iota + 1
	modeTooLarge
	modeUnreadable
	modeSpecial
	modeLater
)

// reasonFor returns "" for a mode that is not a skipped entry's.
func reasonFor(mode objects.Mode) Reason {
	if mode > modeLater {
		return ""
	}
	return [...]Reason{"", Ignored, TooLarge, Unreadable, Special, Later}[mode]
}

// An item is a name in a working folder. Its mode is 0 if it is not part of the snapshot.
type item struct {
	name  string
	mode  objects.Mode
	stamp stamp
	// hash is zero until it is known.
	hash objects.Hash

	// These are a folder's.
	children []item
	// isCheckout is set if it has a .git.
	isCheckout bool
}

// A stamp changes with a file's content. No program can set the time of change.
type stamp struct {
	size, modified, changed int64
	inode                   uint64
}

// skip keeps of an item only enough to tell later that it changed.
func (it *item) skip(mode objects.Mode) {
	it.mode = mode
	it.hash = objects.HashOf(fmt.Append(nil, it.stamp.size, it.stamp.modified))
}

func (it *item) hasContent() bool { return it.mode.Type() == objects.File || it.mode == objects.Link }

// eachFile visits the files and links below a folder. It gives each the prefix of its
// folder, and that of its checkout.
func (it *item) eachFile(prefix, checkout string, visit func(file *item, prefix, checkout string)) {
	if it.isCheckout {
		checkout = prefix
	}
	for i := range it.children {
		switch child := &it.children[i]; {
		case child.mode == objects.Folder:
			child.eachFile(prefix+child.name+"/", checkout, visit)
		case child.hasContent():
			visit(child, prefix, checkout)
		}
	}
}
