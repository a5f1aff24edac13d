package saved

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/tools/mcp"
	"github.com/paddock-app/paddock/sandbox"
)

// What a definition names, and can't run without.

// checkNeeds refuses a definition that names an API, a transform or a config key that is not there.
func (a Agents) checkNeeds(ctx context.Context, d Definition) error {
	for _, use := range d.transforms() {
		if err := a.checkTransform(ctx, use.name); err != nil {
			return problem.Invalidf("%s: %w", use.place, err)
		}
	}
	for _, name := range d.APIs {
		api, err := a.savedAPIs().Get(ctx, name)
		if err != nil {
			return fmt.Errorf("apis: %w", err)
		}
		if api.ResponseTransform == "" {
			continue
		}
		if err := a.checkTransform(ctx, api.ResponseTransform); err != nil {
			return problem.Invalidf("apis: %s needs a transform: %w", api.Name, err)
		}
	}
	return checkTemplateKeys(d.RuntimeConfig)
}

// savedAPIs can read APIs, but has no sandbox in which to trim their responses.
func (a Agents) savedAPIs() APIs {
	return APIs{store: a.store, registry: a.registry, keys: a.keys, read: new(sync.Map)}
}

// checkTransform passes a relative path, which each run looks for in its own folder.
func (a Agents) checkTransform(ctx context.Context, name string) (err error) {
	switch {
	case !userfile.IsCode(name):
		_, err = Transforms{store: a.store}.collection().get(ctx, name)
	case filepath.IsAbs(name):
		_, err = sandbox.ReadCode(name)
	}
	return userfile.Plain(err)
}

// checkAPIKeys fails as a run would, if one of the APIs lacks a key or the consent to send it.
func (a Agents) checkAPIKeys(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	toolset, err := a.savedAPIs().Toolset(ctx, names, ToolOptions{})
	if err != nil {
		return err
	}
	_, err = mcp.Toolbox(toolset.ForModels, "").Secrets(ctx)
	return problem.Invalid(err)
}

var (
	printedKey        = regexp.MustCompile(`\{\{-?\s*runtime_config\.(\w+)\s*-?\}\}`)
	templateStatement = regexp.MustCompile(`\{%.*?%\}`)
)

// checkTemplateKeys finds a key that the request's template prints, with no default
// and no condition on it, and that the config lacks.
func checkTemplateKeys(config runtimes.Config) error {
	template, _ := json.Marshal(config["request_template"]) // The config has passed its schema.
	statements := strings.Join(templateStatement.FindAllString(string(template), -1), "")
	for _, found := range printedKey.FindAllStringSubmatch(string(template), -1) {
		key := found[1]
		value, given := config[key]
		missing := !given || key == "model_id" && (value == nil || value == "")
		if missing && !strings.Contains(statements, key) {
			return problem.Invalidf("runtime_config.%s is required, since the template uses it", key)
		}
	}
	return nil
}
