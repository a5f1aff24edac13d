package lower

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

const maxArgumentName = 64

// aliases maps a legal name to each argument, such as "$filter" or "page[size]",
// that would make a provider refuse the whole request.
func aliases(schema wire.Object) map[string]string {
	properties, names := wire.As[wire.Object](schema["properties"]), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		legal := strings.Map(func(r rune) rune {
			if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' || r == '-' {
				return r
			}
			return '_'
		}, name)
		if legal == name && name != "" && len(name) <= maxArgumentName {
			continue
		}
		stem := strings.Trim(legal[:min(len(legal), maxArgumentName-6)], "_")
		alias := stem
		for n := 2; alias == "" || properties[alias] != nil || names[alias] != ""; n++ {
			alias = stem + "_" + strconv.Itoa(n)
		}
		names[alias] = name
	}
	return names
}

// Arguments gives back their own names to arguments that were written for the
// lowered schema of one of the offered tools.
func Arguments(offered []tools.Tool, name string, args json.RawMessage) json.RawMessage {
	i := slices.IndexFunc(offered, func(tool tools.Tool) bool { return tool.Name == name })
	fields := wire.Fields(args)
	if i < 0 || fields == nil {
		return args
	}
	for alias, own := range aliases(wire.Fields(offered[i].InputSchema)) {
		if value, given := fields[alias]; given {
			fields[own] = value
			delete(fields, alias)
		}
	}
	return wire.JSON(fields)
}
