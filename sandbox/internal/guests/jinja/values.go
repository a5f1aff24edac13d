//go:build wasip1

package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/tidwall/gjson"
)

// A tuple is a list that prints in parentheses.
type tuple []any

// orders holds the order in which a dict got its keys. Dicts are Go maps, because
// gonja's ordered type is always true and has no items.
var orders = map[unsafe.Pointer][]string{}

func put(dict map[string]any, key string, value any) {
	if _, known := dict[key]; !known {
		id := reflect.ValueOf(dict).UnsafePointer()
		orders[id] = append(orders[id], key)
	}
	dict[key] = value
}

// decode returns JSON as the values that Python would read.
func decode(node gjson.Result) any {
	switch {
	case node.IsObject():
		dict := map[string]any{}
		for key, value := range node.ForEach {
			put(dict, key.Str, decode(value))
		}
		return dict
	case node.IsArray():
		list := []any{}
		for _, value := range node.ForEach {
			list = append(list, decode(value))
		}
		return &list
	case node.Type == gjson.Number && !strings.ContainsAny(node.Raw, ".eE"):
		if whole, err := strconv.Atoi(node.Raw); err == nil {
			return whole
		}
		return json.Number(node.Raw)
	default:
		return node.Value()
	}
}

// dictOf returns a dict literal as a map, unless it has keys that are not text.
func dictOf(literal *exec.Value) *exec.Value {
	dict := map[string]any{}
	for _, pair := range literal.Interface().(*exec.Dict).Pairs {
		if !pair.Key.IsString() {
			return literal
		}
		put(dict, pair.Key.String(), pair.Value.Interface())
	}
	return exec.AsValue(dict)
}

// keys returns a dict's keys in order.
func keys(dict *exec.Value) exec.ValuesList {
	sorted := dict.Keys()
	if dict.Val.Kind() == reflect.Map {
		position := map[string]int{}
		for i, key := range orders[dict.Val.UnsafePointer()] {
			position[key] = i - len(sorted) // Before those that gonja added.
		}
		slices.SortStableFunc(sorted, func(a, b *exec.Value) int { return position[a.String()] - position[b.String()] })
	}
	return sorted
}

func pairs(dict *exec.Value) []tuple {
	items := []tuple{}
	for _, key := range keys(dict) {
		value, _ := dict.GetItem(key.String())
		items = append(items, tuple{key.Interface(), value.Interface()})
	}
	return items
}

// elements returns what a loop over the value goes through.
func elements(value *exec.Value) []any {
	list := []any{}
	switch {
	case value.IsString():
		for _, char := range value.String() {
			list = append(list, string(char))
		}
	case value.IsDict():
		for _, key := range keys(value) {
			list = append(list, key.Interface())
		}
	default:
		value.Iterate(func(_, _ int, element, _ *exec.Value) bool {
			list = append(list, element.Interface())
			return true
		}, func() {})
	}
	return list
}

func sequence(value *exec.Value) *exec.Value {
	if !value.IsIterable() && value.Val.Kind() != reflect.Chan { // range() is a channel.
		return exec.AsValue(fmt.Errorf("can't go through %s", kind(value)))
	}
	return exec.AsValue(elements(value))
}

func kind(value *exec.Value) string {
	switch {
	case value.IsString():
		return "text"
	case value.IsList():
		return "a list"
	case value.IsDict():
		return "a dict"
	case value.IsNumber():
		return "a number"
	default:
		return str(value)
	}
}
