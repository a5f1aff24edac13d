package acp

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/copilot"
	"github.com/paddock-app/paddock/runtimes/kilo"
	"github.com/paddock-app/paddock/runtimes/kimi"
	"github.com/paddock-app/paddock/runtimes/opencode"
	"github.com/paddock-app/paddock/runtimes/pi"
	"github.com/paddock-app/paddock/runtimes/qwen"
)

// ownRuntime returns the runtime that is made for the config's program, or nil. Left to
// the protocol alone, these act without asking, run a folder's code, or hide a failure.
func ownRuntime(c config) runtimes.Runtime {
	name := strings.ToLower(filepath.Base(c.Command))
	for _, extension := range []string{".exe", ".cmd"} {
		name = strings.TrimSuffix(name, extension)
	}
	switch name {
	case "copilot":
		return copilot.New()
	case "kilo", "kilocode":
		return kilo.New()
	case "kimi":
		return kimi.New()
	case "opencode", "opencode2":
		return opencode.New()
	case "pi-acp":
		return pi.New()
	case "qwen":
		return qwen.New()
	}
	isNamed := func(r row) bool { return r.command == name && slices.Equal(strings.Fields(r.args), c.Args) }
	if i := slices.IndexFunc(rows, isNamed); i >= 0 {
		return rows[i].runtime()
	}
	return nil
}
