//go:build wasip1

package main

import (
	"fmt"
	"strings"

	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/nodes"
)

func arguments(e *exec.Evaluator, positional []nodes.Expression, named map[string]nodes.Expression) *exec.VarArgs {
	args := exec.NewVarArgs()
	for _, node := range positional {
		args.Args = append(args.Args, e.Eval(node))
	}
	for name, node := range named {
		args.KwArgs[name] = e.Eval(node)
	}
	return args
}

// argument returns one by its position or its name.
func argument(args *exec.VarArgs, position int, name string, fallback any) *exec.Value {
	if position < len(args.Args) {
		return args.Args[position]
	} else if value, ok := args.KwArgs[name]; ok {
		return value
	}
	return exec.AsValue(fallback)
}

func callMethod(e *exec.Evaluator, method *nodes.GetAttribute, call *nodes.Call) *exec.Value {
	self, name := e.Eval(method.Node), method.Attribute
	list, growable := self.Interface().(*[]any)
	dict, isDict := self.Interface().(map[string]any)
	switch {
	case self.IsString():
		return stringMethod(e, self, name, arguments(e, call.Args, call.Kwargs))
	case isDict:
		return dictMethod(dict, name, arguments(e, call.Args, call.Kwargs))
	case growable && name == "append" && len(call.Args) == 1:
		*list = append(*list, e.Eval(call.Args[0]).Interface())
		return exec.AsValue(nil)
	case growable && name == "extend" && len(call.Args) == 1:
		*list = append(*list, elements(e.Eval(call.Args[0]))...)
		return exec.AsValue(nil)
	case self.IsList() || self.IsNil():
		return noMethod(kind(self), name)
	}
	function := &nodes.GetAttribute{Location: method.Location, Node: slot(0), Attribute: name}
	return bound(e, self).Eval(&nodes.Call{
		Location: call.Location, Func: function, Parent: slot(0), Args: call.Args, Kwargs: call.Kwargs,
	})
}

func noMethod(kind, name string) *exec.Value {
	return exec.AsValue(fmt.Errorf("%s has no method %q here", kind, name))
}

func stringMethod(e *exec.Evaluator, self *exec.Value, name string, args *exec.VarArgs) *exec.Value {
	method, ok := e.Environment.Methods.Str.Get(name)
	switch {
	case !ok:
		return noMethod(kind(self), name)
	case name == "replace" && len(args.Args) >= 2:
		count := argument(args, 2, "count", -1).Integer()
		return exec.AsValue(strings.Replace(self.String(), str(args.Args[0]), str(args.Args[1]), count))
	case name == "join" && len(args.Args) == 1:
		args.Args[0] = joinable(args.Args[0])
	case name == "split" && len(args.Args)+len(args.KwArgs) == 0:
		return exec.AsValue(strings.Fields(self.String()))
	}
	result, err := method(self.String(), self, args)
	if err != nil {
		return exec.AsValue(fmt.Errorf("%s: %w", name, err))
	}
	return exec.AsValue(result)
}

func dictMethod(dict map[string]any, name string, args *exec.VarArgs) *exec.Value {
	self := exec.AsValue(dict)
	first := argument(args, 0, "", nil)
	switch name {
	case "keys":
		return sequence(self)
	case "items":
		return exec.AsValue(pairs(self))
	case "values":
		values := []any{}
		for _, pair := range pairs(self) {
			values = append(values, pair[1])
		}
		return exec.AsValue(values)
	case "get":
		if value, ok := dict[first.String()]; ok {
			return exec.ToValue(value)
		}
		return argument(args, 1, "default", nil)
	case "update":
		for _, pair := range append(pairs(first), pairs(exec.AsValue(args.KwArgs))...) {
			put(dict, str(exec.ToValue(pair[0])), pair[1])
		}
		return exec.AsValue(nil)
	default:
		return noMethod(kind(self), name)
	}
}
