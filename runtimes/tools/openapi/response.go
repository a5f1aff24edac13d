package openapi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/ianaindex"

	"github.com/paddock-app/paddock/internal/outbound"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

const maxResponse = 32 << 20

func (e *endpoint) run(ctx context.Context, call *tools.Call) (any, error) {
	if e.server == nil {
		return nil, &tools.Error{
			Code:    tools.CodeInternal,
			Message: "The document names no server for this operation. Give the API a base URL.",
		}
	}
	request, err := e.request(ctx, call)
	if err != nil {
		return nil, err
	}
	response, err := e.client.Do(request)
	if err != nil {
		message := fmt.Sprintf("The call to %s failed: %v.", e.server.Host, outbound.Cause(err))
		return nil, &tools.Error{Code: tools.CodeUpstream, Message: message}
	}
	defer func() { _ = response.Body.Close() }()
	data, err := userfile.Bytes(response.Body, maxResponse)
	if err != nil {
		message := fmt.Sprintf("The response from %s can't be read: %v.", e.server.Host, outbound.Cause(err))
		failure := &tools.Error{Code: tools.CodeUpstream, Message: message}
		return tools.Response{Status: response.StatusCode, Error: failure}, nil
	}
	result := resultOf(data, response.Header.Get("Content-Type"))
	return tools.Response{Status: response.StatusCode, Result: result, Error: e.verdict(response)}, nil
}

func (e *endpoint) verdict(response *http.Response) *tools.Error {
	status := response.StatusCode
	if status < http.StatusMultipleChoices {
		return nil
	}
	message := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", e.server.Host, status, http.StatusText(status)))
	failure := &tools.Error{Code: tools.CodeUpstream, Message: message + "."}
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		failure.Code = tools.CodeUnauthorized
	}
	if target, err := response.Location(); err == nil && status < http.StatusBadRequest {
		failure.Message += fmt.Sprintf(" It redirects to %s://%s, and a call stays on the API's own host.",
			target.Scheme, target.Host)
	} else if len(e.missing) > 0 {
		failure.Message += " The API was saved with no value for the required headers " +
			strings.Join(e.missing, ", ") + "."
	}
	return failure
}

// resultOf returns JSON as it is, other text as a string, and of binary data only
// its type and size.
func resultOf(data []byte, contentType string) json.RawMessage {
	size := len(data)
	mediaType, params, _ := mime.ParseMediaType(contentType)
	if charset, _ := ianaindex.MIME.Encoding(params["charset"]); charset != nil {
		data, _ = charset.NewDecoder().Bytes(data)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	isText := strings.HasPrefix(mediaType, "text/") || isJSON(mediaType) ||
		utf8.Valid(data) && bytes.IndexByte(data, 0) < 0
	switch trimmed := bytes.TrimSpace(data); {
	case len(trimmed) == 0:
		return nil
	case !isText:
		return wire.JSON(object{"mediaType": mediaType, "bytes": size})
	case (isJSON(mediaType) || trimmed[0] == '{' || trimmed[0] == '[') && json.Valid(data):
		return bytes.ToValidUTF8(data, []byte("\ufffd"))
	default:
		return wire.JSON(string(data))
	}
}
