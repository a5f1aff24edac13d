package locate

import (
	"context"

	"golang.org/x/sys/windows"
)

// LoginEnviron returns the environment of a new terminal, as the registry has it
// now. A running program's own may be older than an installer's change to PATH.
func LoginEnviron(context.Context, []string) []string {
	var token windows.Token
	const access = windows.TOKEN_QUERY | windows.TOKEN_DUPLICATE | windows.TOKEN_IMPERSONATE
	if windows.OpenProcessToken(windows.CurrentProcess(), access, &token) != nil {
		return nil
	}
	defer func() { _ = token.Close() }()
	env, _ := token.Environ(false)
	return env
}
