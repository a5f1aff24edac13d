package opencode

import (
	"context"
	"os"
	"path/filepath"

	"github.com/shirou/gopsutil/v3/process"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// opencode 1.19 installs a library in the background at each start, under a lock that
// it leaves behind if it exits first. A start with a plugin, such as the gate, then
// waits a minute for that lock to expire.

// removeDeadLocks removes the locks of this machine's processes that have ended.
func (b Brand) removeDeadLocks(ctx context.Context, setup runtimes.Setup) {
	dir := filepath.Join(agentcli.ConfigDir(setup, "XDG_STATE_HOME", ".local/state"), b.Agent.Command, "locks")
	host, _ := os.Hostname()
	locks, _ := os.ReadDir(dir)
	for _, lock := range locks {
		path := filepath.Join(dir, lock.Name())
		owner := agentcli.As[struct {
			PID      int32
			Hostname string
		}]([]byte(agentcli.ReadText(filepath.Join(path, "meta.json"), 4<<10)))
		if alive, err := process.PidExistsWithContext(ctx, owner.PID); err == nil && !alive && owner.Hostname == host {
			_ = os.RemoveAll(path) // Else the run only waits.
		}
	}
}

// withoutInstall keeps a probe, which may go on beside a run, from that lock and from npm.
func withoutInstall(scratch string) runtimes.Env {
	return runtimes.Env{"XDG_STATE_HOME": &scratch, "npm_config_cache": &scratch, "npm_config_offline": new("true")}
}
