// Package provider is the contract between the runtime "api-call" and the package
// for each model API, and the HTTP client that they all use.
package provider

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/tools"
)

// An API makes one attempt at each call, and takes nothing from the process's
// environment. What the server refuses is a [*StatusError].
type API interface {
	// Stream fills in the reply as it arrives, so a failure leaves what was known.
	Stream(ctx context.Context, at Endpoint, request Request, reply *Reply) error
	Models(ctx context.Context, at Endpoint) ([]doctor.Model, error)
}

// An Endpoint is where a call goes.
type Endpoint struct {
	BaseURL string
	// Key is empty for a server that takes none.
	Key    string
	Client *http.Client
	// Environ is where Client got its proxy and certificates.
	Environ []string
}

// A Request holds only settings that its provider can honour.
type Request struct {
	Model  string
	System string
	// Messages alternate, except that the model follows its own call. The last is the user's.
	Messages []Message
	// MaxTokens is 0 to leave the limit to a compatible server.
	MaxTokens   int32
	Temperature *float64
	Effort      string
	Schema      json.RawMessage

	// Steps follow Messages.
	Tools []tools.Tool
	Steps []Step

	PromptCache    bool
	Thinking       bool
	ThinkingBudget *int32
}

// A Step is a reply that called tools, and a response for each of its calls.
type Step struct {
	Reply
	Responses []tools.Response
}

// A Message has at least one of text, images and a call.
type Message struct {
	Assistant bool
	Text      string
	Images    []runtimes.Image
	// Call follows an assistant's text.
	Call *EarlierCall
}

// An EarlierCall is a use of a tool in an earlier turn, with its result.
type EarlierCall struct {
	ID, Name string
	// Args is a JSON object.
	Args   json.RawMessage
	Output string
	Failed bool
}

// A Reply is what a provider said. Its JSON is the result's payload.
type Reply struct {
	// Text and Reasoning take each piece as it arrives, and ignore an empty one.
	Text      func(string) `json:"-"`
	Reasoning func(string) `json:"-"`
	// EndPart says that the text so far was a remark, and not the answer.
	EndPart func() `json:"-"`

	ID    string `json:"id"`
	Model string `json:"model"`
	// StopReason is the provider's own word, and empty until the reply is whole.
	StopReason string `json:"stop_reason"`
	Ending     Ending `json:"-"`
	// Explanation is what the provider said about a refusal or another early end.
	Explanation string         `json:"explanation,omitempty"`
	Usage       runtimes.Usage `json:"-"`

	Calls []tools.Request `json:"-"`
	// Message is the reply in its API's own form. It goes back with the calls'
	// responses, since it holds signatures that the provider checks.
	Message json.RawMessage `json:"-"`
}

// An Ending is what a stop reason means.
type Ending int

// The endings.
const (
	Finished Ending = iota
	OutOfTokens
	Refused
	Aborted // For any other reason.
)
