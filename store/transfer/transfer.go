// Package transfer has the messages by which one Paddock copies another's history, and
// the checks that the receiver makes on them.
//
// The receiver lists the sessions that have changed, and then asks for what each has gained
// since a cursor. The sender keeps no state. Both are the same version of Paddock, so
// nothing here is a stored format. Times are Unix milliseconds.
package transfer

import (
	"context"
	"hash/crc32"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// The sizes in a transfer.
const (
	// Buckets is how many digests sum up a list of sessions.
	Buckets = 64
	// MaxListed is the length of a page of that list.
	MaxListed = 20_000
	// MaxWants is how many sessions are asked for at once.
	MaxWants = 256
	// ReplyBytes is where the sender ends a reply. Its last message may go beyond.
	ReplyBytes = 3 << 20
	// MessageBytes is the most that is sent of one message.
	MessageBytes = 24 << 20
	// RowBytes is what a message, a run or a session counts for, besides its text.
	RowBytes = 256
)

// A Sender is the history of another machine.
type Sender interface {
	// List returns a page of the sessions in the buckets whose digests are not the request's.
	List(ctx context.Context, request ListRequest) (Listing, error)
	// Fetch answers at least the first of the wants, and the next ones as long as the reply has room.
	Fetch(ctx context.Context, wants []Want) ([]Excerpt, error)
}

// BucketOf returns the bucket of a session.
func BucketOf(sessionID string) int { return int(crc32.ChecksumIEEE([]byte(sessionID)) % Buckets) }

// A ListRequest has the digests of the last complete transfer, if there was one.
type ListRequest struct {
	Digests []string
	// After is the Next of the page before.
	After int64
}

// A Listing has the oldest sessions first, since the first to have a step owns it.
type Listing struct {
	// Identity tells the sender's store from any other.
	Identity string
	Digests  []string
	Sessions []Listed
	// Next is 0 on the last page.
	Next int64
}

// Listed is enough of a session to decide whether to fetch it.
type Listed struct {
	ID, Runtime, Root, Dir string
	// Version changes whenever the session does.
	Version string
}

// A Want asks for what a session has gained.
type Want struct {
	ID string
	// Cursor is that of the session's last excerpt, or empty.
	Cursor string
}

// An Excerpt is what a session has gained since a cursor, or the start of that.
type Excerpt struct {
	// Session is nil if the sender no longer has it.
	Session *Session
	Runs    []Run
	Sources []Source
	Cursor  string
	More    bool
	// Damaged is set if the sender can't read the session.
	Damaged bool
}

// A Session is all that is sent of one, besides its runs and sources.
type Session struct {
	ID, Runtime, NativeID        string
	Title, Name                  string
	Root, Dir, Account           string
	StartedAt, UpdatedAt, ReadAt int64

	Titled, Starred, Scripted, Archived, Resumable, Restricted bool
	// AwaitsFork is set for a fork that still has its parent's native id.
	AwaitsFork bool
	// Parent is the session that it went on from, if any.
	Parent, LinkKind string
	LinkUntil        *int64
}

// A Run is one that has ended, with a stretch of its messages.
type Run struct {
	ID                                   string
	Number                               int
	Label, Model, Effort, PermissionMode string
	Status                               runtimes.Status
	// Owner and StartedAt tell it from any other run.
	Owner              string
	StartedAt, EndedAt int64

	// Skipped counts the messages before these, and Total all of the run's.
	Skipped, Total int
	Messages       []Message
	// Usage and Result come with the first stretch.
	Usage            []Usage
	Result           []byte
	OutputIsLastText bool
}

// A Message is one that a run has recorded.
type Message struct {
	Role           runtimes.Role
	Kind, ParentID string
	At             int64
	Text, Detail   []byte
	Images         []runtimes.Image
}

// Size is about how many bytes the message takes.
func (m *Message) Size() int {
	size := RowBytes + len(m.Text) + len(m.Detail)
	for _, image := range m.Images {
		size += RowBytes + len(image.Data)
	}
	return size
}

// Usage is one model request of a run.
type Usage struct {
	transcript.Usage
	CostSource string
}

// A SourceName names an agent's transcript.
type SourceName struct{ Runtime, Name string }

// A Source is a stretch of what the sender has stored of a transcript.
type Source struct {
	SourceName
	// Restart is set if the stretch begins at the source's start.
	Restart bool
	Blocks  []Block
	// Ends is set if the stretch reaches the source's end. The last block may yet be
	// filled up, so the next stretch begins with it again.
	Ends bool
	// Requests and Undone are the whole source's, and come with its end.
	Requests []byte
	Undone   []transcript.Span

	// Usage is what Requests holds. [Excerpt.Unpack] sets it.
	Usage []transcript.Usage `json:"-"`
}

// A Block is some messages, compressed as they are in a store.
type Block struct {
	Data []byte
	// Origin is set on a fork's copies of another session's messages.
	Origin *Origin

	// Messages is what Data holds. [Excerpt.Unpack] sets it.
	Messages []transcript.Message `json:"-"`
}

// An Origin is where copies come from. It is empty if that session is gone.
type Origin struct {
	SessionID string
	SourceName
}
