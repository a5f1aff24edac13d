package userfile

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
)

// Plain rewords what the standard library says of files and of JSON's types,
// wherever in an error that is. The result wraps the error.
func Plain(err error) error {
	if err == nil {
		return nil
	}
	if text := reword(err.Error(), err); text != err.Error() {
		return plainError{text, err}
	}
	return err
}

type plainError struct {
	text  string
	cause error
}

func (e plainError) Error() string { return e.text }
func (e plainError) Unwrap() error { return e.cause }

func reword(text string, err error) string {
	switch err := err.(type) { //nolint:errorlint // It visits every error in the tree.
	case *fs.PathError:
		return strings.ReplaceAll(text, err.Error(), fmt.Sprintf("%s: %v", err.Path, err.Err))
	case *json.UnmarshalTypeError:
		plain := fmt.Sprintf("%s: expected %s, found %s", err.Field, describe(err.Type), err.Value)
		return strings.ReplaceAll(text, err.Error(), strings.TrimPrefix(plain, ": "))
	case interface{ Unwrap() error }:
		return reword(text, err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			text = reword(text, inner)
		}
	}
	return text
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}
