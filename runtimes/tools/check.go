package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

func (e *entry) check(ctx context.Context, args json.RawMessage) *Error {
	schema, err := e.schema()
	if err != nil {
		return &Error{Code: CodeInternal, Message: fmt.Sprintf("The input schema of %s is not valid: %v", e.Name, err)}
	}
	args = bytes.TrimSpace(args)
	large := len(args) > wire.Large
	if !json.Valid(args) || args[0] != '{' || large && !utf8.Valid(args) {
		return &Error{Code: CodeInvalidArguments, Message: "The arguments must be one JSON object."}
	}
	if large {
		err = validateInPieces(ctx, e.InputSchema, args, wire.Large)
	} else {
		err = validate(schema, args)
	}
	if err == nil {
		return nil
	}
	plain := strings.NewReplacer("validating root: ", "", "validating /properties/", "", "/properties/", ".")
	problem := "The arguments don't fit the schema: " + plain.Replace(capture.Clip(err.Error(), 2*maxMessage))
	return &Error{Code: CodeInvalidArguments, Message: capture.Clip(problem, maxMessage)}
}

func validate(schema *jsonschema.Resolved, doc json.RawMessage) error {
	var value any
	if err := json.Unmarshal(doc, &value); err != nil {
		return err
	}
	return schema.Validate(value)
}

// A splitter validates a large document a few members at a time, so that little of it
// is decoded at once. The library judges each piece. The splitter judges only what
// takes the whole of a list or an object: its counts, and the choices among schemas.
type splitter struct {
	ctx  context.Context
	root wire.Object
	// size is that of a piece.
	size int
}

// maxSplitDepth bounds the work, since each level reads what is below it again.
const maxSplitDepth = 16

// ofTheWhole are the keywords that the splitter judges, and indivisible those that
// need a value decoded whole.
var (
	ofTheWhole = []string{
		"$ref", "allOf", "anyOf", "oneOf", "required", "uniqueItems", "minItems", "maxItems",
		"minProperties", "maxProperties",
	}
	indivisible = []string{
		"const", "enum", "not", "if", "contains", "prefixItems", "unevaluatedItems", "unevaluatedProperties",
		"patternProperties", "propertyNames", "dependencies", "dependentRequired", "dependentSchemas",
	}
)

var errTooMany = fmt.Errorf("this part of the schema can check no more than %d values", wire.MaxValues)

func validateInPieces(ctx context.Context, schema, doc json.RawMessage, size int) error {
	s := splitter{ctx: ctx, root: wire.Fields(schema), size: size}
	// A part of the schema keeps its meaning apart from the rest only if it refers to nothing but $defs.
	compact := wire.JSON(s.root)
	others := bytes.Count(compact, []byte(`"$ref":`)) - bytes.Count(compact, []byte(`"$ref":"#/$defs/`))
	if others > 0 || bytes.Contains(compact, []byte(`"$dynamicRef":`)) || bytes.Contains(compact, []byte(`"$id":`)) ||
		bytes.Contains(compact, []byte(`"$ref":`)) && s.root["$schema"] != nil {
		return s.whole(s.root, doc)
	}
	return s.validate(s.root, doc, 0)
}

