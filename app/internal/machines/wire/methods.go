package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
)

// Methods are what a far side serves. Each is a function that takes an optional context and
// then the call's arguments, and returns an optional result and then an optional error.
type Methods map[string]any

var (
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()
)

// Call runs one.
func (m Methods) Call(ctx context.Context, name string, params []json.RawMessage) (result json.RawMessage, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug in Paddock broke the call %q: %v", name, cause)
		}
	}()
	if m[name] == nil {
		return nil, fmt.Errorf("there is no call %q", name)
	}
	method := reflect.ValueOf(m[name])
	var args []reflect.Value
	if method.Type().NumIn() > 0 && method.Type().In(0) == contextType {
		args = append(args, reflect.ValueOf(ctx))
	}
	if len(args)+len(params) != method.Type().NumIn() {
		return nil, fmt.Errorf("the call %q does not take %d arguments", name, len(params))
	}
	for _, param := range params {
		arg := reflect.New(method.Type().In(len(args)))
		if err := json.Unmarshal(param, arg.Interface()); err != nil {
			return nil, fmt.Errorf("the call %q got a wrong argument: %w", name, err)
		}
		args = append(args, arg.Elem())
	}
	for _, returned := range method.Call(args) {
		switch {
		case returned.Type() != errorType:
			result, err = json.Marshal(returned.Interface())
		case !returned.IsNil():
			return nil, returned.Interface().(error)
		}
	}
	return result, err
}
