package provider

import (
	"net/http"

	"github.com/paddock-app/paddock/internal/outbound"
)

// Limits on a response. A stream spends some hundred bytes on each token.
const (
	maxResponse = 32 << 20
	maxStream   = 128 << 20
)

// NewClient returns an [outbound.Client] that fails with a [*StatusError] from status
// 400 on, since the SDKs each drop some of what a server said.
func NewClient(environ []string) (*http.Client, error) {
	client, err := outbound.Client(environ)
	if err == nil {
		client.Transport = transport{client.Transport}
	}
	return client, err
}

type transport struct{ next http.RoundTripper }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		defer func() { _ = response.Body.Close() }()
		return nil, readStatusError(response)
	}
	limit := int64(maxResponse)
	if request.Method == http.MethodPost {
		limit = maxStream
	}
	response.Body = http.MaxBytesReader(nil, response.Body, limit)
	return response, nil
}
