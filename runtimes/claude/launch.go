package claude

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

var permissionModes = map[runtimes.PermissionMode]string{
	runtimes.ModeAsk:         "default",
	runtimes.ModeAcceptEdits: "acceptEdits",
	runtimes.ModePlan:        "plan",
	runtimes.ModeBypass:      "bypassPermissions",
}

// launch puts the run's own flags after the user's extra_args, so that they win.
func launch(request runtimes.Request, from start) agentcli.Launch {
	config := agentcli.ConfigOf(request.Setup)
	extra := config.ExtraArgs
	if request.PermissionMode != "" { // This flag would win wherever it stands.
		extra = slices.DeleteFunc(extra, func(arg string) bool { return arg == "--dangerously-skip-permissions" })
	}
	args := slices.Concat([]string{"--thinking-display=summarized"}, extra, []string{
		"--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json",
		"--include-partial-messages", "--include-hook-events", "--permission-prompt-tool=stdio",
	})
	flag := func(name string, values ...string) { args = append(args, agentcli.Flags(name, values...)...) }
	// The mode is always named, so that the one in force is the one that Project reports.
	configured := configuredMode(request.Setup, request.Trusted)
	flag("--permission-mode", cmp.Or(permissionModes[request.PermissionMode], configured, "default"))
	flag("--resume", from.session)
	flag("--resume-session-at", from.lastLine)
	if request.Fork && from.session != "" {
		args = append(args, "--fork-session")
	}
	flag("--model", agentcli.Model(request))
	flag("--effort", request.Effort)
	flag("--agent", request.Agent)
	flag("--add-dir", request.ExtraDirs...)
	flag("--tools", strings.Join(request.OnlyTools, ","))
	if len(request.OnlyTools) > 0 && !slices.ContainsFunc(request.OnlyTools, isMCPTool) {
		flag("--disallowed-tools", "mcp__*") // --tools covers the built-in ones only.
	}
	if request.BudgetUSD > 0 {
		flag("--max-budget-usd", strconv.FormatFloat(request.BudgetUSD, 'f', -1, 64))
	}
	if request.MaxTurns > 0 {
		flag("--max-turns", strconv.Itoa(request.MaxTurns))
	}
	if !request.Trusted {
		// This also leaves .mcp.json off. --strict-mcp-config would drop the user's own servers too.
		flag("--setting-sources", "user")
	}
	return agentcli.Launch{Args: args, Env: runtimes.Env{
		"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS": new("1"),
		"CLAUDE_CODE_FORWARD_SUBAGENT_TEXT":     new("1"),
		"CLAUDECODE":                            nil, // Else it takes itself for a nested session.
	}}
}

func isMCPTool(name string) bool { return strings.HasPrefix(name, "mcp__") }

// handshake returns the control requests that come before the prompt. They carry
// what is too long or too private for a command line.
func handshake(request runtimes.Request) []agentcli.Object {
	var steps []agentcli.Object
	if request.SystemPrompt != "" || len(request.Schema) > 0 || request.Agent != "" {
		initialize := agentcli.Object{"subtype": "initialize"}
		if request.SystemPrompt != "" {
			initialize["appendSystemPrompt"] = request.SystemPrompt
			// A resumed session would otherwise keep the prompt that it began with.
			initialize["systemPromptSnapshot"] = request.NativeID == ""
		}
		if len(request.Schema) > 0 {
			initialize["jsonSchema"] = answerSchema(request.Schema).JSON
		}
		steps = append(steps, initialize)
	}
	if settings := runSettings(request); len(settings) > 0 {
		steps = append(steps, agentcli.Object{"subtype": "apply_flag_settings", "settings": settings})
	}
	if len(request.MCPServers) > 0 {
		servers := maps.Clone(request.MCPServers)
		for name, server := range servers {
			if server.URL != "" {
				server.Type = cmp.Or(server.Type, "http")
			}
			server.Type = cmp.Or(server.Type, "stdio")
			servers[name] = server
		}
		steps = append(steps, agentcli.Object{"subtype": "mcp_set_servers", "servers": servers})
	}
	return steps
}

// runSettings returns the settings that hold for this run alone.
func runSettings(request runtimes.Request) agentcli.Object {
	settings := agentcli.Object{}
	if !request.Trusted {
		if rules := restrictions(request.Setup); rules != nil {
			settings["permissions"] = rules
		}
	}
	if request.PermissionMode == runtimes.ModePlan {
		settings["useAutoModeDuringPlan"] = false // Else a model decides what may run, and not the user.
	}
	return settings
}

// userMessage puts earlier messages in a block of their own. Claude Code looks for a
// command and for mentions only in the last one.
func userMessage(earlier string, input runtimes.Input) (id string, message agentcli.Object) {
	var content []agentcli.Object
	if earlier != "" {
		content = append(content, agentcli.Object{"type": "text", "text": earlier})
	}
	for _, image := range input.Images {
		source := agentcli.Object{"type": "base64", "media_type": image.MediaType, "data": image.Data}
		content = append(content, agentcli.Object{"type": "image", "source": source})
	}
	if input.Text != "" {
		content = append(content, agentcli.Object{"type": "text", "text": input.Text})
	}
	id = uuid.NewString()
	return id, agentcli.Object{
		"type": "user", "uuid": id, "message": agentcli.Object{"role": "user", "content": content},
		"client_composed": !input.Expand || input.Text == "", // Else a command runs, and @path is read unasked.
	}
}
