package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

var sandboxFlags = []string{
	"-s", "--sandbox", "--full-auto", "--approve-for-me", "--yolo", "--dangerously-bypass-approvals-and-sandbox",
}

// execLaunch writes what "exec" takes only as a file into scratch.
func execLaunch(request runtimes.Request, lastModel, scratch string) (agentcli.Launch, error) {
	config := agentcli.ConfigOf(request.Setup)
	args := append([]string{"exec"}, trustFlags(request, "")...)
	hasProfile := request.Profile != "" || config.HasFlag("-p", "--profile")
	readOnly := configuredMode(request.Setup, request.Trusted) == ""
	if readOnly && !hasProfile && userSettings(request.Setup).DefaultPermissions == "" {
		// Trust alone is no permission to edit.
		args = append(args, override("sandbox_mode", policies[runtimes.ModeAsk].sandbox)...)
	}
	args = append(args, config.ExtraArgs...)
	for _, flag := range []string{"--json", "--skip-git-repo-check"} {
		if !config.HasFlag(flag) {
			args = append(args, flag)
		}
	}
	flag := func(name string, values ...string) { args = append(args, agentcli.Flags(name, values...)...) }
	if config.HasFlag("-m", "--model") {
		lastModel = ""
	}
	flag("--model", cmp.Or(agentcli.Model(request), lastModel)) // Else a resume changes the model.
	flag("--sandbox", policies[request.PermissionMode].sandbox)
	flag("--profile", request.Profile)
	flag("--add-dir", request.ExtraDirs...)
	if request.Effort != "" {
		args = append(args, override("model_reasoning_effort", request.Effort)...)
	}
	env := runtimes.Env{}
	for _, name := range slices.Sorted(maps.Keys(request.MCPServers)) {
		args = append(args, override("mcp_servers."+name, serverByReference(request.MCPServers[name], env))...)
	}

	// The flags above must come before "resume", and those below after it.
	if request.NativeID != "" {
		if !config.HasFlag("-C", "--cd") {
			flag("--cd", request.Dir) // Else it returns to the thread's first folder.
		}
		subcommand := "resume"
		if request.Fork {
			subcommand = "fork"
		}
		args = append(args, subcommand, request.NativeID)
	}
	var errs []error
	file := func(name string, data []byte) string {
		path := filepath.Join(scratch, name)
		errs = append(errs, os.WriteFile(path, data, 0o600))
		return path
	}
	for i, image := range request.Input.Images {
		flag("--image", file(fmt.Sprintf("%d.%s", i, strings.TrimPrefix(image.MediaType, "image/")), image.Data))
	}
	if len(request.Schema) > 0 {
		flag("--output-schema", file("schema.json", lowerSchema(request).JSON))
	}
	return agentcli.Launch{Args: append(args, "-"), Env: env}, errors.Join(errs...)
}

// execPrompt puts the system prompt in front, since the only other way to "exec"
// is its command line, which other users can read.
func execPrompt(ctx context.Context, request runtimes.Request) (string, error) {
	skills := sync.OnceValues(func() ([]skill, error) { return probeSkills(ctx, request) })
	typed := ""
	if request.Input.Expand {
		typed = strings.TrimSuffix(request.Input.Text, request.Mentioned)
	}
	before := strings.TrimSuffix(request.Prompt(), typed+request.Mentioned)
	if request.SystemPrompt != "" {
		before = "<instructions>\n" + request.SystemPrompt + "\n</instructions>\n\n" + before
	}
	before, beforeErr := withoutMentions(before, skills)
	after, afterErr := withoutMentions(request.Mentioned, skills)
	return before + typed + after, cmp.Or(beforeErr, afterErr)
}

// serverByReference moves a server's variables and headers, which may be secret,
// into env, and names them in the entry that goes on the command line.
func serverByReference(server runtimes.MCPServer, env runtimes.Env) agentcli.Object {
	if server.URL == "" {
		for name, value := range server.Env {
			env[name] = &value
		}
		variables := slices.Sorted(maps.Keys(server.Env))
		return withoutEmpty(agentcli.Object{"command": server.Command, "args": server.Args, "env_vars": variables})
	}
	headers := map[string]string{}
	for header, value := range server.Headers {
		headers[header] = fmt.Sprintf("PADDOCK_MCP_%d_SECRET", len(env))
		env[headers[header]] = &value
	}
	return agentcli.Object{"url": server.URL, "env_http_headers": headers}
}

// validateServerEnv refuses a server whose variables would change another's, or Codex's own,
// since "exec" takes them all from one environment.
func validateServerEnv(request runtimes.Request) error {
	if !wantsExec(request.Setup) {
		return nil
	}
	const advice = "which Codex can't keep apart with extra_args: leave those out, " +
		"or add a server to Codex's own settings"
	servers := request.MCPServers
	owners := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		for variable, value := range servers[name].Env {
			if other, taken := owners[variable]; taken && servers[other].Env[variable] != value {
				return fmt.Errorf("the MCP servers %q and %q give %s different values, %s",
					other, name, variable, advice)
			}
			own := proc.Getenv(request.Environ, variable)
			if own != value && (own != "" || steersCodex(request.Setup, variable)) {
				return fmt.Errorf("the MCP server %q and Codex itself have different values of %s, %s",
					name, variable, advice)
			}
			owners[variable] = name
		}
	}
	return nil
}

var steeringVariable = lazyregexp.New(`(?i)^(CODEX_\w+|OPENAI_(BASE_URL|ORGANIZATION|PROJECT)|` +
	`(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR))$`)

// steersCodex reports whether a variable says who pays for Codex's requests, or where they go.
func steersCodex(setup runtimes.Setup, variable string) bool {
	for _, provider := range userSettings(setup).Providers {
		if provider.EnvKey == variable {
			return true
		}
	}
	return steeringVariable().MatchString(variable)
}
