package health

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyASignInsOwnCallbackIsOpened(t *testing.T) {
	opened := make(chan string, 10)
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		opened <- r.URL.String()
		if r.URL.Path == "/callback" {
			http.Redirect(w, r, "/success", http.StatusFound)
		}
	}))
	defer agent.Close()
	page := "https://example.com/authorize?redirect_uri=" + url.QueryEscape(agent.URL+"/callback")
	for _, pasted := range []string{"", "code", agent.URL + "/callback", agent.URL + "/other?code=1"} {
		require.ErrorContains(t, openCallback(t.Context(), page, pasted), "paste the whole address")
	}
	require.ErrorContains(t, openCallback(t.Context(), "https://example.com/", agent.URL+"/callback?code=1"), "no address")
	require.Empty(t, opened)

	pasted := make(chan string)
	LoginDialog{Address: func(string) {}, Line: func(line string) { opened <- line }, Codes: pasted}.relayingCallbacks(t.Context()).Address(page)
	pasted <- " " + agent.URL + "/callback?code=1&state=2\n"
	require.Equal(t, "/callback?code=1&state=2", <-opened)
	require.Equal(t, "/success", <-opened)
}
