package outbound

import (
	"net/http"
	"net/http/httptest"
	"testing"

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
