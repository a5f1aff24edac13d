package machine

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// The stable's key, and the variable that has it. The name does not look like a
// secret's, so only the API can tell Paddock that it is one.
const (
	StableKeyName = "STABLE_ACCESS"
	StableKey     = "planted-value-for-the-stable"
)

// StableAuth is the --auth for it.
const StableAuth = `{"type":"header","name":"X-Key","env":"` + StableKeyName + `"}`

// A Stable is an API that says its key back, and lists the requests that had it.
type Stable struct {
	*httptest.Server
	// Document is the path of its OpenAPI document.
	Document string

	mu   sync.Mutex
	seen []string
}

// StartStable starts one, which runs until it is closed, and gives the machine its key.
func (m *Machine) StartStable() *Stable {
	s := &Stable{Document: filepath.Join(Checkout(), "runtimes", "tools", "openapi", "testdata", "stable.yaml")}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("X-Key") != StableKey {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.seen = append(s.seen, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+string(body)))
		_, _ = fmt.Fprintf(w, `{"horses": ["Bucephalus"], "id": 9007199254740993, "key": %q}`, StableKey)
	}))
	m.Env = append(m.Env, StableKeyName+"="+StableKey)
	return s
}

// Requests returns each request's method, target and body.
func (s *Stable) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}