func (s splitter) compile(node wire.Object) (*jsonschema.Resolved, error) {
	node = maps.Clone(node)
	for _, shared := range []string{"$defs", "$schema"} {
		if s.root[shared] != nil {
			node[shared] = s.root[shared]
		}
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(wire.JSON(node), &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

func (s splitter) whole(node wire.Object, doc json.RawMessage) error {
	if wire.TooMany(doc) {
		return errTooMany
	}
	schema, err := s.compile(node)
	if err != nil {
		return err
	}
	return validate(schema, doc)
}

func (s splitter) validate(schema any, doc json.RawMessage, depth int) error {
	node := wire.As[wire.Object](schema)
	_, isTuple := node["items"].([]any)
	uses := func(keyword string) bool {
		_, used := node[keyword]
		return used
	}
	var err error
	switch {
	case schema == false:
		return errors.New("it is not allowed")
	case len(node) == 0:
		return nil
	case len(doc) <= s.size || depth > maxSplitDepth:
		return s.whole(node, doc)
	case doc[0] == '"' && !uses("not") && !uses("if"):
		err = s.text(node, doc)
	case doc[0] != '{' && doc[0] != '[' || isTuple || slices.ContainsFunc(indivisible, uses):
		return s.whole(node, doc)
	default:
		err = s.members(node, doc, depth)
	}
	if err == nil && node["uniqueItems"] == true {
		err = s.whole(pick(node, "uniqueItems"), doc)
	}
	if err != nil {
		return err
	}
	return s.choices(node, doc, depth)
}

// text judges a long one itself, since each of the library's errors would copy it many times.
func (s splitter) text(node wire.Object, doc json.RawMessage) error {
	if err := s.whole(pick(node, "type"), json.RawMessage(`"…"`)); err != nil {
		return err
	}
	if len(pick(node, "const", "enum", "pattern", "minLength", "maxLength")) == 0 {
		return nil
	}
	text := wire.Unquote(doc)
	if only, stated := node["const"]; stated && only != text {
		return errors.New("const: the text is not the one that is allowed")
	}
	if choices, stated := node["enum"].([]any); stated && !slices.Contains(choices, any(text)) {
		return errors.New("enum: the text is none of those that are allowed")
	}
	if pattern, stated := node["pattern"].(string); stated {
		if matches, _ := regexp.MatchString(pattern, text); !matches { // The schema has been compiled.
			return fmt.Errorf("pattern: the text does not match %q", pattern)
		}
	}
	return checkCount(node, "Length", utf8.RuneCountInString(text))
}

// checkCount judges a pair of keywords such as minItems and maxItems.
func checkCount(node wire.Object, counted string, count int) error {
	least, _ := wire.As[json.Number](node["min"+counted]).Float64()
	most, unbounded := wire.As[json.Number](node["max"+counted]).Float64()
	switch {
	case float64(count) < least:
		return fmt.Errorf("min%s: %d is less than %v", counted, count, least)
	case unbounded == nil && float64(count) > most:
		return fmt.Errorf("max%s: %d is more than %v", counted, count, most)
	default:
		return nil
	}
}

func pick(node wire.Object, keywords ...string) wire.Object {
	picked := maps.Clone(node)
	maps.DeleteFunc(picked, func(keyword string, _ any) bool { return !slices.Contains(keywords, keyword) })
	return picked
}

func (s splitter) members(node wire.Object, doc json.RawMessage, depth int) error {
	opening, closing := doc[0], doc[len(doc)-1]
	counted := "Items"
	if opening == '{' {
		counted = "Properties"
	}
	perPiece := maps.Clone(node)
	maps.DeleteFunc(perPiece, func(keyword string, _ any) bool { return slices.Contains(ofTheWhole, keyword) })
	schema, err := s.compile(perPiece)
	if err != nil {
		return err
	}
	piece := []byte{opening}
	flush := func() error {
		err := errors.Join(s.ctx.Err(), validate(schema, append(piece, closing)))
		piece = piece[:1]
		return err
	}
	if err := flush(); err != nil { // The type, without a value to quote.
		return err
	}
	missing := slices.Clone(wire.As[[]any](node["required"]))
	count := 0
	for quoted, value := range wire.Members(doc) {
		count++
		if len(missing) > 0 && quoted != nil {
			name := wire.Unquote(quoted)
			missing = slices.DeleteFunc(missing, func(required any) bool { return required == name })
		}
		if len(quoted)+len(value) > s.size {
			err = s.member(node, quoted, value, depth)
		} else {
			piece = wire.AppendMember(piece, quoted, value)
			if len(piece) > s.size {
				err = flush()
			}
		}
		if err != nil {
			return err
		}
	}
	if opening == '{' && len(missing) > 0 {
		return fmt.Errorf("required: missing properties: %q", missing)
	}
	return cmp.Or(checkCount(node, counted, count), flush())
}

// member validates one that is larger than a piece.
func (s splitter) member(node wire.Object, quoted, value json.RawMessage, depth int) error {
	name, schema := "items", node["items"]
	if quoted != nil {
		var declared bool
		name = wire.Unquote(quoted)
		schema, declared = wire.As[wire.Object](node["properties"])[name]
		if !declared {
			schema = node["additionalProperties"]
		}
	}
	err := s.validate(schema, value, depth+1)
	if err == nil || errors.Is(err, errTooMany) {
		return err
	}
	return errors.New(capture.Clip(name, 100) + ": " + capture.Clip(err.Error(), maxMessage))
}

func (s splitter) choices(node wire.Object, doc json.RawMessage, depth int) error {
	all := wire.As[[]any](node["allOf"])
	if ref, refers := node["$ref"].(string); refers {
		defined, found := wire.As[wire.Object](s.root["$defs"])[strings.TrimPrefix(ref, "#/$defs/")]
		if !found {
			return s.whole(pick(node, "$ref", "allOf", "anyOf", "oneOf"), doc)
		}
		all = append(slices.Clip(all), defined)
	}
	for _, schema := range all {
		if err := s.validate(schema, doc, depth+1); err != nil {
			return err
		}
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		fits := 0
		var problems []error
		for _, schema := range wire.As[[]any](node[keyword]) {
			if err := s.validate(schema, doc, depth+1); err != nil {
				problems = append(problems, err)
				continue
			}
			fits++
			if keyword == "anyOf" {
				break
			}
		}
		switch problem := errors.Join(problems...); {
		case fits > 1:
			return errors.New("oneOf: it fits more than one choice")
		case problem != nil && (fits == 0 || keyword == "oneOf" && errors.Is(problem, errTooMany)):
			return fmt.Errorf("%s: it fits no choice: %w", keyword, problem)
		}
	}
	return nil
}
