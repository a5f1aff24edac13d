package gemini

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

// restricted reports whether Gemini CLI must be told that the folder is untrusted.
// That also turns off the user's own servers and hooks, so it is kept for folders
// that have something to run, or that the user has marked so.
func restricted(request runtimes.Request) bool {
	if request.Trusted {
		return false
	}
	trusted, decided := trustOf(request.Setup)
	return decided && !trusted || len(projectFiles(request.Setup)) > 0
}

func launchOf(request runtimes.Request) agentcli.Launch {
	args, env := []string{"--acp"}, loginEnv(request.Setup)
	if model := agentcli.Model(request); model != "" {
		args = append(args, "--model="+model)
	}
	switch request.PermissionMode {
	case "":
	case runtimes.ModePlan:
		args = append(args, "--approval-mode=plan")
	default:
		args = append(args, "--approval-mode=default") // The client answers as the mode says.
	}
	for _, dir := range request.ExtraDirs {
		args = append(args, "--include-directories="+dir)
	}
	return agentcli.Launch{Args: slices.Concat(args, configOf(request.Setup).ExtraArgs), Env: env}
}

// applyTrust tells Gemini CLI whether the folder is trusted, with files in scratch.
func applyTrust(request runtimes.Request, launch *agentcli.Launch, scratch string) error {
	if restricted(request) {
		launch.Env[trustVariable] = new("false")
		flags, err := policyFlags(request.Setup, scratch)
		launch.Args = append(launch.Args, flags...)
		return err
	}
	// The variable would make each Gemini CLI that a command starts trust any folder at all.
	rules := map[string]string{}
	maps.Copy(rules, trustRules(request.Setup))
	maps.DeleteFunc(rules, func(rule, _ string) bool { return agentcli.SamePath(rule, request.Dir) })
	rules[request.Dir] = "TRUST_FOLDER"
	doc, _ := json.Marshal(rules)
	file := filepath.Join(scratch, "trustedFolders.json")
	launch.Env[trustFileVariable] = &file
	if proc.Getenv(request.Environ, trustVariable) == "false" {
		launch.Env[trustVariable] = nil
	}
	return os.WriteFile(file, doc, 0o600)
}

// loginEnv makes a login that is only in variables work, also for a resume.
func loginEnv(setup runtimes.Setup) runtimes.Env {
	env := runtimes.Env{}
	method := authMethod(setup, func(name string) bool { return proc.Getenv(setup.Environ, name) != "" })
	if userSettings(setup).Security.Auth.SelectedType == "" {
		env["GEMINI_CLI_AUTH_OVERRIDE"] = &method
	}
	key := proc.Getenv(setup.Environ, "GOOGLE_API_KEY")
	if key != "" && method != vertexLogin && proc.Getenv(setup.Environ, "GEMINI_API_KEY") == "" {
		env["GEMINI_API_KEY"] = &key
	}
	return env
}

const budgetSetting = "modelConfigs.customOverrides[].modelConfig.generateContentConfig.thinkingConfig.thinkingBudget"

// homeWithBudget makes a home for one run, which the caller removes. Only a
// settings file can hold a budget, so this home has a copy of the user's with the
// budget added, and links to everything else.
func homeWithBudget(setup runtimes.Setup, budget int) (home string, err error) {
	if home, err = os.MkdirTemp("", "paddock-gemini-"); err == nil {
		err = mirror(setup, home, budget)
	}
	if err != nil {
		return home, &runtimes.Error{
			Code:    runtimes.CodeProcessError,
			Message: "thinking_budget can't be set for one run here: " + err.Error() + ".",
			Fix:     "Leave it out, and set " + budgetSetting + " in " + settingsFile(setup) + ".",
		}
	}
	return home, nil
}

func mirror(setup runtimes.Setup, home string, budget int) error {
	own := configDir(setup)
	mirrored := filepath.Join(home, ".gemini")
	// Transcripts go to tmp, and must outlast the run.
	if err := errors.Join(os.MkdirAll(filepath.Join(own, "tmp"), 0o700), os.Mkdir(mirrored, 0o700)); err != nil {
		return err
	}
	entries, err := os.ReadDir(own)
	for _, entry := range entries {
		if err == nil && entry.Name() != "settings.json" {
			err = os.Symlink(filepath.Join(own, entry.Name()), filepath.Join(mirrored, entry.Name()))
		}
	}
	for _, name := range agentcli.Existing(homeDir(setup), homeDir(setup), ".agents", ".env") {
		err = errors.Join(err, os.Symlink(filepath.Join(homeDir(setup), name), filepath.Join(home, name)))
	}
	if err != nil {
		return err
	}

	text := agentcli.ReadText(settingsFile(setup), maxSettings)
	all := jsonc.As[jsonc.Object](text)
	models := jsonc.As[struct{ ModelConfigs jsonc.Object }](text).ModelConfigs
	thinking := agentcli.Object{"thinkingBudget": budget, "thinkingLevel": nil} // The API takes one or the other.
	overrides := jsonc.As[struct{ CustomOverrides []any }](models.String()).CustomOverrides
	models.Set("customOverrides", append(overrides, agentcli.Object{
		"match":       agentcli.Object{"isChatModel": true},
		"modelConfig": agentcli.Object{"generateContentConfig": agentcli.Object{"thinkingConfig": thinking}},
	}))
	all.Set("modelConfigs", models)
	return os.WriteFile(filepath.Join(mirrored, "settings.json"), []byte(all.String()), 0o600)
}
