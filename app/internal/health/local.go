package health

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// A LocalServer runs models on this machine, with no account and no key.
type LocalServer struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Address string   `json:"address"`
	Models  []string `json:"models"`

	template saved.Definition
}

// localServers go by the names of their templates. A variable moves one to another port.
var localServers = []struct{ template, name, variable string }{
	{"ollama", "Ollama", "OLLAMA_HOST"},
	{"lm-studio", "LM Studio", "LMSTUDIO_HOST"},
}

const localTimeout = 3 * time.Second

// LocalServers returns those that answer on loopback and have a model. With PADDOCK_OFFLINE,
// only one that a variable names is asked.
func (d Doctor) LocalServers(ctx context.Context) []LocalServer {
	found := []LocalServer{}
	for _, known := range localServers {
		template, err := saved.NewCatalog(d.registry).Template(known.template)
		chosen := os.Getenv(known.variable)
		if err != nil || chosen == "" && offline() {
			continue
		}
		runtime, _ := d.registry.Lookup(template.RuntimeID)
		key := configinfo.KeysOf(runtime).Address
		usual, _ := template.RuntimeConfig[key].(string)
		server := LocalServer{ID: known.template, Name: known.name, Address: loopbackAddress(chosen, usual)}
		if server.Address == "" {
			continue
		}
		template.RuntimeConfig = configinfo.Merge(template.RuntimeConfig, runtimes.Config{key: server.Address + "/v1"})
		server.template = template
		if server.Models = d.listModels(ctx, template); len(server.Models) > 0 {
			found = append(found, server)
		}
	}
	return found
}

// loopbackAddress reads HOST, HOST:PORT or a URL, and returns "" for another machine.
func loopbackAddress(chosen, usual string) string {
	fallback, _ := url.Parse(usual)
	if chosen != "" && !strings.Contains(chosen, "://") {
		chosen = "http://" + chosen
	}
	address, err := url.Parse(cmp.Or(chosen, usual))
	if err != nil {
		return ""
	}
	host := address.Hostname()
	switch ip := net.ParseIP(host); {
	case host == "" || ip.IsUnspecified():
		host = "localhost"
	case host != "localhost" && !ip.IsLoopback():
		return ""
	}
	return address.Scheme + "://" + net.JoinHostPort(host, cmp.Or(address.Port(), fallback.Port()))
}

func (d Doctor) listModels(ctx context.Context, template saved.Definition) (ids []string) {
	ctx, cancel := context.WithTimeout(ctx, localTimeout)
	defer cancel()
	opts := doctor.Options{Run: runtimes.Options{Config: template.RuntimeConfig}, Fresh: true}
	report, err := doctor.Examine(ctx, d.registry, template.RuntimeID, opts)
	if err != nil || report.Inspection == nil {
		return nil
	}
	for _, model := range report.Inspection.Models.Items {
		if !strings.Contains(model.ID, "embed") { // Those can't chat.
			ids = append(ids, model.ID)
		}
	}
	return ids
}

// A LocalChoice is a local model, and the agent that is to use it. With no runtime, Paddock
// calls the model itself.
type LocalChoice struct {
	Server  string `json:"server"`
	Model   string `json:"model"`
	Runtime string `json:"runtime"`
}

// UseLocal saves an agent for a local model, unless there is one just like it.
func (d Doctor) UseLocal(ctx context.Context, choice LocalChoice) (saved.Definition, error) {
	servers := d.LocalServers(ctx)
	i := slices.IndexFunc(servers, func(server LocalServer) bool { return server.ID == choice.Server })
	if i < 0 || !slices.Contains(servers[i].Models, choice.Model) {
		return saved.Definition{}, problem.Invalidf("no local server offers %q now", choice.Model)
	}
	agent := servers[i].template
	agent.RuntimeConfig[configinfo.ModelKey] = choice.Model
	if choice.Runtime != "" {
		runtime, err := d.registry.Lookup(choice.Runtime)
		if err != nil {
			return saved.Definition{}, err
		}
		localEnv := guideOf(runtime).LocalEnv
		if localEnv == nil {
			return saved.Definition{}, problem.Invalidf("Paddock can't give %s a local model", runtime.Describe().Name)
		}
		agent.RuntimeID = runtime.Describe().ID
		agent.RuntimeConfig = runtimes.Config{configinfo.EnvKey: localEnv(servers[i].Address, choice.Model)}
		agent.Name = agent.RuntimeID + "-" + agent.Name
	}
	return d.saveUnderFreeName(ctx, agent)
}

func (d Doctor) saveUnderFreeName(ctx context.Context, agent saved.Definition) (saved.Definition, error) {
	base := agent.Name
	for n := 2; ; n++ {
		other, err := d.agents.Get(ctx, agent.Name)
		if err != nil {
			return agent, d.agents.Save(ctx, agent, saved.SaveOptions{})
		}
		if other.RuntimeID == agent.RuntimeID && reflect.DeepEqual(other.RuntimeConfig, agent.RuntimeConfig) {
			return other, nil
		}
		agent.Name = fmt.Sprintf("%s-%d", base, n)
	}
}
