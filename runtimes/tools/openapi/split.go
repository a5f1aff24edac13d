package openapi

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

// maxInAddress bounds the arguments that go into a URL. Servers take far less.
const maxInAddress = 1 << 20

// A rawJSON is a large body, which is sent as it came and never decoded.
type rawJSON json.RawMessage

// arguments are those of one call.
type arguments struct {
	parameters object
	// body is the body's value, which counts only if hasBody is set.
	body    any
	hasBody bool
}

// argumentsOf decodes no more than it must.
func (e *endpoint) argumentsOf(doc json.RawMessage) (arguments, error) {
	inAddress := []byte("{")
	fields := []byte("{")
	var body json.RawMessage
	spread := e.body != nil && e.body.spread
	if spread {
		fields = slices.Grow(fields, len(doc))
	}
	for quoted, member := range wire.Members(doc) {
		name := wire.Unquote(quoted)
		switch {
		case slices.ContainsFunc(e.parameters, func(p parameter) bool { return p.argument == name }):
			if len(inAddress)+len(member) > maxInAddress {
				return arguments{}, fmt.Errorf("%s is too large for a URL, whose limit is %d MiB",
					name, maxInAddress>>20)
			}
			inAddress = wire.AppendMember(inAddress, quoted, member)
		case spread:
			fields = wire.AppendMember(fields, quoted, member)
		case e.body != nil && name == bodyArgument:
			body = member
		}
	}
	inAddress = append(inAddress, '}')
	if spread && (e.body.required || len(fields) > 1) {
		body = append(fields, '}') //nolint:gocritic // The fields become the body.
	}
	sendsJSON := body != nil && isJSON(essence(e.body.mediaType))
	if wire.TooMany(inAddress) || !sendsJSON && wire.TooMany(body) {
		return arguments{}, fmt.Errorf("a URL or a form takes no more than %d values", wire.MaxValues)
	}
	if body != nil && essence(e.body.mediaType) == formType && hasLargeStructure(body) {
		return arguments{}, fmt.Errorf("in a form, only a text may be larger than %d MiB", maxInAddress>>20)
	}
	args := arguments{parameters: wire.Fields(inAddress), body: rawJSON(body), hasBody: body != nil}
	if !sendsJSON || len(body) <= wire.Large {
		args.body = wire.Decode(body, 2)
	}
	return args, nil
}

// hasLargeStructure looks for a list or an object among a form's fields, whose encoding
// takes several copies.
func hasLargeStructure(form json.RawMessage) bool {
	for _, field := range wire.Members(form) {
		if len(field) > maxInAddress && field[0] != '"' {
			return true
		}
	}
	return false
}
