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

// NewEndpoint returns one with no key. Its client is an [outbound.Client] that fails with a
// [*StatusError] from status 400 on, since the SDKs each drop some of what a server said.
func NewEndpoint(baseURL string, environ []string) (Endpoint, error) {
	client, err := outbound.Client(environ)
	if err != nil {
		return Endpoint{}, err
	}
	client.Transport = transport{client.Transport}
	return Endpoint{BaseURL: baseURL, Client: client, Environ: environ}, nil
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
