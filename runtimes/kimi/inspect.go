package kimi

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

type settings struct {
	DefaultModel string `toml:"default_model"`
	Hooks        []struct{}
	Models       map[string]struct{ Provider string }
	Providers    map[string]struct {
		APIKey string `toml:"api_key"`
		OAuth  *struct{}
	}
}

func readSettings(setup runtimes.Setup, read func(path ...string) string) (s settings) {
	_ = toml.Unmarshal([]byte(read(homeDir(setup), "config.toml")), &s) // Kimi Code reports a broken file itself.
	return s
}

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return agent.Examine(ctx, setup, func(f *agentcli.Findings) {
		home := homeDir(setup)
		user := readSettings(setup, f.Read)
		named := proc.Getenv(setup.Environ, modelVariable)
		f.AddModels(cmp.Or(named, user.DefaultModel), slices.Sorted(maps.Keys(user.Models))...)
		if named != "" {
			f.OtherModels = "."
		}
		findLogin(f, setup, user)
		f.AddServerFile(doctor.Global, home, "mcp.json")
		f.AddServerFile(doctor.Project, setup.Dir, ".kimi-code", "mcp.json")
		f.AddSkills(doctor.Project, filepath.Join(setup.Dir, ".kimi-code", "skills"))
		f.AddSkills(doctor.Global, filepath.Join(home, "skills"))
		f.History = agentcli.Transcripts(sessionsDir(setup), "*/*/state.json", 0, "")
	})
}
