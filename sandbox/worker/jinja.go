package worker

import (
	"github.com/tetratelabs/wazero"

	"github.com/paddock-app/paddock/sandbox/internal/guests"
)

// jinja drives the Go program in guests/jinja.
type jinja struct{}

func (jinja) wasm() string { return guests.Jinja }

// carried is SP, g and PAUSE. Go's other registers are written before they are read.
func (jinja) carried() []int { return []int{0, 2, 7} }

func (jinja) imports(env wazero.HostModuleBuilder, current func() (exports, *call)) {
	export := func(name string, use func(c *call, piece []byte)) {
		env.NewFunctionBuilder().WithFunc(func(address, size uint32) {
			e, c := current()
			use(c, e.view(address, size))
		}).Export(name)
	}
	export("read", func(c *call, piece []byte) { copy(piece[copy(piece, c.code):], c.input) })
	export("value", (*call).value)
	export("fail", (*call).fail)
}

func (jinja) start(e exports) {
	e.call("_initialize")
	e.call("warm")
}

func (jinja) run(e exports, c *call) { e.call("render", length(c.code), length(c.input)) }
