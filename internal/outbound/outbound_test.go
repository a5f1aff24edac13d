package outbound

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestNoProxyExemptsAHost(t *testing.T) {
	choose := proxyOf([]string{"https_proxy=http://proxy.test:3128", "NO_PROXY=.inside.test"})
	for address, proxied := range map[string]bool{"https://models.test": true, "https://models.inside.test": false, "https://localhost:8080": false} {
		proxy, err := choose(httptest.NewRequest(http.MethodGet, address, nil))
		require.NoError(t, err)
		require.Equal(t, proxied, proxy != nil, address)
	}
}

func TestFailuresAreInPlainWords(t *testing.T) {
	// It writes the path as its whole answer, and refuses to be a proxy.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusProxyAuthRequired)
		} else if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, r.URL.Path[1:])
			_ = conn.Close()
		}
	}))
	defer server.Close()
	private := httptest.NewUnstartedServer(nil)
	private.Config.ErrorLog = log.New(io.Discard, "", 0)
	private.StartTLS()
	defer private.Close()
	client, err := Client([]string{"HTTPS_PROXY=" + server.URL})
	require.NoError(t, err)
	explain := func(ctx context.Context, address string) string {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		require.NoError(t, err)
		response, err := client.Do(request)
		if err == nil {
			_, err = io.ReadAll(response.Body)
			_ = response.Body.Close()
		}
		message, fix := Explain(err, "host", "url")
		return message + " " + fix
	}

	for address, want := range map[string]string{
		"https://models.test":              "the proxy refused the connection with 407 Proxy Authentication Required. Check the address and login",
		private.URL:                        "its certificate is signed by an unknown authority. If the server",
		"https" + server.URL[len("http"):]: "it does not speak HTTPS on that port.",
		server.URL + "/SSH-2.0%0A":         "it does not speak HTTP on that port.",
		server.URL + "/":                   "it closed the connection before its answer was complete. Try again",
		server.URL + "/HTTP/1.1 200 OK%0AContent-Encoding: gzip%0A%0Aplain text here": "its answer is damaged",
	} {
		require.Contains(t, explain(t.Context(), address), "The call to host failed: "+want)
	}
	late, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()
	require.Contains(t, explain(late, server.URL), "failed: it did not answer in time.")
}
