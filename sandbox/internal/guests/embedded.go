//go:build guests

package guests

import _ "embed"

// The guests.
var (
	//go:embed dist/quickjs.wasm
	QuickJS string
	//go:embed dist/prelude.js
	Prelude string
	//go:embed dist/jinja.wasm
	Jinja string
)
