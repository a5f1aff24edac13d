package copilot

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return agent.Examine(ctx, setup, func(f *agentcli.Findings) {
		dir := configDir(setup)
		user := readSettings(setup, f.Read)
		findLogin(f, setup, user)
		chosen := cmp.Or(proc.Getenv(setup.Environ, "COPILOT_MODEL"), user.Model)
		f.AddModels(chosen, listModels(ctx, setup)...)
		f.OtherModels = "." // Which it takes depends on the account.
		f.AddServerFile(doctor.Global, dir, "mcp-config.json")
		f.AddServerFile(doctor.Project, setup.Dir, ".mcp.json")
		f.AddSkills(doctor.Project, filepath.Join(setup.Dir, ".github", "skills"))
		f.AddSkills(doctor.Global, filepath.Join(dir, "skills"))
		f.History = agentcli.Transcripts(filepath.Join(dir, "session-state"), "*/events.jsonl", 0, "")
	})
}

// listModels reads the values that its help gives for the setting "model".
func listModels(ctx context.Context, setup runtimes.Setup) (ids []string) {
	if proc.Getenv(setup.Environ, providerVariable) != "" {
		return nil
	}
	out, _ := agent.Probe(ctx, setup, "help", "config") // Without it, the list has only the user's choice.
	_, section, _ := strings.Cut(out.Stdout, "`model`:")
	for _, line := range strings.Split(section, "\n")[1:] {
		quoted, ok := strings.CutPrefix(strings.TrimSpace(line), `- "`)
		if !ok {
			break
		}
		id, _, _ := strings.Cut(quoted, `"`)
		ids = append(ids, id)
	}
	return ids
}
