package proc

import (
	"context"
	"time"

	"github.com/shirou/gopsutil/v3/process"
)

// Stats is what one process uses. It has no command line, which may hold secrets.
type Stats struct {
	PID         int     `json:"pid"`
	Name        string  `json:"name"`
	CPUPercent  float64 `json:"cpuPercent"` // Of one core.
	MemoryBytes uint64  `json:"memoryBytes"`
}

// Measure watches the members of the trees for a moment and returns their use.
func Measure(ctx context.Context, trees []Tree) map[Tree][]Stats {
	members := map[Tree][]*process.Process{}
	for _, tree := range trees {
		for _, pid := range tree.PIDs() {
			p := &process.Process{Pid: int32(pid)} //nolint:gosec // Pids fit.
			_, _ = p.PercentWithContext(ctx, 0)    // Starts the measurement.
			members[tree] = append(members[tree], p)
		}
	}
	if len(members) > 0 {
		time.Sleep(200 * time.Millisecond)
	}
	stats := map[Tree][]Stats{}
	for tree, processes := range members {
		for _, p := range processes {
			name, _ := p.NameWithContext(ctx)
			cpu, _ := p.PercentWithContext(ctx, 0)
			if memory, err := p.MemoryInfoWithContext(ctx); err == nil {
				use := Stats{PID: int(p.Pid), Name: name, CPUPercent: cpu, MemoryBytes: memory.RSS}
				stats[tree] = append(stats[tree], use)
			}
		}
	}
	return stats
}
