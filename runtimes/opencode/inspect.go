package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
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
		layers := readSettings(setup, true, f.Read)
		findAdditions(f, setup, layers)
		findModels(ctx, f, setup, layers)
		findLogins(f, setup, layers)
		f.History = agentcli.Transcripts(dataDir(setup), "opencode*.db", 0, "")
		if f.History.Status == doctor.OK {
			f.History.Detail = "In a database in " + dataDir(setup)
		}
	})
}

// findAdditions reads MCP servers, plugins and skills from files, since opencode
// would start the first two to list them.
func findAdditions(f *agentcli.Findings, setup runtimes.Setup, layers []settings) {
	f.MCP = doctor.Known[doctor.Server]()
	f.Plugins = doctor.Known[doctor.Plugin]()
	for _, layer := range layers {
		f.AddServers(layer.scope, layer.MCP)
		for _, entry := range layer.Plugin {
			f.Plugins.Items = append(f.Plugins.Items, pluginOf(entry, layer.scope))
		}
	}
	addDir := func(scope doctor.Scope, dir string) {
		f.AddSkills(scope, filepath.Join(dir, "skills"), filepath.Join(dir, "skill"))
		names := slices.Concat(f.List(filepath.Join(dir, "plugins")), f.List(filepath.Join(dir, "plugin")))
		for _, name := range names {
			if ext := filepath.Ext(name); ext == ".js" || ext == ".ts" {
				f.Plugins.Items = append(f.Plugins.Items, doctor.Plugin{ID: name, Enabled: true, Scope: scope})
			}
		}
	}
	addShared := func(scope doctor.Scope, dir string) {
		f.AddSkills(scope, filepath.Join(dir, ".claude", "skills"), filepath.Join(dir, ".agents", "skills"))
	}
	for _, dir := range projectDirs(setup) {
		if !isHome(setup, dir) {
			addDir(doctor.Project, filepath.Join(dir, ".opencode"))
			addShared(doctor.Project, dir)
		}
	}
	for _, dir := range globalDirs(setup) {
		addDir(doctor.Global, dir)
	}
	addShared(doctor.Global, proc.Home(setup.Environ))
}

func pluginOf(entry json.RawMessage, scope doctor.Scope) doctor.Plugin {
	spec := jsonc.As[string](string(entry))
	if pair := jsonc.As[[]string](string(entry)); len(pair) > 0 {
		spec = pair[0]
	}
	plugin := doctor.Plugin{ID: spec, Marketplace: "npm", Enabled: true, Scope: scope}
	if strings.Contains(spec, ":") || strings.IndexAny(spec, "./~") == 0 {
		spec, _, _ = strings.Cut(spec, "?") // An address may hold a token.
		plugin.ID, plugin.Marketplace = path.Base(filepath.ToSlash(spec)), ""
	} else if at := strings.LastIndex(spec, "@"); at > 0 {
		plugin.ID, plugin.Version = spec[:at], spec[at+1:]
	}
	return plugin
}

// listedModel is a model's id on a line, and then its indented JSON.
var listedModel = lazyregexp.New(`(?ms)^(\S+/[^\n]+?)\r?\n(\{.*?^\})`)

func findModels(ctx context.Context, f *agentcli.Findings, setup runtimes.Setup, layers []settings) {
	scratch, err := os.MkdirTemp("", "paddock-opencode-")
	if err != nil {
		f.ModelsFailed = "The models could not be listed: " + err.Error()
		return
	}
	defer os.RemoveAll(scratch)
	setup.Environ = proc.Layer(setup.Environ, withoutInstall(scratch), runtimes.Env{
		"PWD": nil, "OPENCODE_DISABLE_PROJECT_CONFIG": new("1"), "OPENCODE_PURE": new("1"),
		"OPENCODE_CONFIG_CONTENT": inlineSettings(setup),
	})
	defer preserve(layers)()
	out, err := agent.Probe(ctx, setup, "models", "--verbose")
	if err != nil || !out.Exit.Success() {
		f.ModelsFailed = "`opencode models` failed; run it to see why."
		return
	}
	chosen := ""
	for _, layer := range layers {
		chosen = cmp.Or(layer.Model, chosen)
	}
	var models []doctor.Model
	for _, found := range listedModel().FindAllStringSubmatch(out.Stdout, -1) {
		about := jsonc.As[struct {
			Name     string
			Variants jsonc.Object
		}](found[2])
		model := doctor.Model{ID: found[1], Name: cmp.Or(about.Name, found[1]), Efforts: []string{}}
		for _, variant := range about.Variants {
			model.Efforts = append(model.Efforts, variant.Key)
		}
		model.Default = model.ID == chosen
		if len(model.Efforts) > 0 { // Over ACP it takes the first.
			model.DefaultEffort = model.Efforts[0]
		}
		models = append(models, model)
	}
	if len(models) > 0 {
		f.Models = doctor.Known(models...)
	}

	// The probe sees neither the providers of the project nor those of plugins.
	var unseen []string
	for _, layer := range layers {
		for name := range layer.Provider {
			if layer.scope == doctor.Project {
				unseen = append(unseen, "^"+regexp.QuoteMeta(name)+"/")
			}
		}
	}
	slices.Sort(unseen)
	if len(f.Plugins.Items) > 0 {
		unseen = []string{"/"}
	}
	f.OtherModels = strings.Join(unseen, "|")
}
