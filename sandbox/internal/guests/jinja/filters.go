//go:build wasip1

package main

import (
	"crypto/rand"
	"errors"
	"math/big"
	"net/url"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/exec"
)

type filter = func(in *exec.Value, args *exec.VarArgs) any

// correctedFilters returns gonja's filters, with ours in place of some.
func correctedFilters() *exec.FilterSet {
	set := builtins.Filters
	for name, own := range map[string]filter{
		"default": fallBack, "d": fallBack, "reverse": reverse, "random": random,
		"urlencode": urlEncode, "tojson": dumps,
		"string": func(in *exec.Value, _ *exec.VarArgs) any { return printed(in) },
		"items":  func(in *exec.Value, _ *exec.VarArgs) any { return pairs(in) },
		"format": func(in *exec.Value, args *exec.VarArgs) any {
			return format(str(in), elements(exec.AsValue(args.Args)))
		},
	} {
		_ = set.Replace(name, func(_ *exec.Evaluator, in *exec.Value, args *exec.VarArgs) *exec.Value {
			return exec.ToValue(own(in, args))
		})
	}
	convertInput(set, printed, "capitalize center e escape indent lower replace "+
		"striptags title trim truncate upper wordcount wordwrap")
	convertInput(set, sequence, "batch first last list map max min reject rejectattr select "+
		"selectattr slice sort sum unique")
	convertInput(set, joinable, "join")
	return set
}

func convertInput(set *exec.FilterSet, convert func(*exec.Value) *exec.Value, names string) {
	for name := range strings.FieldsSeq(names) {
		original, _ := set.Get(name)
		_ = set.Replace(name, func(e *exec.Evaluator, in *exec.Value, args *exec.VarArgs) *exec.Value {
			in = convert(in)
			if in.IsError() {
				return in
			}
			return original(e, in, args)
		})
	}
}

// joinable leaves dicts as they are, for join's argument attribute.
func joinable(in *exec.Value) *exec.Value {
	in = sequence(in)
	list, _ := in.Interface().([]any)
	for i, element := range list {
		if value := exec.ToValue(element); !value.IsDict() {
			list[i] = str(value)
		}
	}
	return in
}

// fallBack is default for a value that is defined: applyFilters sees to the others.
func fallBack(in *exec.Value, args *exec.VarArgs) any {
	if argument(args, 1, "boolean", false).IsTrue() && !in.IsTrue() {
		return argument(args, 0, "default_value", "")
	}
	return in
}

func dumps(in *exec.Value, args *exec.VarArgs) any {
	if indent := argument(args, 0, "indent", nil); !indent.IsNil() {
		return exec.AsSafeValue(toJSON(in, "\n", strings.Repeat(" ", indent.Integer())))
	}
	return exec.AsSafeValue(toJSON(in, "", ""))
}

func reverse(in *exec.Value, _ *exec.VarArgs) any {
	if in.IsString() {
		chars := []rune(in.String())
		slices.Reverse(chars)
		return string(chars)
	}
	list := elements(in)
	slices.Reverse(list)
	return list
}

// random asks the host, since Go's own generator is rewound after each call.
func random(in *exec.Value, _ *exec.VarArgs) any {
	list := elements(in)
	if len(list) == 0 {
		return errors.New("there is nothing to choose from")
	}
	i, _ := rand.Int(rand.Reader, big.NewInt(int64(len(list))))
	return list[i.Int64()]
}

func urlEncode(in *exec.Value, _ *exec.VarArgs) any {
	if !in.IsDict() {
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(str(in)))
	}
	var fields []string
	for _, pair := range pairs(in) {
		name := url.QueryEscape(str(exec.ToValue(pair[0])))
		fields = append(fields, name+"="+url.QueryEscape(str(exec.ToValue(pair[1]))))
	}
	return strings.Join(fields, "&")
}
