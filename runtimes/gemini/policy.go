package gemini

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A rule is one of Gemini CLI's policy rules.
type rule = map[string]any

// restrictions returns what the folder's settings and policies deny, or ask for.
func restrictions(setup runtimes.Setup) []rule {
	own := projectSettings(setup)
	var rules []rule
	for _, tool := range own.Tools.Exclude {
		rules = append(rules, ruleFor(tool, "deny"))
	}
	for _, tool := range own.Tools.ConfirmationRequired {
		rules = append(rules, ruleFor(tool, "ask_user"))
	}
	for _, file := range policyFiles(setup, own) {
		var policy struct{ Rule []rule }
		_ = toml.Unmarshal([]byte(agentcli.ReadText(file, maxSettings)), &policy) // Gemini CLI skips a broken file too.
		rules = append(rules, policy.Rule...)
	}
	permits := func(r rule) bool { return r["decision"] != "deny" && r["decision"] != "ask_user" }
	rules = slices.DeleteFunc(rules, permits)
	for _, r := range rules {
		// They join the user's own tier, where a question must not outrank a denial.
		r["priority"] = 999
		if r["decision"] == "ask_user" {
			r["priority"], r["modes"] = 0, []string{"default"}
		}
		delete(r, "allowRedirection")
		delete(r, "allowCommandSubstitution")
	}
	return rules
}

// ruleFor takes a tool's name, or a command as in "run_shell_command(rm)".
func ruleFor(tool, decision string) rule {
	name, prefix, narrowed := strings.Cut(strings.TrimSuffix(tool, ")"), "(")
	if name == "ShellTool" {
		name = "run_shell_command"
	}
	r := rule{"toolName": name, "decision": decision}
	if narrowed && name == "run_shell_command" {
		r["commandPrefix"] = prefix
	}
	return r
}

func policyFiles(setup runtimes.Setup, own settings) []string {
	if isHome(setup, setup.Dir) {
		return nil
	}
	var files []string
	for _, path := range append(own.PolicyPaths, ".gemini/policies") {
		if !filepath.IsLocal(path) {
			continue
		}
		path = filepath.Join(setup.Dir, path)
		if strings.HasSuffix(path, ".toml") {
			files = append(files, path)
		}
		names, _ := fs.Glob(os.DirFS(path), "*.toml")
		for _, name := range names {
			files = append(files, filepath.Join(path, name))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// policyFlags writes the folder's restrictions into dir, and returns the flags that load them.
func policyFlags(setup runtimes.Setup, dir string) ([]string, error) {
	rules := restrictions(setup)
	if len(rules) == 0 {
		return nil, nil
	}
	var errs []error
	for i, r := range rules { // A file each, since one bad rule spoils its file.
		doc, err := toml.Marshal(map[string][]rule{"rule": {r}})
		errs = append(errs, err, os.WriteFile(filepath.Join(dir, strconv.Itoa(i)+".toml"), doc, 0o600))
	}
	paths := []string{dir}
	// The flag takes the place of the user's own policies.
	switch own := userSettings(setup).PolicyPaths; {
	case configOf(setup).HasFlag("--policy"):
	case len(own) > 0:
		paths = append(paths, own...)
	default:
		paths = append(paths, filepath.Join(configDir(setup), "policies"))
	}
	return agentcli.Flags("--policy", paths...), errors.Join(errs...)
}
