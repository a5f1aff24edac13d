package openapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/outbound"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/internal/auth"
	"github.com/paddock-app/paddock/runtimes/tools"
)

func (e *endpoint) request(ctx context.Context, call *tools.Call) (*http.Request, error) {
	args, err := e.argumentsOf(call.Args)
	if err != nil {
		return nil, &tools.Error{Code: tools.CodeInvalidArguments, Message: err.Error()}
	}
	address, err := e.address(args.parameters)
	if err != nil {
		return nil, &tools.Error{Code: tools.CodeInvalidArguments, Message: err.Error()}
	}
	var data []byte
	var mediaType string
	if args.hasBody {
		data, mediaType = e.body.encode(args.body)
	}
	if overridesMethod(args.body, data, mediaType) {
		return nil, &tools.Error{
			Code:    tools.CodeInvalidArguments,
			Message: "The body can't have the field " + methodOverride + ", which would change the method.",
		}
	}
	request, err := http.NewRequestWithContext(ctx, e.method, address, bytes.NewReader(data))
	if err != nil {
		return nil, outbound.Cause(err)
	}
	request.Header.Set("User-Agent", "Paddock")
	request.Header.Set("Accept", e.accept)
	if mediaType != "" {
		request.Header.Set("Content-Type", mediaType)
	}
	for name, value := range e.fixed {
		request.Header.Set(name, value)
	}
	e.authenticate(request, call)
	return request, nil
}

// address puts each argument in its own place, from which it can't reach another.
func (e *endpoint) address(args object) (string, error) {
	template, fixedQuery, _ := strings.Cut(e.path, "?")
	var values, query []string
	for _, p := range e.parameters {
		if p.in == "path" {
			values = append(values, "{"+p.name+"}", p.inPath(p.name, args[p.argument]))
			continue
		}
		pairs := p.pairs(p.name, args[p.argument])
		if slices.ContainsFunc(pairs, func(pair string) bool { return e.isReserved(pair, p) }) {
			return "", fmt.Errorf("%s has a key that is not its own to set", p.argument)
		}
		query = append(query, pairs...)
	}
	fill := strings.NewReplacer(values...).Replace
	segments := strings.Split(template, "/")
	for i, segment := range segments {
		segments[i] = escapeRest(fill(segment))
		if segments[i] != segment && slices.Contains([]string{"", ".", ".."}, unescape(segments[i])) {
			return "", fmt.Errorf(`the path's %s can't be empty, "." or ".."`, segment)
		}
	}
	query = append([]string{e.server.RawQuery, escapeRest(fill(fixedQuery))}, query...)
	query = slices.DeleteFunc(query, func(pair string) bool { return pair == "" })
	address := strings.TrimRight(bare(e.server), "/") + strings.Join(segments, "/")
	return strings.TrimSuffix(address+"?"+strings.Join(query, "&"), "?"), nil
}

// isReserved reports whether a key of an exploded object would pose as the
// credential, as a fixed parameter, or as the override of the method that many
// frameworks honour.
func (e *endpoint) isReserved(pair string, from parameter) bool {
	key, _, _ := strings.Cut(pair, "=")
	_, fixedQuery, _ := strings.Cut(e.path, "?")
	fixed, _ := url.ParseQuery(fixedQuery + "&" + e.server.RawQuery)
	key = unescape(key)
	return key != from.name && (e.auth.Takes("query", key) || fixed.Has(key) || key == methodOverride)
}

const methodOverride = "_method"

// escapeRest encodes what a template has that a URL can't hold. If any were left,
// net/url would encode the path anew, and turn an argument's "%2F" into "/".
func escapeRest(text string) string {
	var escaped strings.Builder
	for i, b := range []byte(text) {
		isEscape := b == '%' && len(unescape(text[i:min(i+3, len(text))])) == 1 && i+3 <= len(text)
		if isEscape || strings.IndexByte("!$&'()*+,;=:@", b) >= 0 {
			escaped.WriteByte(b)
		} else {
			escaped.WriteString(escape(text[i : i+1]))
		}
	}
	return escaped.String()
}

// authenticate also conceals the forms in which an API may send a secret back.
func (a *api) authenticate(request *http.Request, call *tools.Call) {
	for name, value := range a.headers {
		value = secretReference().ReplaceAllStringFunc(value, func(reference string) string {
			return call.Secret(strings.Trim(reference, "${}"))
		})
		request.Header.Set(name, value)
		if redact.IsSecret(name, value) {
			call.Conceal(value)
		}
	}
	request.Host = request.Header.Get("Host")
	if a.auth != nil {
		call.Conceal(a.auth.Apply(request, call.Secret))
	}
}

const maxRedirects = 5

var errTooManyRedirects = errors.New("it redirects too often")

// stayOnHost follows no redirect to another scheme, host or port.
func (a *api) stayOnHost(next *http.Request, via []*http.Request) error {
	first := via[0].URL
	if next.URL.Scheme != first.Scheme || !strings.EqualFold(next.URL.Host, first.Host) {
		return http.ErrUseLastResponse
	} else if len(via) > maxRedirects {
		return errTooManyRedirects
	}
	if a.auth.Is(auth.Query) && !next.URL.Query().Has(a.auth.Name) {
		a.auth.Apply(next, func(string) string { return first.Query().Get(a.auth.Name) })
	}
	return nil
}
