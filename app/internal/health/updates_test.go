package health

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/cache"
)

func TestPaddocksOwnHintComesFromItsReleaseAddress(t *testing.T) {
	releases := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"tag_name":"v1.10.0"}`)) }))
	defer releases.Close()
	releaseURL = releases.URL
	defer func() { releaseURL = "" }()
	for _, name := range []string{"XDG_CACHE_HOME", "LOCALAPPDATA"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("PADDOCK_OFFLINE", "")
	cache.For(os.Environ(), "update tried", SelfID).Put(true) // The look-up below is today's.

	LookUpLatest(t.Context(), SelfID)
	require.Equal(t, "1.10.0", NewerPaddock("v1.9.0-3-gabcdef"))
	require.Empty(t, NewerPaddock("v1.10.0"))
	t.Setenv("PADDOCK_OFFLINE", "1")
	require.Empty(t, NewerPaddock("v1.9.0"))
}
