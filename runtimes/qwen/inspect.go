package qwen

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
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

// findLogin also returns the model that the login's variables name.
func findLogin(f *agentcli.Findings, setup runtimes.Setup, user settings) (model string) {
	getenv := func(name string) string { return proc.Getenv(setup.Environ, name) }
	selected := user.Security.Auth.SelectedType
	for _, prefix := range []string{"OPENAI", "GEMINI", "ANTHROPIC"} {
		login := doctor.Login{Method: strings.ToLower(prefix), Payer: doctor.APIKey, Source: prefix + "_API_KEY"}
		model = getenv(prefix + "_MODEL")
		if prefix == "OPENAI" {
			model = cmp.Or(model, getenv("QWEN_MODEL"))
		}
		// Unless the settings choose the method, it needs all of its variables.
		isWhole := model != "" && (prefix == "GEMINI" || getenv(prefix+"_BASE_URL") != "")
		if getenv(login.Source) != "" && (selected == login.Method || selected == "" && isWhole) {
			f.Auth = doctor.Known(login)
			return model
		}
	}
	switch {
	case selected != "":
		f.Auth = doctor.Known(doctor.Login{Method: selected, Payer: doctor.UnknownPayer, Source: userFile(setup)})
	case f.Exists(configDir(setup), ".env"), f.Exists(proc.Home(setup.Environ), ".env"), getenv("GOOGLE_MODEL") != "":
		// The login may be in there.
	default:
		f.Auth = doctor.Known[doctor.Login]()
	}
	return ""
}
