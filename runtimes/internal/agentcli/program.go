package agentcli

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/runtimes"
)

// Locate returns the program that a run starts.
func (a Agent) Locate(ctx context.Context, setup runtimes.Setup) (locate.Program, error) {
	program, err := locate.Choose(ctx, a.query(setup), setup.Environ)
	if err == nil {
		return program, nil
	}
	failure := &runtimes.Error{Code: runtimes.CodeProcessError, Message: err.Error() + ".", Fix: a.Install}
	if errors.Is(err, locate.ErrBadOverride) {
		failure.Fix = correctOverride
	}
	return locate.Program{}, failure
}

// Peek is Locate for a caller that must be quick. See [locate.Peek].
func (a Agent) Peek(setup runtimes.Setup) (_ locate.Install, found bool) {
	return locate.Peek(a.query(setup), setup.Environ)
}

// InPackage reports whether a program is a file of an npm package.
func InPackage(program locate.Program, name string) bool {
	return name != "" && strings.Contains(filepath.ToSlash(program.Target()), "/node_modules/"+name+"/")
}
