package userfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/suggest"
)

// Unmarshal is json.Unmarshal with errors for people. Where v is a struct, it
// refuses unknown keys. Numbers in untyped values stay exact, as json.Number.
func Unmarshal(doc []byte, v any) error {
	if known := keysOf(reflect.TypeOf(v).Elem()); known != nil {
		var object map[string]json.RawMessage
		if json.Unmarshal(doc, &object) != nil {
			return errors.New("expected an object with keys such as " + known[0])
		}
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if err := suggest.Check("key", key, known); err != nil {
				return err
			}
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.UseNumber()
	return Plain(decoder.Decode(v))
}

func keysOf(t reflect.Type) []string {
	if t.Kind() != reflect.Struct {
		return nil
	}
	var keys []string
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			keys = append(keys, name)
		}
	}
	return keys
}

var errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)

// checkStructure refuses deep nesting, and a repeated key, of which
// encoding/json would keep the last in silence.
func checkStructure(doc []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.UseNumber()
	return checkValue(decoder, 1)
}

func checkValue(decoder *json.Decoder, depth int) error {
	opening, err := decoder.Token()
	if _, nests := opening.(json.Delim); err != nil || !nests {
		return err
	}
	if depth > maxDepth {
		return errTooDeep
	}
	seen := map[json.Token]bool{}
	for decoder.More() {
		if opening == json.Delim('{') {
			key, err := decoder.Token()
			if err != nil {
				return err
			}
			if seen[key] {
				return fmt.Errorf("the key %q is given twice", key)
			}
			seen[key] = true
		}
		if err := checkValue(decoder, depth+1); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}
