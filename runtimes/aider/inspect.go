package aider

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"go.yaml.in/yaml/v3"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// Check leaves the models unknown: aider passes any name on to its provider.
func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	return agent.Examine(ctx, setup, func(f *agentcli.Findings) {
		f.MCP = doctor.Known[doctor.Server]()
		f.Skills = doctor.Known[doctor.Skill]()
		f.Plugins = doctor.Known[doctor.Plugin]()
		findLogins(f, setup)
		f.History = agentcli.Transcripts(chatDir(setup), "*.md", 0, "")
	})
}

// providers is in the order in which aider picks a default model.
var providers = []string{"OPENROUTER", "ANTHROPIC", "DEEPSEEK", "OPENAI", "GEMINI"}

func findLogins(f *agentcli.Findings, setup runtimes.Setup) {
	values, sources := variables(f, setup)
	model := strings.ToLower(values["AIDER_MODEL"])
	if configured := agentcli.ConfigOf(setup).ModelID; configured != "" {
		model = strings.ToLower(configured)
	}
	var logins []doctor.Login
	add := func(name string, payer doctor.Payer, source string) {
		logins = append(logins, doctor.Login{Method: strings.ToLower(name), Payer: payer, Source: source})
	}
	names := providers
	if name := providerOf(model); name != "" {
		names = []string{name}
	}
	for _, name := range names {
		switch key := sources[name+"_API_KEY"]; {
		case name == "BEDROCK" && (sources["AWS_PROFILE"] != "" || sources["AWS_ACCESS_KEY_ID"] != ""):
			add(name, doctor.Bedrock, "AWS credentials")
		case name == "VERTEX_AI" && sources["VERTEXAI_PROJECT"] != "":
			add(name, doctor.Vertex, sources["VERTEXAI_PROJECT"])
		case key == "":
		case values[name+"_API_BASE"] != "" || values[name+"_BASE_URL"] != "":
			add(name, doctor.Gateway, key)
		default:
			add(name, doctor.APIKey, key)
		}
	}
	// A model of another provider may be local, and need no key.
	needsKey := model == "" && sources["VERTEXAI_PROJECT"] == "" || slices.Contains(providers, providerOf(model))
	if len(logins) > 0 || needsKey {
		f.Auth = doctor.Known(logins...)
	}
}

func providerOf(model string) string {
	if prefix, _, found := strings.Cut(model, "/"); found {
		return strings.ToUpper(prefix)
	}
	switch family, _, _ := strings.Cut(model, "-"); family {
	case "claude", "sonnet", "opus", "haiku":
		return "ANTHROPIC"
	case "gpt", "4o", "o1", "o3", "o4":
		return "OPENAI"
	default:
		return ""
	}
}

// variables returns what aider would have in its environment, and where each is from.
func variables(f *agentcli.Findings, setup runtimes.Setup) (values, sources map[string]string) {
	values, sources = map[string]string{}, map[string]string{}
	set := func(name, value, source string) {
		if value != "" {
			values[name], sources[name] = value, source
		}
	}
	for _, entry := range setup.Environ {
		name, value, _ := strings.Cut(entry, "=")
		set(name, value, name)
	}
	readEnv := func(file string) {
		read, _ := godotenv.Unmarshal(f.Read(file))
		for name, value := range read {
			set(name, value, file)
		}
	}
	home := proc.Home(setup.Environ)
	readEnv(filepath.Join(home, ".aider", "oauth-keys.env"))
	for _, dir := range []string{home, rootOf(setup.Dir), setup.Dir} {
		readEnv(filepath.Join(dir, ".env"))
		file := filepath.Join(dir, ".aider.conf.yml")
		var conf map[string]any
		_ = yaml.Unmarshal([]byte(f.Read(file)), &conf) // aider reports a broken file itself.
		for _, key := range []string{"openai-api-key", "anthropic-api-key", "openai-api-base"} {
			value, _ := conf[key].(string)
			set(strings.ToUpper(strings.ReplaceAll(key, "-", "_")), value, file)
		}
		model, _ := conf["model"].(string)
		set("AIDER_MODEL", model, file)
		keys, _ := conf["api-key"].([]any)
		for _, entry := range append(keys, conf["api-key"]) {
			pair, _ := entry.(string)
			name, value, _ := strings.Cut(pair, "=")
			set(strings.ToUpper(name)+"_API_KEY", value, file)
		}
	}
	return values, sources
}
