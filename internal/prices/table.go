package prices

import (
	_ "embed" // For the table.
	"regexp"
	"slices"
	"strings"
	"time"
)

// tableJSON is written by build/prices, and holds its source's name, date and licence.
//
//go:embed table.json
var tableJSON []byte

// An entry's periods are in order of time. It has none if the model is not billed
// by text tokens.
type entry struct {
	Provider Provider
	Match    rule
	Periods  []period
}

type period struct {
	From  string
	Price Price
}

// A rule has one field set.
type rule struct {
	Equals     string
	StartsWith string `json:"starts_with"`
	EndsWith   string `json:"ends_with"`
	Contains   string
	Regex      string
	Or, And    []rule
	Not        *rule
}

func (r rule) matches(id string) bool {
	switch {
	case r.Or != nil:
		return slices.ContainsFunc(r.Or, func(r rule) bool { return r.matches(id) })
	case r.And != nil:
		return !slices.ContainsFunc(r.And, func(r rule) bool { return !r.matches(id) })
	case r.Not != nil:
		return !r.Not.matches(id)
	case r.Regex != "":
		return regexp.MustCompile(r.Regex).MatchString(id)
	case r.StartsWith != "":
		return strings.HasPrefix(id, strings.ToLower(r.StartsWith))
	case r.EndsWith != "":
		return strings.HasSuffix(id, strings.ToLower(r.EndsWith))
	case r.Contains != "":
		return strings.Contains(id, strings.ToLower(r.Contains))
	default:
		return strings.EqualFold(id, r.Equals)
	}
}

func (e *entry) on(when time.Time) *Price {
	for i := len(e.Periods) - 1; i >= 0; i-- {
		if period := &e.Periods[i]; period.From == "" || period.From <= when.UTC().Format(time.DateOnly) {
			return &period.Price
		}
	}
	return nil
}
