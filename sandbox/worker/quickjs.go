package worker

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"

	"github.com/paddock-app/paddock/sandbox/internal/guests"
	"github.com/paddock-app/paddock/sandbox/internal/wire"
)

// quickJS drives the engine through its C interface. The rest is the prelude's
// work: see guests/js. No value is ever freed, since the instance is rewound.
type quickJS struct {
	main, undefined uint32
	answered        bool
}

const (
	// jsStack leaves some of the module's 1 MiB for reporting an overflow.
	jsStack = 896 << 10
	// jsRoom is heap that is there from the start, so that a small call can be
	// rewound: memory never shrinks.
	jsRoom = 256 << 10
)

func (*quickJS) wasm() string { return guests.QuickJS }

func (*quickJS) carried() []int { return []int{0} } // The stack pointer, its only one.

func (q *quickJS) imports(env wazero.HostModuleBuilder, current func() (exports, *call)) {
	export := func(name string, function any) { env.NewFunctionBuilder().WithFunc(function).Export(name) }
	export("host_interrupt", func() int32 { return 0 })
	export("host_promise_rejection", func(_, _, _ int32) {})
	export("host_module_normalize", func(_, _ int32) int32 { return 0 })
	export("host_module_load", func(_, _ int32) int32 { return 0 })
	export("host_get_timezone_offset", func(high int32, low uint32) int32 {
		_, offset := time.Unix(int64(high)<<32|int64(low), 0).Zone()
		return int32(offset) //nolint:gosec // At most a day of seconds.
	})
	export("host_call", func(_, _, _, _, argv uint32) uint32 {
		e, c := current()
		args := e.view(argv, 8)
		return q.host(e, c, binary.LittleEndian.Uint32(args), binary.LittleEndian.Uint32(args[4:]))
	})
}

// evalFlags are the engine's, by the prelude's names for them.
var evalFlags = map[string]uint32{"script": 0, "module": 1, "check": 1 << 5}

// host is the prelude's host(verb, text). It returns a value, or 0 after a throw.
func (q *quickJS) host(e exports, c *call, verbValue, textValue uint32) uint32 {
	switch verb := string(q.text(e, verbValue)); verb {
	case "log":
		c.log(q.text(e, textValue))
	case "value":
		q.answered = true
		c.value(q.text(e, textValue))
	case "fail":
		q.answered = true
		c.fail(q.text(e, textValue))
	default:
		return q.eval(e, q.text(e, textValue), "transform", evalFlags[verb])
	}
	return e.call("qjs_get_undefined")
}

func (q *quickJS) start(e exports) {
	e.call("_initialize")
	e.call("qjs_init")
	e.call("qjs_set_max_stack_size", jsStack)
	q.undefined = e.call("qjs_get_undefined")
	host := e.call("qjs_new_host_function", q.store(e, []byte("host")), 4, 2)
	e.call("qjs_set_prop_string", e.call("qjs_get_global"), q.store(e, []byte("host")), host)
	if q.eval(e, []byte(guests.Prelude), "prelude", 0) == 0 {
		panic(fmt.Errorf("the prelude failed: %s", q.text(e, e.call("qjs_get_exception"))))
	}
	q.main = q.eval(e, []byte("prelude.take()"), "prelude", 0)
	e.call("qjs_run_gc")
	e.call("wasm_free", e.call("wasm_malloc", jsRoom))
}

func (q *quickJS) run(e exports, c *call) {
	q.answered = false
	longNumbers := c.Guest == wire.JavaScript && hasLongNumber(c.input)
	settings := fmt.Appendf(nil, `{"guest":%q,"seed":%q,"longNumbers":%t}`, c.Guest, rand.Text(), longNumbers)
	var argv []byte
	for _, text := range [][]byte{settings, c.code, c.input} {
		address := q.store(e, text)
		argv = binary.LittleEndian.AppendUint32(argv, e.call("qjs_new_string", address, length(text)))
		e.call("wasm_free", address)
	}
	threw := e.call("qjs_is_exception", e.call("qjs_call", q.main, q.undefined, 3, q.store(e, argv))) != 0
	for !threw && !q.answered && e.call("qjs_is_job_pending") != 0 {
		threw = e.call("qjs_execute_pending_job") > 1 // It is -1.
	}
	if threw { // The prelude catches all else, but the engine lets nobody catch a lack of memory.
		text := string(q.text(e, e.call("qjs_get_exception")))
		if strings.HasSuffix(text, "out of memory") || strings.HasSuffix(text, "string too long") {
			panic(limitError(wire.Memory))
		}
		panic(errors.New(text))
	} else if !q.answered {
		panic(errors.New("it waits for a promise that nothing resolves"))
	}
}

// eval returns 0 if the code throws.
func (q *quickJS) eval(e exports, code []byte, name string, flags uint32) uint32 {
	value := e.call("qjs_eval", q.store(e, code), length(code), q.store(e, []byte(name)), flags)
	if e.call("qjs_is_exception", value) != 0 {
		return 0
	}
	return value
}

// store copies bytes into the guest, with a NUL after them.
func (*quickJS) store(e exports, data []byte) uint32 {
	address := e.call("wasm_malloc", length(data)+1)
	if address == 0 {
		panic(limitError(wire.Memory))
	}
	piece := e.view(address, length(data)+1)
	piece[copy(piece, data)] = 0
	return address
}

// text returns a value as UTF-8.
func (*quickJS) text(e exports, value uint32) []byte {
	size := e.call("wasm_malloc", 4)
	address := e.call("qjs_get_string_len", value, size)
	text := append([]byte{}, e.view(address, binary.LittleEndian.Uint32(e.view(size, 4)))...)
	e.call("qjs_free_cstring", address)
	e.call("wasm_free", size)
	return text
}

func length(data []byte) uint32 { return uint32(len(data)) } //nolint:gosec // Frames are at most 1 GiB.

// hasLongNumber reports whether JSON may hold an integer that JavaScript rounds.
func hasLongNumber(doc []byte) bool {
	digits := 0
	for _, b := range doc {
		digits++
		if b < '0' || b > '9' {
			digits = 0
		} else if digits == len("9007199254740992") {
			return true
		}
	}
	return false
}
