package qwen

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

type settings struct {
	Model    struct{ Name string }
	Security struct{ Auth struct{ SelectedType string } }
	// ModelProviders has the models of each way to sign in.
	ModelProviders map[string][]struct{ ID string }
}

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return agent.Examine(ctx, setup, func(f *agentcli.Findings) {
		user := jsonc.As[settings](f.Read(userFile(setup)))
		var ids []string
		for _, method := range slices.Sorted(maps.Keys(user.ModelProviders)) {
			for _, model := range user.ModelProviders[method] {
				ids = append(ids, model.ID)
			}
		}
		loginsModel := findLogin(f, setup, user)
		f.AddModels(cmp.Or(user.Model.Name, loginsModel), ids...)
		f.OtherModels = "." // It passes any name on to the provider.
		f.AddServerFile(doctor.Global, userFile(setup))
		f.AddServerFile(doctor.Project, projectFile(setup))
		f.AddSkills(doctor.Project, filepath.Join(setup.Dir, ".qwen", "skills"))
		f.AddSkills(doctor.Global, filepath.Join(configDir(setup), "skills"))
		f.History = agentcli.Transcripts(projectsDir(setup), "*/chats/*.jsonl", 0, "")
	})
}
