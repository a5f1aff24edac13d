package e2e

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestErrorsAreNotInGosWords(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	taken := m.Model.URL[len("http://"):]
	m.Run(t, "agents", "add", "model", "--template", "ollama", "--model", "m", "--config", `{"base_url":"`+gone.URL+`"}`)
	for want, args := range map[string][]string{
		`--budget takes a number, not "x"`:                      {"run", "bash", "--budget", "x"},
		`--limit takes a whole number from 0 up, not "-1"`:      {"history", "list", "--limit=-1"},
		`--json takes true or false, not "yes"`:                 {"ps", "--json=yes"},
		gone.URL + ": connection refused":                       {"apis", "add", "a", gone.URL},
		" failed: connection refused.":                          {"run", "model", "Hi"},
		"can't listen on " + taken + ": address already in use": {"serve", "--agent", "model", "--listen", taken},
	} {
		assert.Contains(t, m.Try(t, args...).Stderr, want)
	}
}
