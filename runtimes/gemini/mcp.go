package gemini

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/acpclient"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

const debugLogVariable = "GEMINI_DEBUG_LOG_FILE"

// reportFailedServers has a process's first run warn of the MCP servers that did not start. Gemini
// CLI 0.72 names them only in its debug log, and holds its stderr back until it exits.
func reportFailedServers(setup runtimes.Setup, dialect *acpclient.Dialect, scratch string) error {
	if proc.Getenv(setup.Environ, debugLogVariable) != "" {
		return nil // The user wants the log.
	}
	path := filepath.Join(scratch, "debug.log")
	log, err := os.Create(path)
	if err != nil {
		return err
	}
	dialect.Cleanups = append(dialect.Cleanups, func() { _ = log.Close() })
	dialect.Launch.Env[debugLogVariable] = &path
	dialect.Watch = func(_ context.Context, session acpclient.Session) (func(error) error, error) {
		_ = os.Remove(path) // Both sides have it open by now, and a crash must not leave the run's commands in it.
		return func(failure error) error {
			const start = 1 << 20 // The servers start before the first request to the model.
			text, _ := io.ReadAll(io.LimitReader(log, start))
			_ = log.Close()
			for _, warning := range failedServers(string(text)) {
				session.Turn.Emit(warning)
			}
			return failure
		}, nil
	}
	return nil
}

// failedServer leaves out the error's stack, which follows the reason on its line.
var failedServer = lazyregexp.New(
	`(?m)^\[\S+\] \[LOG\] \[MCP error\] Error during discovery for MCP server '(.+?)': (.*?)(?: \w*Error: .*)?$`)

func failedServers(log string) (warnings []runtimes.Notice) {
	for _, found := range failedServer().FindAllStringSubmatch(log, -1) {
		warnings = append(warnings, agentcli.ServerFailed(found[1], found[2]))
	}
	return warnings
}
