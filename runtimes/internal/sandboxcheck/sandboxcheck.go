// Package sandboxcheck is the doctor's check for runtimes that need the sandbox.
package sandboxcheck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/sandbox"
)

// oneAtATime lets checks that are made side by side share a worker and its compiling.
var oneAtATime sync.Mutex

// Report makes a real call.
func Report(ctx context.Context, setup runtimes.Setup) doctor.Report {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	code := sandbox.Code{Name: "check", Source: []byte("function run(state, config) { return state * config }")}
	result, err := setup.Sandbox.Transform(ctx, code, []byte("6"), []byte("7"), sandbox.Limits{})
	if err == nil && string(result.Value) != "42" {
		err = fmt.Errorf("it gave the wrong answer, %s", result.Value)
	}
	if err == nil {
		self, _ := os.Executable()
		check := doctor.Check{Name: "Sandbox", Status: doctor.OK, Detail: "A call ran in WebAssembly"}
		return doctor.Report{Sources: []string{self}, Checks: []doctor.Check{check}}
	}
	check := doctor.Check{
		Name: "Sandbox", Status: doctor.Fail, Reason: doctor.SandboxFailed,
		Detail: "A call failed: " + err.Error() + ".",
		Fix:    "Install Paddock again. If a security product is running, let it start `paddock sandbox-worker`.",
	}
	if errors.Is(err, sandbox.ErrNoWorker) {
		check.Reason, check.Detail = doctor.NotOnPath, "This build has no guests, and no other paddock has them."
		check.Fix = "Install a package, or run `make install` in a checkout."
	}
	return doctor.Report{Checks: []doctor.Check{check}}
}
