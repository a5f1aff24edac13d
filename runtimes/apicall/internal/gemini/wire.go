package gemini

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"google.golang.org/genai"

	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
)

const (
	apiVersion = "v1beta"
	keyHeader  = "X-Goog-Api-Key"
)

// connect sets everything that the SDK would otherwise take from the environment.
func connect(ctx context.Context, at provider.Endpoint) (*genai.Client, *wire, error) {
	w := &wire{next: at.Client.Transport, key: at.Key}
	client, err := genai.NewClient(ctx, &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: "unused",
		HTTPClient: &http.Client{Transport: w, CheckRedirect: at.Client.CheckRedirect},
		HTTPOptions: genai.HTTPOptions{
			BaseURL:    strings.TrimSuffix(at.BaseURL, "/"+apiVersion) + "/",
			APIVersion: apiVersion,
		},
	})
	return client, w, err
}

// A wire keeps two things from the SDK. One is the key: the SDK insists on having
// one, and quotes it in errors. The other is a broken or cancelled read, which the
// SDK would print to the process's log.
type wire struct {
	next   http.RoundTripper
	key    string
	broken error
}

func (w *wire) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Del(keyHeader)
	if w.key != "" {
		request.Header.Set(keyHeader, w.key)
	}
	response, err := w.next.RoundTrip(request)
	if err == nil {
		response.Body = quietBody{response.Body, w}
	}
	return response, err
}

type quietBody struct {
	io.ReadCloser
	wire *wire
}

func (b quietBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.wire.broken, err = err, io.EOF
	}
	return n, err
}
