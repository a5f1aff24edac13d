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

func (a adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return a.examine(ctx, setup, listModels)
}

// A modelLister asks the program for its models, and reports whether it answered.
type modelLister func(context.Context, agentcli.Agent, runtimes.Setup) (_ []doctor.Model, ok bool)

func (a adapter) examine(ctx context.Context, setup runtimes.Setup, list modelLister) doctor.Report {
	b := a.brand
	return b.Agent.Examine(ctx, setup, func(f *agentcli.Findings) {
		layers := b.readSettings(setup, true, f.Read)
		b.findAdditions(f, setup, layers)
		b.findModels(ctx, f, setup, layers, list)
		b.findLogins(f, setup, layers)
		f.History = agentcli.Transcripts(b.dataDir(setup), b.Agent.Command+"*.db", 0, "")
		if f.History.Status == doctor.OK {
			f.History.Detail = "In a database in " + b.dataDir(setup)
		}
	})
}

// findAdditions reads MCP servers, plugins and skills from files, since opencode
// would start the first two to list them.
func (b Brand) findAdditions(f *agentcli.Findings, setup runtimes.Setup, layers []settings) {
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
			for _, folder := range b.foldersIn(dir) {
				addDir(doctor.Project, folder)
			}
			addShared(doctor.Project, dir)
		}
	}
	for _, dir := range b.globalDirs(setup) {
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

func listModels(ctx context.Context, agent agentcli.Agent, setup runtimes.Setup) (models []doctor.Model, ok bool) {
	out, err := agent.Probe(ctx, setup, "models", "--verbose")
	for _, found := range listedModel().FindAllStringSubmatch(out.Stdout, -1) {
		about := jsonc.As[struct {
			Name     string
			Variants jsonc.Object
		}](found[2])
		model := doctor.Model{ID: found[1], Name: cmp.Or(about.Name, found[1]), Efforts: []string{}}
		for _, variant := range about.Variants {
			model.Efforts = append(model.Efforts, variant.Key)
		}
		if len(model.Efforts) > 0 { // Over ACP it takes the first.
			model.DefaultEffort = model.Efforts[0]
		}
		models = append(models, model)
	}
	return models, err == nil && out.Exit.Success()
}

// listSecondModels has a server of its own, or opencode 2 would leave one in the background.
func listSecondModels(ctx context.Context, agent agentcli.Agent, setup runtimes.Setup) (models []doctor.Model, _ bool) {
	out, err := agent.Probe(ctx, setup, "models", "--standalone")
	for line := range strings.Lines(out.Stdout) {
		if id := strings.TrimSpace(line); strings.Contains(id, "/") {
			models = append(models, doctor.Model{ID: id, Name: id, Efforts: []string{}})
		}
	}
	return models, err == nil && out.Exit.Success()
}

func (b Brand) findModels(
	ctx context.Context, f *agentcli.Findings, setup runtimes.Setup, layers []settings, list modelLister,
) {
	scratch, err := os.MkdirTemp("", "paddock-opencode-")
	if err != nil {
		f.ModelsFailed = "The models could not be listed: " + err.Error()
		return
	}
	defer os.RemoveAll(scratch)
	setup.Environ = proc.Layer(setup.Environ, withoutInstall(scratch), runtimes.Env{
		"PWD": nil, b.variable("DISABLE_PROJECT_CONFIG"): new("1"), b.variable("PURE"): new("1"),
		b.variable("CONFIG_CONTENT"): b.inlineSettings(setup),
	})
	defer b.preserve(setup, layers)()
	models, ok := list(ctx, b.Agent, setup)
	if !ok {
		f.ModelsFailed = "`" + b.Agent.Command + " models` failed; run it to see why."
		return
	}
	chosen := ""
	for _, layer := range layers {
		chosen = cmp.Or(layer.Model, chosen)
	}
	for i := range models {
		models[i].Default = models[i].ID == chosen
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
