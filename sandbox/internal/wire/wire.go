// Package wire is the protocol between a sandbox and its worker: frames of a kind,
// a length and a payload, on the worker's stdin and stdout.
//
// A program may use the paddock of a later release as its worker. So add kinds
// and fields, and never change one.
package wire

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
)

// Command is the worker's first argument. The second is the cache folder.
const Command = "sandbox-worker"

// A Kind says what a frame holds.
type Kind byte

// A call is three frames to the worker, and ends with its Done.
const (
	Call  Kind = 'C' // A Header.
	Code  Kind = 'P' // The user's program, paths or template.
	Input Kind = 'I' // JSON.

	Compiling Kind = 'c' // The guest is not in the cache.
	Started   Kind = 's' // The user's code starts now. The worker's resident bytes, as JSON.
	Log       Kind = 'l'
	Value     Kind = 'v' // A piece of the result.
	Done      Kind = 'd' // An Outcome.
)

// The guests.
const (
	JavaScript = "javascript"
	JSONPath   = "jsonpath"
	Jinja      = "jinja"
	WASI       = "wasi"
)

// The limits that a worker sees being met.
const (
	Memory = "memory"
	Stack  = "stack"
	Output = "output"
)

// A Header describes a call.
type Header struct {
	Guest  string `json:"guest"`
	Memory int64  `json:"memory"`
	Output int64  `json:"output"`
	// CompileOnly fills the cache and runs nothing.
	CompileOnly bool `json:"compileOnly,omitempty"`
}

// An Outcome ends a call, which failed if Limit or Message is set.
type Outcome struct {
	Limit   string `json:"limit,omitempty"`
	Message string `json:"message,omitempty"`
	// Where names the path or the part of the template that Line and Column are in.
	Where  string `json:"where,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// NoGuests is set by a worker that was built without them.
	NoGuests bool `json:"noGuests,omitempty"`
	// Memory is the guest's, at its largest.
	Memory int64 `json:"memory,omitempty"`
}

// A Frame is one message.
type Frame struct {
	Kind    Kind
	Payload []byte
}

// JSON returns a frame that holds a value.
func JSON(kind Kind, value any) Frame {
	payload, _ := json.Marshal(value) // The types of this package always encode.
	return Frame{kind, payload}
}

// MaxPayload is the most that a frame can hold.
const MaxPayload = 1 << 30

// Write writes frames. Give it a buffered writer.
func Write(w io.Writer, frames ...Frame) error {
	for _, frame := range frames {
		size := uint32(len(frame.Payload)) //nolint:gosec // Callers keep to MaxPayload.
		head := binary.LittleEndian.AppendUint32([]byte{byte(frame.Kind)}, size)
		if _, err := w.Write(head); err != nil {
			return err
		}
		if _, err := w.Write(frame.Payload); err != nil {
			return err
		}
	}
	return nil
}

// Read reads a frame, and refuses one of more than limit bytes.
func Read(r io.Reader, limit int64) (Frame, error) {
	var head [5]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return Frame{}, err
	}
	size := int64(binary.LittleEndian.Uint32(head[1:]))
	if size > limit {
		return Frame{}, fmt.Errorf("a frame of %d bytes", size)
	}
	frame := Frame{Kind(head[0]), make([]byte, size)}
	_, err := io.ReadFull(r, frame.Payload)
	return frame, err
}
