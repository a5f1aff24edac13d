//go:build wasip1

package main

import (
	"reflect"
	"unsafe"

	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/tokens"
)

// gonja's evaluator can't be extended, but it can call a function. So each
// expression of a parsed template is replaced by a call of the hook, which has a
// name that no template can spell.
const hook = "<hook>"

type step func(*exec.Evaluator) *exec.Value

var steps []step

func runHook(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
	return steps[args.Args[0].Integer()](e)
}

// hooked returns an expression that runs the step.
func hooked(at *tokens.Token, run step) nodes.Expression {
	steps = append(steps, run)
	return &nodes.Call{
		Location: at, Func: &nodes.Name{Name: &tokens.Token{Val: hook}},
		Args: []nodes.Expression{&nodes.Integer{Location: at, Val: len(steps) - 1}},
	}
}

// through returns an expression whose value passes a conversion.
func through(node nodes.Expression, convert func(*exec.Value) *exec.Value) nodes.Expression {
	if node == nil {
		return nil
	}
	return hooked(node.Position(), func(e *exec.Evaluator) *exec.Value {
		return checked(node.Position(), convert(e.Eval(node)))
	})
}

func rewrite(root *nodes.Template) { rewriter{}.descend(reflect.ValueOf(root)) }

// A rewriter remembers the nodes that it has seen, since some have two parents.
type rewriter map[any]bool

// descend goes by reflection, since gonja's own walk enters no expression, and
// some of its statements have no exported field.
func (m rewriter) descend(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(reflect.ValueOf(m.replace(v.Interface())))
		}
	case reflect.Pointer:
		if _, isToken := v.Interface().(*tokens.Token); !isToken && !v.IsNil() && !m[v.Interface()] {
			m[v.Interface()] = true
			m.descend(v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			m.descend(v.Index(i))
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			member := reflect.New(v.Type().Elem()).Elem()
			member.Set(v.MapIndex(key))
			m.descend(member)
			v.SetMapIndex(key, member)
		}
	case reflect.Struct:
		for about, field := range v.Fields() {
			field = reflect.NewAt(about.Type, unsafe.Pointer(field.UnsafeAddr())).Elem() //nolint:gosec // See above.
			m.rewriteField(about.Name, field)
		}
	default:
	}
}

func (m rewriter) rewriteField(name string, field reflect.Value) {
	switch name {
	case "target", "Parent": // What "set" assigns to; a method's receiver, which Func has too.
	case "ObjectEvaluator": // What "for" goes through.
		m.descend(field)
		field.Set(reflect.ValueOf(through(field.Interface().(nodes.Expression), sequence)))
	default:
		m.descend(field)
	}
}

func (m rewriter) replace(node any) any {
	expression, _ := node.(nodes.Expression)
	if expression == nil {
		return node
	}
	at, source := expression.Position(), ""
	switch n := node.(type) {
	case *nodes.Output:
		m.descend(reflect.ValueOf(n))
		n.Expression = through(n.Expression, printed)
		n.Alternative = through(n.Alternative, printed)
		return n
	case *nodes.Call:
		if method, ok := n.Func.(*nodes.GetAttribute); ok {
			n.Func = nil
			m.descend(reflect.ValueOf(n))
			m.descend(reflect.ValueOf(method))
			return hooked(at, func(e *exec.Evaluator) *exec.Value { return checked(at, callMethod(e, method, n)) })
		}
	case *nodes.GetAttribute, *nodes.GetItem:
		source = expression.String()
		at = start(expression)
	case *nodes.Name, *nodes.GetSlice, *nodes.List, *nodes.Tuple, *nodes.Dict, *nodes.Negation,
		*nodes.UnaryExpression, *nodes.BinaryExpression, *nodes.FilteredExpression, *nodes.TestExpression:
	default:
		m.descend(reflect.ValueOf(node))
		return node
	}
	m.descend(reflect.ValueOf(node))
	return hooked(at, func(e *exec.Evaluator) *exec.Value { return checked(at, evaluate(e, expression, source, at)) })
}

// start returns where a chain such as a.b[c] begins.
func start(node nodes.Node) *tokens.Token {
	switch n := node.(type) {
	case *nodes.GetAttribute:
		return start(n.Node)
	case *nodes.GetItem:
		return start(n.Node)
	default:
		return node.Position()
	}
}

func checked(at *tokens.Token, value *exec.Value) *exec.Value {
	if value.IsError() {
		panic(faultAt(at, "%s", value.Error()))
	}
	return value
}
