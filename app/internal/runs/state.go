package runs

import (
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

// A State is what a session is doing now.
type State struct {
	Running bool                         `json:"running"`
	Pending []runtimes.PermissionRequest `json:"pending"`
	// Mode is the permission mode of the run that is going on.
	Mode runtimes.PermissionMode `json:"mode,omitempty"`
	// Queue holds the messages that the agent has not read.
	Queue []QueuedInput `json:"queue"`
	// Problem is why the session could not go on by itself.
	Problem string `json:"problem,omitempty"`
	// Foreground is set while a command owns the run, which then ends with that command.
	Foreground bool `json:"foreground,omitempty"`
	// Ended is how the latest run ended, if that was seen.
	Ended runtimes.Status `json:"ended,omitempty"`
	// Limit is set if the latest run ended at a usage limit.
	Limit *Limit `json:"limit,omitempty"`
}

// A Limit is a quota that is spent.
type Limit struct {
	ResetsAt *time.Time `json:"resetsAt,omitempty"`
	// Waiting is set if the session will go on by itself after the reset.
	Waiting bool `json:"waiting"`
}

// Busy reports whether the session has a run, or waits to start one.
func (s State) Busy() bool { return s.Running || s.waitsForReset() }

func (s State) waitsForReset() bool { return s.Limit != nil && s.Limit.Waiting }

func idleState() State {
	return State{Pending: []runtimes.PermissionRequest{}, Queue: []QueuedInput{}}
}

// QueuedInput is a message that the agent has not read. It stays in the queue, and
// in the store, until the agent has.
type QueuedInput struct {
	runtimes.UserInput
	Status QueueStatus `json:"status"`

	expand bool
}

func (q QueuedInput) input() runtimes.Input {
	return runtimes.Input{ID: q.ID, Text: q.Text, Images: q.Images, Expand: q.expand}
}

// A QueueStatus says what happens to a message next.
type QueueStatus string

// The statuses.
const (
	// Sending is on its way to the agent.
	Sending QueueStatus = "sending"
	// Queued gets a run of its own once the current one has completed.
	Queued QueueStatus = "queued"
	// Held waits for the user to send or discard it.
	Held QueueStatus = "held"
)

// An Ending is how a run ended.
type Ending struct {
	Result runtimes.Result `json:"result"`
	// Usage and Error are those of the result, whose JSON leaves them out.
	Usage runtimes.Usage  `json:"usage"`
	Error *runtimes.Error `json:"error,omitempty"`
	// Target and Resumable say whether, and with what, the session can be resumed.
	Target    string `json:"target"`
	Resumable bool   `json:"resumable"`
	// Prose is set where the output is a model's answer, and not a program's.
	Prose bool `json:"prose"`
	// Next says how the work goes on after a usage limit. It is empty if it does not.
	Next string `json:"next,omitempty"`
}

// News returns what a user who is looking elsewhere would want to hear of a change,
// such as "has finished", or "". A cancelled run is no news: the user did it.
func News(before, after State) string {
	switch {
	case after.Foreground:
		return ""
	case len(before.Pending) == 0 && len(after.Pending) > 0:
		return newsOfRequest(after.Pending[0])
	case !before.Running || after.Running:
		return ""
	case after.waitsForReset():
		return "waits for its usage limit to reset"
	case after.Limit != nil:
		return "has reached its usage limit"
	}
	return endings[after.Ended]
}

var endings = map[runtimes.Status]string{
	runtimes.StatusCompleted: "has finished",
	runtimes.StatusFailed:    "has failed",
	runtimes.StatusTimeout:   "ran out of time",
}

func newsOfRequest(request runtimes.PermissionRequest) string {
	switch {
	case len(request.Questions) > 0:
		return "has a question"
	case request.Plan != "":
		return "has a plan"
	default:
		return "needs permission"
	}
}
