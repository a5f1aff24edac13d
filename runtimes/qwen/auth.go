package qwen

import (
	"cmp"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

func keyInUse(setup runtimes.Setup) string {
	login, _ := loginInVariables(setup, readJSON[settings](userFile(setup)))
	return login.Source
}

// loginInVariables returns the login that the environment gives, if any, and its model.
func loginInVariables(setup runtimes.Setup, user settings) (_ doctor.Login, model string) {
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
			return login, model
		}
	}
	return doctor.Login{}, ""
}

// findLogin also returns the model that the login's variables name.
func findLogin(f *agentcli.Findings, setup runtimes.Setup, user settings) (model string) {
	login, model := loginInVariables(setup, user)
	switch selected := user.Security.Auth.SelectedType; {
	case login.Source != "":
		f.Auth = doctor.Known(login)
	case selected != "":
		f.Auth = doctor.Known(doctor.Login{Method: selected, Payer: doctor.UnknownPayer, Source: userFile(setup)})
	case f.Exists(configDir(setup), ".env"), f.Exists(proc.Home(setup.Environ), ".env"):
		// The login may be in there.
	case proc.Getenv(setup.Environ, "GOOGLE_MODEL") == "": // With that it would try Vertex AI.
		f.Auth = doctor.Known[doctor.Login]()
	}
	return model
}
