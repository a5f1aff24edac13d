//go:build wasip1

package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/tokens"
)

// evaluate gives Jinja2's value of the expressions for which gonja's differs.
// Source is how the template spells a look-up.
func evaluate(e *exec.Evaluator, node nodes.Expression, source string, at *tokens.Token) *exec.Value {
	switch n := node.(type) {
	case *nodes.Name:
		value := e.Eval(n)
		return defined(value, !value.IsError(), n.Name.Val, at)
	case *nodes.GetAttribute:
		key := exec.AsValue(n.Attribute)
		if n.Attribute == "" {
			key = exec.AsValue(n.Index)
		}
		value, found := member(e.Eval(n.Node), key)
		return defined(value, found, source, at)
	case *nodes.GetItem:
		value, found := member(e.Eval(n.Node), e.Eval(n.Arg))
		return defined(value, found, source, at)
	case *nodes.List:
		return exec.AsValue(new(elements(e.Eval(n)))) // A pointer, for append.
	case *nodes.Tuple:
		return exec.AsValue(tuple(elements(e.Eval(n))))
	case *nodes.Dict:
		return dictOf(e.Eval(n))
	case *nodes.Negation:
		return exec.AsValue(!e.Eval(n.Term).IsTrue())
	case *nodes.BinaryExpression:
		return operate(e, n)
	case *nodes.FilteredExpression:
		return applyFilters(e, n)
	case *nodes.TestExpression:
		if name := n.Test.Name; name == "defined" || name == "undefined" {
			return exec.AsValue((attempt(e, n.Expression) != nil) == (name == "defined"))
		}
	}
	return e.Eval(node)
}

func defined(value *exec.Value, found bool, source string, at *tokens.Token) *exec.Value {
	if !found {
		f := faultAt(at, "%q is undefined", source)
		f.undefined = true
		panic(f)
	}
	return value
}

// attempt returns nil for what is undefined.
func attempt(e *exec.Evaluator, node nodes.Expression) *exec.Value {
	defer func() {
		cause := recover()
		if f, ok := cause.(*fault); cause != nil && (!ok || !f.undefined) {
			panic(cause)
		}
	}()
	return e.Eval(node)
}

func member(of, key *exec.Value) (*exec.Value, bool) {
	if !key.IsInteger() || !of.CanSlice() {
		return of.Get(key.String())
	}
	index := key.Integer()
	if index < 0 {
		index += of.Len()
	}
	if index < 0 || index >= of.Len() {
		return nil, false
	}
	return of.Index(index), true
}

func applyFilters(e *exec.Evaluator, n *nodes.FilteredExpression) (value *exec.Value) {
	filters := n.Filters
	if first := filters[0]; first.Name != "default" && first.Name != "d" {
		value = e.Eval(n.Expression)
	} else {
		value = attempt(e, n.Expression)
		if value == nil {
			value = argument(arguments(e, first.Args, first.Kwargs), 0, "default_value", "")
			filters = filters[1:]
		}
	}
	for _, filter := range filters {
		value = checked(filter.Token, e.ExecuteFilter(filter, value))
	}
	return value
}

func operate(e *exec.Evaluator, n *nodes.BinaryExpression) *exec.Value {
	operator := n.Operator.Token
	if operator.Type == tokens.And || operator.Type == tokens.Or {
		return e.Eval(n)
	}
	left := e.Eval(n.Left)
	right := e.Eval(n.Right)
	divides := slices.Contains([]tokens.Type{tokens.Division, tokens.FloorDivision, tokens.Modulo}, operator.Type)
	switch {
	case operator.Type == tokens.Tilde:
		return exec.AsValue(str(left) + str(right))
	case operator.Type == tokens.Modulo && left.IsString():
		values, isTuple := right.Interface().(tuple)
		if !isTuple {
			values = tuple{right}
		}
		return format(left.String(), values)
	case operator.Type == tokens.Addition && left.IsString() != right.IsString():
		return exec.AsValue(fmt.Errorf("can't add %s and %s: join text with ~", kind(left), kind(right)))
	case divides && right.Float() == 0:
		return exec.AsValue(errors.New("division by zero"))
	case divides && operator.Type != tokens.Division, operator.Type == tokens.Power && right.Float() >= 0:
		return arithmetic(operator.Type, left, right)
	}
	return bound(e, left, right).Eval(&nodes.BinaryExpression{Left: slot(0), Right: slot(1), Operator: n.Operator})
}

// arithmetic rounds down, and keeps integers whole, as Python does.
func arithmetic(operator tokens.Type, left, right *exec.Value) *exec.Value {
	x := left.Float()
	y := right.Float()
	result := map[tokens.Type]float64{
		tokens.FloorDivision: math.Floor(x / y), tokens.Modulo: x - y*math.Floor(x/y), tokens.Power: math.Pow(x, y),
	}[operator]
	if left.IsInteger() && right.IsInteger() && math.Abs(result) < 1<<53 {
		return exec.AsValue(int(result))
	}
	return exec.AsValue(result)
}

// bound returns an evaluator in which slot(i) is values[i], so that gonja can work
// on what is evaluated already.
func bound(e *exec.Evaluator, values ...*exec.Value) *exec.Evaluator {
	environment, evaluator := *e.Environment, *e
	environment.Context, evaluator.Environment = environment.Context.Inherit(), &environment
	for i, value := range values {
		environment.Context.Set(slot(i).Name.Val, value)
	}
	return &evaluator
}

func slot(i int) *nodes.Name {
	return &nodes.Name{Name: &tokens.Token{Val: fmt.Sprintf("<value %d>", i)}}
}
