package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/tools"
)

// The codes that the handler has besides those of a tool.
const (
	codeNotFound    tools.Code = "not_found"
	codeConflict    tools.Code = "conflict"
	codeRateLimited tools.Code = "rate_limited"
)

// callerTimeout is how long a caller may take to send a body, or to take an event.
const callerTimeout = time.Minute

type refusal struct {
	status  int
	code    tools.Code
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, code tools.Code, message string) *refusal {
	return &refusal{status: status, code: code, message: message}
}

// notFound is also the answer for what belongs to someone else.
func notFound(what string) error {
	return refuse(http.StatusNotFound, codeNotFound, "There is no such "+what+".")
}

func badRequest(err error) *refusal {
	return refuse(http.StatusBadRequest, tools.CodeInvalidArguments, err.Error())
}

// refuse does not show an unexpected error, which may tell of the owner's machine.
func (h *Handler) refuse(w http.ResponseWriter, request *http.Request, err error) {
	r, known := errors.AsType[*refusal](err)
	switch {
	case known:
	case errors.Is(err, runtimes.ErrInvalid):
		r = badRequest(err)
	case errors.Is(err, runtimes.ErrBusy), errors.Is(err, runtimes.ErrTooLate), errors.Is(err, runtimes.ErrClosed):
		r = refuse(http.StatusConflict, codeConflict, err.Error())
	default:
		h.options.Logger.ErrorContext(request.Context(), "request failed", "path", request.URL.Path, "error", err)
		r = refuse(http.StatusInternalServerError, tools.CodeInternal, "The server could not carry this out.")
	}
	_ = answer(w, r.status, tools.Response{Error: &tools.Error{Code: r.code, Message: r.message}})
}

func answer(w http.ResponseWriter, status int, v any) error {
	doc, err := json.Marshal(v)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(doc, '\n'))
	return nil
}

func (h *Handler) body(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, tools.CodeInvalidArguments,
		fmt.Sprintf("The body is larger than the limit of %d bytes.", h.options.MaxBody))
	if r.ContentLength > h.options.MaxBody {
		return nil, tooLarge
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(callerTimeout))
	data := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	_, err := data.ReadFrom(http.MaxBytesReader(w, r.Body, h.options.MaxBody))
	if _, passed := errors.AsType[*http.MaxBytesError](err); passed {
		return nil, tooLarge
	} else if err != nil {
		return nil, badRequest(errors.New("the body did not arrive in full"))
	}
	_ = control.SetReadDeadline(time.Time{}) // It would end a long run.
	return data.Bytes(), nil
}

// decode refuses a key that v lacks, so that nothing a caller asks for is dropped in silence.
func (h *Handler) decode(w http.ResponseWriter, r *http.Request, v any) error {
	data, err := h.body(w, r)
	if err != nil {
		return err
	}
	if tooManyValues(data) {
		return badRequest(fmt.Errorf("the body has more than %d values", maxValues))
	}
	if err := userfile.Unmarshal(data, v); err != nil {
		return badRequest(err)
	}
	return nil
}

// maxValues is for the agents' routes. Decoded, each takes far more room than in the body.
const maxValues = 100_000

func tooManyValues(doc []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(doc),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for range maxValues + 1 {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// inputOf reads a text, or a list of texts and images.
func inputOf(doc json.RawMessage) (input runtimes.Input, _ error) {
	var parts []struct {
		Type, Text string
		runtimes.Image
	}
	malformed := badRequest(errors.New(`input must be a text, or a list of {"type":"text","text"} ` +
		`and {"type":"image","mediaType","data"} with data in base64`))
	if json.Unmarshal(doc, &input.Text) != nil && json.Unmarshal(doc, &parts) != nil {
		return input, malformed
	}
	var texts []string
	for _, part := range parts {
		switch part.Type {
		case "text":
			texts = append(texts, part.Text)
		case "image":
			input.Images = append(input.Images, part.Image)
		default:
			return input, malformed
		}
	}
	input.Text += strings.Join(texts, "\n\n")
	if strings.TrimSpace(input.Text) == "" && len(input.Images) == 0 {
		return input, badRequest(errors.New("input is empty"))
	}
	return input, nil
}
