package runs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/creachadair/jrpc2"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// protocolVersion is raised when a keeper and a client would misunderstand each other. A
// new method, field or event does not raise it, since each side ignores what it doesn't know.
const protocolVersion = 1

// A keeper speaks JSON-RPC 2.0, a message to a line. These are its methods.
const (
	methodHello     = "hello"     // greeting → greeting. It comes first.
	methodStatus    = "status"    // statusRequest → status, once that is newer.
	methodLog       = "log"       // logRequest → logLines, once there are any.
	methodSend      = "send"      // message → receipt
	methodConfigure = "configure" // Settings
	methodAnswer    = "answer"    // answer
	methodUnqueue   = "unqueue"   // unqueueing
	methodWait      = "wait"      // wait
	methodStop      = "stop"
	methodRest      = "rest"    // Ends the warm process.
	methodRelease   = "release" // release
)

type greeting struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
	// Watches is set by a client that tells the user of news, so the keeper need not.
	Watches bool `json:"watches,omitempty"`
	// Holds is set by a client that wants the keeper to stay between turns, as sending does.
	Holds bool `json:"holds,omitempty"`
	// InsideRun is set by a client that acts for a process of a run on another machine.
	InsideRun bool `json:"insideRun,omitempty"`
}

type statusRequest struct {
	After int `json:"after"`
}

// A status is all that a keeper knows, but for its log.
type status struct {
	Revision  int      `json:"revision"`
	SessionID string   `json:"sessionId"`
	State     State    `json:"state"`
	Settings  Settings `json:"settings"`
	// RunID is that of the latest run, and Start is where its turn starts in the log.
	RunID string `json:"runId"`
	Start int64  `json:"start"`
	// End is where the log ended when the status was asked for.
	End int64 `json:"end"`
	// Closed is set once the keeper's processes are gone. Its clients then hang up.
	Closed bool `json:"closed,omitempty"`
}

type logRequest struct {
	From int64 `json:"from"`
}

// logLines are whole lines of a log, each an entry. There are none after its end.
type logLines struct {
	Lines string `json:"lines"`
}

// An entry of a log has one of its fields set.
type entry struct {
	Event *runtimes.Event `json:"event,omitempty"`
	// Prompt is the input that began a run. A chat shows it, and it is no event of the run.
	Prompt *runtimes.Event `json:"prompt,omitempty"`
	Status *status         `json:"status,omitempty"`
	Ending *Ending         `json:"ending,omitempty"`
}

// entriesOf passes over a line that this version can't read.
func entriesOf(lines []byte) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for line := range bytes.Lines(lines) {
			decoder := json.NewDecoder(bytes.NewReader(line))
			decoder.UseNumber()
			var e entry
			if decoder.Decode(&e) == nil && !yield(e) {
				return
			}
		}
	}
}

type message struct {
	// Spec is nil to keep that of the run which is going on.
	Spec  *Spec              `json:"spec"`
	Input runtimes.UserInput `json:"input"`
}

// A Receipt says what became of a message.
type Receipt struct {
	SessionID string `json:"sessionId"`
	// RunID is that of the run which the message began or joined.
	RunID string `json:"runId"`
	// Status is empty if it began a run.
	Status QueueStatus `json:"status,omitempty"`
}

type answer struct {
	RequestID string            `json:"requestId"`
	Decision  runtimes.Decision `json:"decision"`
}

// A release gives up the caller's hold.
type release struct {
	// Stop also ends the run and the keeper, whoever else holds it.
	Stop bool `json:"stop"`
}

type unqueueing struct {
	InputID string `json:"inputId"`
}

var (
	// ErrStopped means that the user stopped a message before its run had started.
	ErrStopped = errors.New("the message was stopped before it was sent")

	errSentAlready = errors.New("that message has been sent already")
	// errClosing means that the keeper did nothing, so another can be asked.
	errClosing   = errors.New("the session's keeper is ending")
	errInsideRun = errors.New("a process that a run started can't answer or instruct a run: " +
		"use your own terminal, or the window")
)

// sentinels are the errors that keep their identity between processes.
var sentinels = map[string]error{
	"invalid": runtimes.ErrInvalid, "busy": runtimes.ErrBusy, "tooLate": runtimes.ErrTooLate,
	"stopped": ErrStopped, "sentAlready": errSentAlready, "closing": errClosing, "insideRun": errInsideRun,
	"notFound": store.ErrNotFound, "ambiguous": store.ErrAmbiguous,
}

// A RemoteError is an error of another process, with what a face needs to turn it into a question.
type RemoteError struct {
	Message       string                       `json:"message"`
	Matches       []string                     `json:"matches,omitempty"`
	Trust         *TrustError                  `json:"trust,omitempty"`
	Consent       *runtimes.ConsentError       `json:"consent,omitempty"`
	MissingSecret *runtimes.MissingSecretError `json:"missingSecret,omitempty"`
}

func (e *RemoteError) Error() string { return e.Message }

func (e *RemoteError) Unwrap() (causes []error) {
	for _, name := range e.Matches {
		if sentinel := sentinels[name]; sentinel != nil {
			causes = append(causes, sentinel)
		}
	}
	if e.Trust != nil {
		causes = append(causes, e.Trust)
	}
	if e.Consent != nil {
		causes = append(causes, e.Consent)
	}
	if e.MissingSecret != nil {
		causes = append(causes, e.MissingSecret)
	}
	return causes
}

// codeRemote is the JSON-RPC code of an error whose data is a RemoteError.
const codeRemote jrpc2.Code = 1

func encodeError(err error) error {
	if err == nil {
		return nil
	}
	remote := ForRemote(err)
	return jrpc2.Errorf(codeRemote, "%s", remote.Message).WithData(remote)
}

// ForRemote returns an error as it is sent to another process. Nil stays nil.
func ForRemote(err error) *RemoteError {
	if err == nil {
		return nil
	}
	remote := &RemoteError{Message: problem.Advise(err).Error()}
	if problem.IsInvalid(err) {
		err = problem.Invalid(err)
	}
	for name, sentinel := range sentinels {
		if errors.Is(err, sentinel) {
			remote.Matches = append(remote.Matches, name)
		}
	}
	remote.Trust, _ = errors.AsType[*TrustError](err)
	remote.Consent, _ = errors.AsType[*runtimes.ConsentError](err)
	remote.MissingSecret, _ = errors.AsType[*runtimes.MissingSecretError](err)
	return remote
}

// A versionError means that a keeper of another Paddock can't do what is asked.
type versionError struct{ keeper, own string }

func (e *versionError) Error() string {
	return fmt.Sprintf("Paddock %s runs this session, and this is %s, which can't control it: "+
		`use that version, wait for the run to end, or end it with "paddock stop"`, e.keeper, e.own)
}
