// Package modelserver is a scripted model on loopback, against which the real
// agent CLIs complete real turns. It keeps no conversation: the newest marker in
// what the user said picks the reply.
//
//	(none)               "Hello from the mock."
//	[[say TEXT]]         TEXT in two halves; <NL> is a line break
//	[[recall]]           the argument of the conversation's first marker
//	[[think]]            reasoning, then "The answer is 42."
//	[[ponder]]           the same, or only the reasoning under a limit below 10,000 tokens
//	[[sh COMMAND]]       a shell call, then "Tool finished."
//	[[escalate COMMAND]] the same, outside the agent's sandbox
//	[[tool NAME INPUT]]  a call of any tool
//	[[plan TEXT]]        Claude Code's way to propose TEXT in plan mode, then "Tool finished."
//	[[slow N]]           the numbers below N, ten a second
//	[[burst N]]          the same, at once
//	[[fast N]]           the same, 2,000 a second
//	[[quota 5H WEEK]]    the greeting, with those percentages of a subscription used
//	[[spent N TAG]]      a spent quota for N seconds from the first such call, then "The limit has passed."
//	[[limited N TAG]]    a short rate limit N times, then the same; with another TAG, either starts anew
//	[[status CODE]]      that HTTP error, at every attempt
//	[[drop]]             a stream that is cut off
//
// Like the providers, it refuses a schema outside their subsets, and tools for
// OpenAI's current models on Chat Completions.
package modelserver

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Server is running from Start until Close.
type Server struct {
	*httptest.Server
	scenes map[string][]Reply

	mu       sync.Mutex
	requests []Request
	limits   map[limit]*limitState
}

// A Request is a model call as the server received it.
type Request struct {
	Path   string
	Header http.Header
	Body   string
}

// Start starts a server. Scenes are scripts for prompts in plain words: each tool
// result leads to a scene's next reply.
func Start(scenes map[string][]Reply) *Server {
	s := &Server{scenes: scenes, limits: map[limit]*limitState{}}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// Requests returns the model calls so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

type object = map[string]any

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var answer func(*stream, []byte)
	switch path := r.URL.Path; {
	case r.Header.Get("Upgrade") != "":
		refuse(w, http.StatusUpgradeRequired) // Codex then falls back from WebSocket.
		return
	case strings.HasSuffix(path, "/messages"):
		answer = s.anthropic
	case strings.HasSuffix(path, "/responses"):
		answer = s.responses
	case strings.HasSuffix(path, "/chat/completions"):
		answer = s.chat
	case strings.HasSuffix(path, ":generateContent"), strings.HasSuffix(path, ":streamGenerateContent"):
		answer = s.gemini
	default:
		refuse(w, http.StatusNotFound)
		return
	}
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	s.requests = append(s.requests, Request{Path: r.URL.Path, Header: r.Header, Body: string(body)})
	s.mu.Unlock()
	answer(&stream{ResponseWriter: w, request: r}, body)
}

func refuse(w http.ResponseWriter, status int) {
	kind := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 403: "permission_error", 429: "rate_limit_error",
	}[status]
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	failure := object{"type": kind, "code": status, "message": fmt.Sprint("mock ", status)}
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": failure})
}

// invalid refuses a request that the real provider would.
func invalid(w http.ResponseWriter, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	failure := object{"type": "invalid_request_error", "message": message}
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": failure})
}

// A stream is a response of server-sent events.
type stream struct {
	http.ResponseWriter
	request *http.Request
	due     time.Time
}

func (s *stream) send(event object) {
	s.Header().Set("Content-Type", "text/event-stream")
	if name, ok := event["type"].(string); ok {
		_, _ = fmt.Fprintf(s, "event: %s\n", name)
	}
	_, _ = fmt.Fprintf(s, "data: %s\n\n", encode(event))
}

// pace follows each piece of text.
func (s *stream) pace(reply Reply) {
	if reply.Drop {
		reply.Delay = 100 * time.Millisecond
	}
	if reply.Delay == 0 {
		return
	}
	_ = http.NewResponseController(s.ResponseWriter).Flush()
	// By a timetable, since a short sleep lasts longer than it is asked to.
	s.due = cmp.Or(s.due, time.Now()).Add(reply.Delay)
	select {
	case <-time.After(time.Until(s.due)):
	case <-s.request.Context().Done():
		reply.Drop = true
	}
	if reply.Drop {
		panic(http.ErrAbortHandler)
	}
}

// content is a message's content, which is a string or a list of blocks.
type content []struct{ Type, Text string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, `[{"text":%s}]`, data)
	}
	return json.Unmarshal(data, (*[]struct{ Type, Text string })(c))
}

func encode(v any) string {
	doc, _ := json.Marshal(v)
	return string(doc)
}

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()) }
