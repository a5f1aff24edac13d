// Package wire is the protocol between the Paddock in front of the user, the near side, and
// one on another machine, the far side.
//
// It is JSON-RPC, a message to a line, with two additions that let it outlast a connection.
// Ids count on from one connection to the next, and the far side keeps each reply until the
// near side no longer lists its id. So a call that is sent again runs only once.
//
// The near side serves nothing, and refuses a far side that sends anything but bounded replies.
package wire

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/saved"
)

const (
	// MaxMessageBytes bounds a call and a reply.
	MaxMessageBytes = 64 << 20
	// maxValues bounds the memory that a reply takes once it is decoded.
	maxValues = 2 << 20
	// maxGreetingBytes bounds an Opening and a Welcome.
	maxGreetingBytes = 16 << 10

	// ledgerBytes is room for the ledger in a call, and envelopeBytes for what is around a result.
	ledgerBytes   = 64 << 10
	envelopeBytes = 64

	// beatEvery is how often each side shows that it is there.
	beatEvery = 2 * time.Second

	// These notifications are the protocol's own.
	methodBeat = "beat"
	methodBye  = "bye"
)

// An Opening is the near side's first line on each connection.
type Opening struct {
	Version string `json:"version"`
	// Token is a secret of the near process, which alone may resume its calls.
	Token string `json:"token"`
	// Instance is that of the last Welcome.
	Instance string `json:"instance,omitempty"`
	// InsideRun is set if a run started the near process.
	InsideRun bool `json:"insideRun,omitempty"`
}

// A Welcome is the far side's first line.
type Welcome struct {
	Version string `json:"version"`
	// Instance names the process that has the calls. It changes if that has ended meanwhile.
	Instance string `json:"instance"`
	Home     string `json:"home"`
	// Problem is why the far side can't serve.
	Problem string `json:"problem,omitempty"`
}

// A ledger says which calls the near side still waits for. The others up to Last are over.
type ledger struct {
	Last int64   `json:"last"`
	Open []int64 `json:"open"`
}

func (l ledger) isOver(id int64) bool { return id <= l.Last && !slices.Contains(l.Open, id) }

type request struct {
	ID      int64             `json:"id,omitempty"`
	Method  string            `json:"method"`
	Params  []json.RawMessage `json:"params,omitempty"`
	Brought *saved.Brought    `json:"brought,omitempty"`
	ledger
}

// A reply without an id is a beat.
type reply struct {
	ID     int64             `json:"id,omitempty"`
	Result json.RawMessage   `json:"result,omitempty"`
	Error  *runs.RemoteError `json:"error,omitempty"`
}

var errTooLarge = fmt.Errorf("a message is larger than the limit of %d MiB", MaxMessageBytes>>20)

// WriteLine writes a message.
func WriteLine(w io.Writer, message any) error {
	line, err := json.Marshal(message)
	if err != nil {
		return err
	}
	_, err = w.Write(append(line, '\n'))
	return err
}

// ReadGreeting reads an [Opening] or a [Welcome].
func ReadGreeting(r *bufio.Reader, greeting any) error {
	return readLine(r, maxGreetingBytes, greeting)
}

// A violation is a message that no Paddock sends.
type violation struct{ error }

func (v violation) Error() string {
	return "it sent something that Paddock does not accept: " + v.error.Error()
}

// readLine gives up on a line at its limit, since it may have no end.
func readLine(r *bufio.Reader, limit int, message any) error {
	var line []byte
	for {
		piece, err := r.ReadSlice('\n')
		line = append(line, piece...)
		if len(line) > limit {
			return violation{errTooLarge}
		}
		if err == nil {
			break
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
	if isTooLarge(line, 0) {
		return violation{errTooLarge}
	}
	if json.Unmarshal(line, message) != nil {
		return violation{errors.New("a line is not a message")}
	}
	return nil
}

// isTooLarge leaves room for some bytes that are yet to be added to the message. It also counts
// values, since "{}," takes hundreds of bytes as a struct.
func isTooLarge(message []byte, room int) bool {
	if len(message)+room > MaxMessageBytes {
		return true
	}
	if len(message) <= maxValues {
		return false
	}
	values, inString := 0, false
	for i := 0; i < len(message); i++ {
		switch c := message[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == ',' || c == '{'):
			values++
		}
	}
	return values > maxValues
}
