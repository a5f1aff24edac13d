package httpcall

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/paddock-app/paddock/internal/outbound"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
)

const maxResponse = 32 << 20

// send returns the service's answer as valid JSON, and its status if there was one.
func (c config) send(ctx context.Context, turn *runtimes.Turn, body []byte) (_ json.RawMessage, status int, _ error) {
	client, err := outbound.Client(turn.Environ)
	if err != nil {
		return nil, 0, &runtimes.Error{
			Code:    runtimes.CodeProcessError,
			Message: err.Error() + ".",
			Fix:     "Set SSL_CERT_FILE to a PEM file, or unset it.",
		}
	}
	request, credential, err := c.request(ctx, turn.Secrets, body)
	if err != nil {
		return nil, 0, err
	}
	failed := func(err error) error {
		message, fix := outbound.Explain(err, request.URL.Host, "url")
		return &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: message, Fix: fix}
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, 0, failed(err)
	}
	defer func() { _ = response.Body.Close() }()
	status = response.StatusCode
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if status < http.StatusMultipleChoices && mediaType == "text/event-stream" {
		return nil, status, streamed(request.URL.Host, "server-sent events")
	}
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponse))
	if err != nil {
		return nil, status, failed(err)
	}
	data = bytes.ToValidUTF8(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\ufffd"))
	if status >= http.StatusMultipleChoices {
		return nil, status, c.refusal(response, quote(data, turn, credential))
	}
	if !json.Valid(data) {
		return nil, status, notJSON(response, data, quote(data, turn, credential))
	}
	return redact.Only(credential).JSON(data), status, nil
}

func (c config) request(
	ctx context.Context, secrets map[string]string, body []byte,
) (_ *http.Request, credential string, _ error) {
	request, err := http.NewRequestWithContext(ctx, c.Method, c.URL, bytes.NewReader(body))
	if err != nil {
		return nil, "", err
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"},
		"Accept":       {"application/json"},
		"User-Agent":   {"Paddock"},
	}
	for name, value := range c.Headers {
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	return request, c.Auth.Apply(request, func(name string) string { return secrets[name] }), nil
}

// quote returns the start of a body. It is redacted first, since a cut could split a secret.
func quote(body []byte, turn *runtimes.Turn, credential string) string {
	text := turn.Redact(redact.Only(credential).String(string(body[:min(len(body), 64<<10)])))
	text = strings.Join(strings.Fields(text), " ")
	if start := fmt.Sprintf("%.400s", text); start != text {
		return start + "…"
	}
	return text
}

func (c config) refusal(response *http.Response, said string) error {
	message := fmt.Sprintf("%s answered %s: %s",
		response.Request.URL.Host, statusOf(response), cmp.Or(said, "no reason given"))
	failure := &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: message}
	switch response.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		failure.Code, failure.Fix = runtimes.CodeAuth, "Store a key with `paddock keys set NAME`, and name it in auth."
		if names := c.Auth.SecretNames(); names != nil {
			failure.Fix = "Check the secret " + strings.Join(names, " and ") + ", and the type of auth."
		}
	case http.StatusTooManyRequests:
		failure.Code, failure.Fix = runtimes.CodeRateLimit, "Wait for the limit to reset."
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		failure.Fix = "Check url and method."
	}
	return failure
}

func statusOf(response *http.Response) string {
	return strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode)))
}

func notJSON(response *http.Response, body []byte, said string) error {
	host := response.Request.URL.Host
	if first, _, more := bytes.Cut(bytes.TrimSpace(body), []byte("\n")); more && json.Valid(first) {
		return streamed(host, "JSON lines (NDJSON)")
	}
	message := fmt.Sprintf("%s answered %s with an empty body, and not with JSON.", host, statusOf(response))
	if said != "" {
		contentType := cmp.Or(response.Header.Get("Content-Type"), "of no type")
		message = fmt.Sprintf("%s answered %s with a body that is not JSON (%s): %s",
			host, statusOf(response), contentType, said)
	}
	return &runtimes.Error{Code: runtimes.CodeTurnFailed, Message: message, Fix: "Check url."}
}

func streamed(host, form string) error {
	return &runtimes.Error{
		Code:    runtimes.CodeTurnFailed,
		Message: fmt.Sprintf("%s streamed its answer as %s, and one JSON document is needed.", host, form),
		Fix:     `Turn streaming off in request_template, usually with "stream": false.`,
	}
}
