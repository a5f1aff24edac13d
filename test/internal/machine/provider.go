package machine

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/paddock-app/paddock/internal/proc"
)

// TakeKeyAway leaves Claude Code with no key, and with a provider that accepts only [Key].
func (m *Machine) TakeKeyAway(t testing.TB) {
	model, _ := url.Parse(m.Model.URL)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-Api-Key") != Key && r.Header.Get("Authorization") != "Bearer "+Key:
			http.Error(w, `{"error":{"message":"invalid x-api-key"}}`, http.StatusUnauthorized)
		case r.URL.Path == "/v1/models":
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(`{"data":[{"id":"claude-scripted"}]}`))
		default:
			httputil.NewSingleHostReverseProxy(model).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(provider.Close)
	m.Env = proc.Layer(m.Env, map[string]*string{"ANTHROPIC_API_KEY": nil, "ANTHROPIC_BASE_URL": &provider.URL})
}
