// Package builtin is the list of the runtimes that come with Paddock.
package builtin

import (
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/acp"
	"github.com/paddock-app/paddock/runtimes/aider"
	"github.com/paddock-app/paddock/runtimes/apicall"
	"github.com/paddock-app/paddock/runtimes/bash"
	"github.com/paddock-app/paddock/runtimes/claude"
	"github.com/paddock-app/paddock/runtimes/codex"
	"github.com/paddock-app/paddock/runtimes/copilot"
	"github.com/paddock-app/paddock/runtimes/gemini"
	"github.com/paddock-app/paddock/runtimes/httpcall"
	"github.com/paddock-app/paddock/runtimes/kilo"
	"github.com/paddock-app/paddock/runtimes/kimi"
	"github.com/paddock-app/paddock/runtimes/opencode"
	"github.com/paddock-app/paddock/runtimes/pi"
	"github.com/paddock-app/paddock/runtimes/pyfunc"
	"github.com/paddock-app/paddock/runtimes/qwen"
	"github.com/paddock-app/paddock/runtimes/transform"
)

// Runtimes returns them all, for a registry that also has runtimes of your own.
func Runtimes() []runtimes.Runtime {
	return append([]runtimes.Runtime{
		claude.New(),
		codex.New(),
		gemini.New(),
		opencode.New(),
		copilot.New(),
		qwen.New(),
		kilo.New(),
		kimi.New(),
		pi.New(),
		aider.New(),
		acp.New(),
		apicall.New(),
		httpcall.New(),
		bash.New(),
		pyfunc.New(),
		transform.New(),
	}, acp.Listed()...)
}

// Registry returns a registry of them all.
func Registry(host runtimes.Host) *runtimes.Registry {
	registry, err := runtimes.NewRegistry(host, Runtimes()...)
	if err != nil {
		panic(err) // The list is fixed, and tested.
	}
	return registry
}
