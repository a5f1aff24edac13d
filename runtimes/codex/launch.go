package codex

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// A policy is Codex's form of a permission mode. It asks for what its sandbox
// does not allow.
type policy struct{ approval, sandbox string }

var policies = map[runtimes.PermissionMode]policy{
	runtimes.ModeAsk:         {"on-request", "read-only"},
	runtimes.ModeAcceptEdits: {"on-request", "workspace-write"},
	runtimes.ModePlan:        {"never", "read-only"},
	runtimes.ModeBypass:      {"never", "danger-full-access"},
}

// override returns the flag that sets one key for this process alone.
func override(key string, value any) []string {
	var line bytes.Buffer
	_ = toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{"v": value})
	return []string{"-c", key + "=" + strings.TrimSpace(strings.TrimPrefix(line.String(), "v = "))}
}

func apiKey(setup runtimes.Setup) string { return proc.Getenv(setup.Environ, "CODEX_API_KEY") }

func serverLaunch(request runtimes.Request, rulesDir string) agentcli.Launch {
	args := append([]string{"app-server"}, trustFlags(request, rulesDir)...)
	if apiKey(request.Setup) != "" {
		// greet signs in, and this keeps the key off the disk.
		args = append(args, override("cli_auth_credentials_store", "ephemeral")...)
	}
	return agentcli.Launch{Args: args}
}

var versionNumber = lazyregexp.New(`\d+\.\d+\.\d+`)

// greet opens the protocol, and signs in with the key that only "exec" would read.
func greet(rpc *agentcli.RPC, setup runtimes.Setup) error {
	var greeting struct{ UserAgent string }
	err := rpc.Call("initialize", agentcli.Object{
		"clientInfo":   agentcli.Object{"name": "paddock", "title": "Paddock", "version": "1"},
		"capabilities": agentcli.Object{"experimentalApi": true},
	}, &greeting)
	if err != nil {
		return err
	}
	if failure := agent.Outdated(versionNumber().FindString(greeting.UserAgent)); failure != nil {
		return failure
	}
	rpc.Notify("initialized", agentcli.Object{})
	if key := apiKey(setup); key != "" {
		return rpc.Call("account/login/start", agentcli.Object{"type": "apiKey", "apiKey": key}, nil)
	}
	return nil
}

// threadParams starts or resumes a thread, given the settings that are in force. It
// adds the run's profile to those.
func threadParams(request runtimes.Request, inForce *settings, rulesDir string) (agentcli.Object, error) {
	config, err := readProfile(request) // app-server has no --profile.
	if err != nil {
		return nil, err
	}
	profile, _ := json.Marshal(config)
	agentcli.Decode(profile, inForce)

	for name, server := range request.MCPServers {
		entry := agentcli.Object{
			"command": server.Command, "args": server.Args, "env": server.Env,
			"url": server.URL, "http_headers": server.Headers,
		}
		table(config, "mcp_servers")[name] = withoutEmpty(entry)
	}
	if len(request.ExtraDirs) > 0 {
		roots := slices.Concat(inForce.Workspace.WritableRoots, request.ExtraDirs)
		table(config, "sandbox_workspace_write")["writable_roots"] = roots
	}

	// Both are always given: a resumed thread would keep those of its last run,
	// and in a trusted folder Codex's own default is to edit without asking.
	params := agentcli.Object{"config": config, "model": agentcli.Model(request), "threadId": request.NativeID}
	chosen, explicit := policies[request.PermissionMode]
	if !explicit {
		chosen = policies[runtimes.ModeAsk]
	}
	params["approvalPolicy"], params["sandbox"] = chosen.approval, chosen.sandbox
	if !explicit && inForce.ApprovalPolicy != nil {
		params["approvalPolicy"] = inForce.ApprovalPolicy
	}
	params["approvalsReviewer"] = "user" // For some accounts, the default is a model.
	if !explicit && inForce.Reviewer != "" {
		params["approvalsReviewer"] = inForce.Reviewer
	}
	if !explicit && (inForce.SandboxMode != "" || inForce.DefaultPermissions != "") {
		params["sandbox"] = inForce.SandboxMode
	}
	if request.NativeID != "" {
		params["excludeTurns"] = true
		params["cwd"] = cmp.Or(rulesDir, request.Dir) // Else it loads the settings of its last folder.
		return withoutEmpty(params), nil
	}
	// A new thread gets no "cwd": Codex would write trust in it into the user's config.toml.
	params["developerInstructions"] = request.SystemPrompt
	if rulesDir != "" {
		params["environments"] = []agentcli.Object{{"environmentId": "local", "cwd": request.Dir}}
	}
	return withoutEmpty(params), nil
}

func turnParams(request runtimes.Request, thread threadInfo) agentcli.Object {
	params := agentcli.Object{"threadId": thread.Thread.ID, "effort": request.Effort, "summary": "auto"}
	if len(request.Schema) > 0 {
		params["outputSchema"] = lowerSchema(request).JSON
	}
	if !agentcli.SamePath(thread.Dir, request.Dir) {
		params["cwd"] = request.Dir
	}
	if request.NativeID != "" && request.SystemPrompt != "" {
		// A resumed thread ignores new developerInstructions.
		instructions := agentcli.Object{"kind": "application", "value": request.SystemPrompt}
		params["additionalContext"] = agentcli.Object{"instructions": instructions}
	}
	if request.PermissionMode == runtimes.ModePlan {
		params["collaborationMode"] = collaborationMode("plan", request, thread)
	} else if thread.Collaboration.Mode == "plan" {
		params["collaborationMode"] = collaborationMode("default", request, thread)
	}
	return withoutEmpty(params)
}

func inputItems(inputs ...runtimes.Input) []agentcli.Object {
	items := []agentcli.Object{}
	for _, input := range inputs {
		for _, image := range input.Images {
			url := "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
			items = append(items, agentcli.Object{"type": "image", "url": url})
		}
		if input.Text != "" {
			items = append(items, agentcli.Object{"type": "text", "text": input.Text})
		}
	}
	return items
}

func table(config agentcli.Object, key string) agentcli.Object {
	if _, ok := config[key].(agentcli.Object); !ok {
		config[key] = agentcli.Object{}
	}
	return config[key].(agentcli.Object)
}

// withoutEmpty drops the values that stand for "not given".
func withoutEmpty(object agentcli.Object) agentcli.Object {
	for key, value := range object {
		if doc, _ := json.Marshal(value); string(doc) == `""` || string(doc) == "null" {
			delete(object, key)
		}
	}
	return object
}
