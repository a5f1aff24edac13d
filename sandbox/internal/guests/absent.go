//go:build !guests

package guests

// The guests, which this build lacks.
var (
	QuickJS string
	Prelude string
	Jinja   string
)
