package runtimes

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/suggest"
)

// notTaken returns the error for input that a runtime can't honour, or nil if what is "".
func notTaken(runtime, what string) error {
	if what == "" {
		return nil
	}
	return fmt.Errorf("%s does not take %s", runtime, what)
}

// unsupported names the first option that the runtime can't honour, or returns "".
func (o *Options) unsupported(can Capabilities) string {
	switch {
	case o.NativeID != "" && !can.SessionResume:
		return "a session to resume"
	case o.Fork && !can.SessionFork:
		return "a fork of a session"
	case o.Fork && o.NativeID == "":
		return "a fork without a session to copy"
	case !o.ForkBefore.IsZero() && !can.ForkBefore:
		return "a fork from an earlier message"
	case !o.ForkBefore.IsZero() && !o.Fork:
		return "a message to fork from without a fork"
	case len(o.History) > 0 && !can.HistorySeed:
		return "earlier messages"
	case len(o.ExtraDirs) > 0 && !can.Workspace:
		return "extra folders"
	case o.Model != "" && !can.ModelSelection:
		return "a model"
	case o.Effort != "" && !can.Reasoning:
		return "an effort"
	case o.Agent != "" && !can.AgentSelection:
		return "an agent"
	case o.Profile != "" && !can.ProfileSelection:
		return "a profile"
	case o.SystemPrompt != "" && !can.SystemPrompt:
		return "a system prompt"
	case len(o.Schema) > 0 && !can.StructuredOutput:
		return "a schema for the answer"
	case len(o.MCPServers) > 0 && !can.MCPServers:
		return "MCP servers"
	case o.Tools != nil && !can.CallsTools && !can.MCPServers:
		return "tools"
	case o.PermissionMode != "" && len(can.PermissionModes) == 0:
		return "a permission mode"
	case len(o.AllowedTools) > 0 && !can.Permissions:
		return "tools to pre-approve with this config, since it never asks"
	case len(o.OnlyTools) > 0 && !can.ToolAllowlist:
		return "a restricted list of tools"
	case o.BudgetUSD != 0 && !can.CostBudget:
		return "a budget, since it reports no cost"
	case o.MaxTurns != 0 && !can.MaxTurns:
		return "a limit of turns"
	default:
		return ""
	}
}

// Validate returns why [Registry.Open] would refuse the options for a runtime with that name
// and those capabilities.
func (o *Options) Validate(runtime string, can Capabilities) error {
	return errors.Join(
		notTaken(runtime, o.unsupported(can)),
		checkChoice("effort", o.Effort, can.Efforts),
		checkChoice("permission mode", o.PermissionMode, can.PermissionModes),
		checkAllowedTools(o.AllowedTools),
		o.validateValues(),
	)
}

func checkChoice[S ~string](what string, value S, known []S) error {
	if value == "" || len(known) == 0 {
		return nil
	}
	return suggest.Check(what, value, known)
}

func (o *Options) validateValues() error {
	switch {
	case o.Timeout < 0:
		return errors.New("the time-out is negative")
	case o.MaxTurns < 0:
		return errors.New("the limit of turns is negative")
	case o.BudgetUSD < 0 || math.IsNaN(o.BudgetUSD) || math.IsInf(o.BudgetUSD, 0):
		return errors.New("the budget must be a positive amount")
	case len(o.SystemPrompt) > MaxPromptBytes:
		return fmt.Errorf("the system prompt is larger than the limit of %d MiB", MaxPromptBytes>>20)
	}
	if len(o.Schema) > 0 {
		if _, err := compileSchema(o.Schema); err != nil {
			return fmt.Errorf("the schema for the answer is not valid: %w", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.MCPServers)) {
		if err := o.MCPServers[name].validate(name); err != nil {
			return fmt.Errorf("MCP server %q: %w", name, err)
		}
	}
	return nil
}

var serverName = lazyregexp.New(`^[\w-]+$`)

func (s MCPServer) validate(name string) error {
	switch {
	case !serverName().MatchString(name):
		return errors.New("its name may hold only letters, digits, - and _")
	case (s.Command == "") == (s.URL == ""):
		return errors.New("it needs either a command or a url")
	case s.Command != "":
		return checkChoice("type", s.Type, []string{"stdio"})
	default:
		return checkChoice("type", s.Type, []string{"http", "sse"})
	}
}

func (e Env) validate() error {
	for name, value := range e {
		if name == "" || strings.ContainsAny(name, "=\x00") || value != nil && strings.ContainsRune(*value, 0) {
			name, _, _ = strings.Cut(name, "=") // What follows may be a secret.
			return fmt.Errorf("the variable %q can't be put in an environment", name)
		}
	}
	return nil
}

// resolveDir returns the one true path of an existing folder, so that trust
// can't be borrowed through a link.
func resolveDir(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return "", errors.New("the current folder no longer exists")
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", fmt.Errorf("the folder %s does not exist", path)
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", path)
	}
	return resolved, nil
}

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// checked returns the input with its images' types filled in.
func (in Input) checked(runtime string, can Capabilities) (Input, error) {
	switch {
	case len(in.Images) > 0 && !can.Images:
		return in, notTaken(runtime, "images")
	case in.Model != "" && !can.ModelSelection:
		return in, notTaken(runtime, "a model")
	case len(in.Text) > MaxPromptBytes:
		return in, fmt.Errorf("the prompt is larger than the limit of %d MiB", MaxPromptBytes>>20)
	}
	in.Images = slices.Clone(in.Images)
	for i, image := range in.Images {
		if len(image.Data) > MaxImageBytes {
			return in, fmt.Errorf("image %d is larger than the limit of %d MiB", i+1, MaxImageBytes>>20)
		}
		in.Images[i].MediaType = http.DetectContentType(image.Data)
		if !slices.Contains(imageTypes, in.Images[i].MediaType) {
			return in, fmt.Errorf("image %d is not a PNG, JPEG, GIF or WebP file", i+1)
		}
	}
	return in, nil
}

// checkedMidRun is checked for input that joins a run.
func (in Input) checkedMidRun(runtime string, can Capabilities) (Input, error) {
	in, err := in.checked(runtime, can)
	switch {
	case err != nil:
		return in, err
	case !can.MidRunInput:
		return in, notTaken(runtime, "input during a run")
	case in.Model != "":
		return in, notTaken(runtime, "another model during a run")
	case strings.TrimSpace(in.Text) == "" && len(in.Images) == 0:
		return in, notTaken(runtime, "empty input")
	default:
		return in, nil
	}
}
