package gemini

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

// Only a settings file can hold a thinking budget or a limit of turns. So a run with one
// gets a home of its own, with a copy of the user's settings and links to everything else.

const (
	budgetSetting   = "modelConfigs.customOverrides[].modelConfig.generateContentConfig.thinkingConfig.thinkingBudget"
	maxTurnsSetting = "model.maxSessionTurns"
)

func needsOwnHome(request runtimes.Request) bool {
	return configOf(request.Setup).ThinkingBudget != nil || request.MaxTurns > 0
}

func validateMaxTurns(request runtimes.Request) error {
	if request.MaxTurns > 0 && !restricted(request) && projectSettings(request.Setup).Model.MaxSessionTurns != nil {
		return errors.New("this folder's " + maxTurnsSetting + " would override the limit of turns: leave one out")
	}
	return nil
}

// fillHome sets up the empty folder home.
func fillHome(request runtimes.Request, home string) error {
	err := linkHome(request.Setup, home)
	if err == nil {
		err = os.WriteFile(filepath.Join(home, ".gemini", "settings.json"), []byte(runSettings(request)), 0o600)
	}
	if err == nil {
		return nil
	}
	option, setting := "thinking_budget", budgetSetting
	if request.MaxTurns > 0 {
		option, setting = "A limit of turns", maxTurnsSetting
	}
	return &runtimes.Error{
		Code:    runtimes.CodeProcessError,
		Message: fmt.Sprintf("%s can't be set for one run here: %v.", option, err),
		Fix:     "Leave it out, and set " + setting + " in " + settingsFile(request.Setup) + ".",
	}
}

func linkHome(setup runtimes.Setup, home string) error {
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
	return err
}

// runSettings returns the user's settings with the run's added.
func runSettings(request runtimes.Request) string {
	text := agentcli.ReadText(settingsFile(request.Setup), maxSettings)
	all := jsonc.As[jsonc.Object](text)
	own := jsonc.As[struct{ Model, ModelConfigs jsonc.Object }](text)
	if request.MaxTurns > 0 {
		own.Model.Set("maxSessionTurns", request.MaxTurns)
		all.Set("model", own.Model)
	}
	if budget := configOf(request.Setup).ThinkingBudget; budget != nil {
		thinking := agentcli.Object{"thinkingBudget": *budget, "thinkingLevel": nil} // The API takes one or the other.
		overrides := jsonc.As[struct{ CustomOverrides []any }](own.ModelConfigs.String()).CustomOverrides
		own.ModelConfigs.Set("customOverrides", append(overrides, agentcli.Object{
			"match":       agentcli.Object{"isChatModel": true},
			"modelConfig": agentcli.Object{"generateContentConfig": agentcli.Object{"thinkingConfig": thinking}},
		}))
		all.Set("modelConfigs", own.ModelConfigs)
	}
	return all.String()
}
