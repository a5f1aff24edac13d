package desktop

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
)

// call runs the method of target that the frontend names, as in "openChat". All
// calls come through here, so each ends in a result or an error: left to Wails,
// a panic would leave the caller waiting, and a bad result would end the program.
func call(ctx context.Context, target any, name, params string) (result string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug in Paddock broke the call %q: %v", name, cause)
			slog.Error("a call panicked", "error", err, "trace", string(debug.Stack()))
		}
	}()
	method := methodOf(target, name)
	if !method.IsValid() {
		return "", fmt.Errorf("there is no call %q", name)
	}
	argument := reflect.New(method.Type().In(1))
	if err := json.Unmarshal([]byte(params), argument.Interface()); err != nil {
		return "", fmt.Errorf("the call %q got the wrong parameters: %w", name, err)
	}
	returned := method.Call([]reflect.Value{reflect.ValueOf(ctx), argument.Elem()})
	if err, failed := returned[1].Interface().(error); failed {
		return "", problem.Advise(err)
	}
	doc, err := json.Marshal(returned[0].Interface())
	return string(doc), err
}

func methodOf(target any, name string) reflect.Value {
	return reflect.ValueOf(target).MethodByName(strings.ToUpper(name[:1]) + name[1:])
}
