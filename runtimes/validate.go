package runtimes

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/suggest"
)

// need is a piece of input, and whether the runtime can honour it.
type need struct {
	what            string
	given, honoured bool
}

func checkNeeds(runtime string, needs ...need) error {
	for _, n := range needs {
		if n.given && !n.honoured {
			return fmt.Errorf("%s does not take %s", runtime, n.what)
		}
	}
	return nil
}

func (o *Options) validate(runtime string, can Capabilities) error {
	return errors.Join(
		checkNeeds(runtime,
			need{"a session to resume", o.NativeID != "", can.SessionResume},
			need{"a fork of a session", o.Fork, can.SessionFork},
			need{"a fork without a session to copy", o.Fork && o.NativeID == "", false},
			need{"a fork from an earlier message", !o.ForkBefore.IsZero(), can.ForkBefore},
			need{"a message to fork from without a fork", !o.ForkBefore.IsZero() && !o.Fork, false},
			need{"a limit of turns", o.MaxTurns != 0, can.MaxTurns},
			need{"earlier messages", len(o.History) > 0, can.HistorySeed},
			need{"extra folders", len(o.ExtraDirs) > 0, can.Workspace},
			need{"a model", o.Model != "", can.ModelSelection},
			need{"an effort", o.Effort != "", can.Reasoning},
			need{"an agent", o.Agent != "", can.AgentSelection},
			need{"a profile", o.Profile != "", can.ProfileSelection},
			need{"a system prompt", o.SystemPrompt != "", can.SystemPrompt},
			need{"a schema for the answer", len(o.Schema) > 0, can.StructuredOutput},
			need{"MCP servers", len(o.MCPServers) > 0, can.MCPServers},
			need{"tools", o.Tools != nil, can.CallsTools || can.MCPServers},
			need{"a permission mode", o.PermissionMode != "", len(can.PermissionModes) > 0},
			need{"tools to pre-approve with this config, since it never asks", len(o.AllowedTools) > 0, can.Permissions},
			need{"a restricted list of tools", len(o.OnlyTools) > 0, can.ToolAllowlist},
			need{"a budget, since it reports no cost", o.BudgetUSD != 0, can.CostBudget},
		),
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

var serverName = regexp.MustCompile(`^[\w-]+$`)

func (s MCPServer) validate(name string) error {
	switch {
	case !serverName.MatchString(name):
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
	if err := checkNeeds(runtime,
		need{"images", len(in.Images) > 0, can.Images},
		need{"a model", in.Model != "", can.ModelSelection},
	); err != nil {
		return in, err
	}
	if len(in.Text) > MaxPromptBytes {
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
