package opencode

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

func launchOf(request runtimes.Request, inForce []settings, side *server) agentcli.Launch {
	// opencode calls its own port, and would send the password through a proxy.
	direct := cmp.Or(proc.Getenv(request.Environ, "no_proxy"), proc.Getenv(request.Environ, "NO_PROXY"))
	if direct != "*" {
		direct = strings.TrimPrefix(direct+","+loopback, ",")
	}
	env := runtimes.Env{
		"PWD":      &request.Dir, // It prefers this to its real folder.
		"NO_PROXY": &direct, "no_proxy": &direct,
		"OPENCODE_SERVER_USERNAME": new(serverUser), "OPENCODE_SERVER_PASSWORD": &side.password,
		"OPENCODE_PERMISSION":     new(permissions(request, inForce).String()),
		"OPENCODE_CONFIG_CONTENT": inlineSettings(request.Setup),
	}
	// The switch also drops AGENTS.md, so it is set only where there is more to drop.
	if !request.Trusted && len(adapter{}.Project(request.Setup).Files) > 0 {
		env["OPENCODE_DISABLE_PROJECT_CONFIG"] = new("1")
	}
	args := []string{"acp", "--hostname", loopback, "--port", side.port}
	return agentcli.Launch{Args: slices.Concat(args, agentcli.ConfigOf(request.Setup).ExtraArgs), Env: env}
}

func agentOf(request runtimes.Request, inForce []settings) string {
	if request.PermissionMode == runtimes.ModePlan {
		return planAgent
	}
	name := "build"
	for _, layer := range inForce {
		name = cmp.Or(layer.DefaultAgent, name)
	}
	return cmp.Or(request.Agent, name)
}

// permissions makes opencode ask before the shell and edits. Its last matching
// rule wins, and a key that the user's settings also have would be merged in
// their place. So each key ends in a wildcard, which makes it new and last.
func permissions(request runtimes.Request, inForce []settings) jsonc.Object {
	all := jsonc.As[jsonc.Object](proc.Getenv(request.Environ, "OPENCODE_PERMISSION"))
	add := func(name string, rules any) { all.Set(name[:len(name)-1]+"?", rules) }
	if request.PermissionMode != runtimes.ModeBypass {
		add("bash", askFirst("bash", request.PermissionMode, inForce))
		add("edit", askFirst("edit", request.PermissionMode, inForce))
	}
	if agentOf(request, inForce) == planAgent {
		add("edit", "deny")
	}
	if len(request.ExtraDirs) > 0 {
		var rules jsonc.Object
		for _, dir := range request.ExtraDirs {
			rules.Set(filepath.Join(dir, "*"), "allow")
		}
		add("external_directory", rules)
	}
	add("question", "deny") // ACP can't carry one, so it would wait for ever.
	return all
}

// askFirst returns "ask", and after it the user's own rules for the tool. A mode
// that the run gives takes the place of the user's blanket "allow".
func askFirst(tool string, mode runtimes.PermissionMode, inForce []settings) jsonc.Object {
	var rules jsonc.Object
	rules.Set("*", "ask")
	for _, layer := range inForce {
		for _, entry := range rulesOf(layer.Permission) {
			if applies, _ := path.Match(entry.Key, tool); !applies {
				continue
			}
			for _, rule := range rulesOf(entry.Value) {
				if mode == "" || rule.Key != "*" || string(rule.Value) != `"allow"` {
					rules.Set(rule.Key, rule.Value)
				} else {
					rules.Set("*", "ask")
				}
			}
		}
		if on, set := layer.Tools[tool]; set && !on {
			rules.Set("*", "deny")
		}
	}
	return rules
}

// rulesOf reads an object of rules, or an action that stands for all.
func rulesOf(doc json.RawMessage) (rules jsonc.Object) {
	if action := jsonc.As[string](string(doc)); action != "" {
		rules.Set("*", action)
		return rules
	}
	return jsonc.As[jsonc.Object](string(doc))
}

// addInstructions passes the system prompt as a file, which the caller removes.
func addInstructions(request runtimes.Request, env runtimes.Env) (string, error) {
	file, err := os.CreateTemp("", "paddock-instructions-*.md")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(request.SystemPrompt)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	given := proc.Getenv(request.Environ, "OPENCODE_CONFIG_CONTENT")
	content := jsonc.As[jsonc.Object](given)
	content.Set("instructions", append(jsonc.As[settings](given).Instructions, file.Name()))
	env["OPENCODE_CONFIG_CONTENT"] = new(content.String())
	return file.Name(), nil
}
