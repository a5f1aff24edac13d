package gemini

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return agent.Examine(ctx, setup, func(f *agentcli.Findings) {
		user := jsonc.As[settings](f.Read(settingsFile(setup)))
		add := func(scope doctor.Scope, dir string) {
			f.AddServers(scope, jsonc.As[settings](f.Read(dir, ".gemini", "settings.json")).MCPServers)
			f.AddSkills(scope, filepath.Join(dir, ".agents", "skills"), filepath.Join(dir, ".gemini", "skills"))
		}
		if !isHome(setup, setup.Dir) {
			add(doctor.Project, setup.Dir)
		}
		add(doctor.Global, homeDir(setup))
		findExtensions(f, setup)
		findLogin(f, setup)
		findModels(ctx, f, setup)
		fix := `Set "general": {"sessionRetention": {"enabled": false}} in ` + settingsFile(setup) + "."
		chats := filepath.Join(configDir(setup), "tmp")
		f.History = agentcli.Transcripts(chats, "*/chats/session-*.json*", keptDays(user), fix)
	})
}

func findExtensions(f *agentcli.Findings, setup runtimes.Setup) {
	f.Plugins = doctor.Known[doctor.Plugin]()
	root := filepath.Join(configDir(setup), "extensions")
	switches := jsonc.As[map[string]struct{ Overrides []string }](f.Read(root, "extension-enablement.json"))
	for _, name := range f.List(root) {
		dir := filepath.Join(root, name)
		install := jsonc.As[struct{ Type, Source string }](f.Read(dir, ".gemini-extension-install.json"))
		if install.Type == "link" {
			dir = install.Source
		}
		manifest := jsonc.As[struct {
			Name, Version string
			MCPServers    map[string]agentcli.ServerEntry
		}](f.Read(dir, "gemini-extension.json"))
		if manifest.Name == "" {
			continue
		}
		on := enabledIn(setup.Dir, switches[manifest.Name].Overrides)
		plugin := doctor.Plugin{ID: manifest.Name, Version: manifest.Version, Enabled: on, Scope: doctor.Global}
		f.Plugins.Items = append(f.Plugins.Items, plugin)
		if on {
			f.AddServers(doctor.Global, manifest.MCPServers)
			f.AddSkills(doctor.Global, filepath.Join(dir, "skills"))
		}
	}
}

// enabledIn applies rules such as "!/home/me/*", of which the last match wins.
func enabledIn(dir string, rules []string) bool {
	enabled, path := true, "/"+strings.Trim(filepath.ToSlash(dir), "/")+"/"
	for _, rule := range rules {
		rule, off := strings.CutPrefix(rule, "!")
		if base, below := strings.CutSuffix(rule, "*"); path == base || below && strings.HasPrefix(path, base) {
			enabled = !off
		}
	}
	return enabled
}

func findModels(ctx context.Context, f *agentcli.Findings, setup runtimes.Setup) {
	if f.Auth.Status == doctor.OK && len(f.Auth.Items) == 0 {
		return
	}
	setup.Environ = proc.Layer(setup.Environ, loginEnv(setup),
		runtimes.Env{trustVariable: new("false"), "GEMINI_CLI_NO_RELAUNCH": new("true"), "NO_BROWSER": new("true")})
	out, err := agent.Probe(ctx, setup, "--list-models", "--output-format", "json")
	var models []doctor.Model
	chosen := cmp.Or(proc.Getenv(setup.Environ, "GEMINI_MODEL"), userSettings(setup).Model.Name, "auto")
	for _, listed := range jsonc.As[[]struct{ ID, Name string }](out.Stdout) {
		models = append(models, doctor.Model{
			ID: listed.ID, Name: cmp.Or(listed.Name, listed.ID), Efforts: []string{}, Default: listed.ID == chosen,
		})
	}
	if err != nil || len(models) == 0 {
		f.ModelsFailed = "`gemini --list-models` failed; run it to see why."
		return
	}
	// It lists a selection, and takes the API's other models and its own aliases too.
	f.Models = doctor.Known(models...)
	f.OtherModels = `^(gemini|gemma)-(\d|.*-latest$)|^(auto(-.+)?|pro|flash(-lite)?)$`
}

var age = lazyregexp.New(`^(\d+)([hdwm])$`)

// keptDays returns for how long transcripts are kept, or 0 for ever.
func keptDays(user settings) int {
	retention := user.General.SessionRetention
	found := age().FindStringSubmatch(cmp.Or(retention.MaxAge, "30d"))
	if found == nil || retention.Enabled != nil && !*retention.Enabled {
		return 0
	}
	count, _ := strconv.Atoi(found[1])
	return max(1, count*map[string]int{"h": 1, "d": 24, "w": 7 * 24, "m": 30 * 24}[found[2]]/24)
}
