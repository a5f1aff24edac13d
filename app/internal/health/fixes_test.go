package health

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/runtimes/apicall"
	"github.com/paddock-app/paddock/runtimes/claude"
)

func TestALocalServerIsOfferedIfItAnswers(t *testing.T) {
	db, _ := servicetest.Store(t) // It sets PADDOCK_OFFLINE, so the usual ports are never asked.
	registry := servicetest.Registry(t, apicall.New(), claude.New())
	d := NewDoctor(db, registry, saved.New(db, registry, saved.NewTransforms(db, nil)))
	t.Setenv("LMSTUDIO_HOST", "")
	t.Setenv("OLLAMA_HOST", "")
	require.Empty(t, d.LocalServers(t.Context()))

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"data":[{"id":"coder:7b"},{"id":"nomic-embed-text"},{"id":"other"}]}`))
	}))
	defer server.Close()
	t.Setenv("OLLAMA_HOST", server.Listener.Addr().String())
	require.ElementsMatch(t, []string{"coder:7b", "other"}, d.LocalServers(t.Context())[0].Models)

	for _, c := range [][3]string{
		{"", "coder:7b", "ollama"}, {"", "coder:7b", "ollama"}, {"", "other", "ollama-2"}, {"claude", "other", "claude-ollama"},
	} {
		agent, err := d.UseLocal(t.Context(), LocalChoice{Server: "ollama", Runtime: c[0], Model: c[1]})
		require.NoError(t, err)
		require.Equal(t, c[2], agent.Name)
	}
	reports, err := d.Examine(t.Context(), Exam{}, "Ollama")
	require.NoError(t, err)
	require.Equal(t, "ollama", reports[0].Agent)
	require.Contains(t, reports[0].Checks[0].Detail, "answered a call with no key")
}

func TestOnlyThisMachineIsAskedForLocalModels(t *testing.T) {
	for chosen, want := range map[string]string{
		"": "http://localhost:11434", "0.0.0.0": "http://localhost:11434", ":8000": "http://localhost:8000",
		"http://[::1]:9/": "http://[::1]:9", "gpu.example:11434": "", "%": "",
	} {
		require.Equal(t, want, loopbackAddress(chosen, "http://localhost:11434/v1"), chosen)
	}
}

func TestAWeekStartsOnMonday(t *testing.T) {
	monday := time.Date(2026, 11, 30, 0, 0, 0, 0, time.UTC)
	for day := range 7 {
		require.Equal(t, monday, startOfWeek(monday.AddDate(0, 0, day).Add(23*time.Hour)))
	}
}
