//go:build wasip1

// Command jinja is the guest that renders templates. gonja parses and runs them,
// and the rest of this package corrects where gonja is not Jinja2.
package main

import (
	"encoding/json"
	"runtime"
	"unsafe"
)

// The host's functions: see worker/jinja.go.

//go:wasmimport env read
func read(into unsafe.Pointer, size uint32)

//go:wasmimport env value
func value(json string)

//go:wasmimport env fail
func fail(json string)

// main is never run: the host calls these two.
func main() { _, _ = warm, render }

// warm does once, before the snapshot, what would slow every call.
//
//go:wasmexport warm
func warm() {
	_, _ = renderAll(`["{% if a.b %}{{ a | tojson }}{{ a.b.upper() }}{% endif %}"]`, `{"a":{"b":"c"}}`)
	runtime.KeepAlive(make([]byte, 1<<20)) // A call that needs no more memory can be rewound.
	runtime.GC()
}

//go:wasmexport render
func render(templateSize, variablesSize uint32) {
	input := make([]byte, templateSize+variablesSize)
	read(unsafe.Pointer(&input[0]), templateSize+variablesSize) //nolint:gosec // The host fills the slice.
	rendered, failure := renderAll(string(input[:templateSize]), string(input[templateSize:]))
	if failure == nil {
		value(rendered)
		return
	}
	doc, _ := json.Marshal(failure.Outcome)
	fail(string(doc))
}
