package saved

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/tools/mcp"
	"github.com/paddock-app/paddock/sandbox"
)

// What a definition names, and can't run without.

// checkNeeds refuses a definition that names an API, a transform or a config key that is not there.
func (a Agents) checkNeeds(ctx context.Context, d Definition) error {
	for _, use := range a.transformsOf(d) {
		if err := a.checkTransform(ctx, use.name); err != nil {
			return problem.Invalidf("%s: %w", use.place, err)
		}
	}
	for _, name := range d.APIs {
		api, err := a.apis.Get(ctx, name)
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
	runtime, _ := a.registry.Lookup(d.RuntimeID)
	if previewer, ok := runtime.(configinfo.Previewer); ok {
		return problem.Invalid(previewer.CheckTemplate(d.RuntimeConfig))
	}
	return nil
}

// checkTransform passes a relative path, which each run looks for in its own folder.
func (a Agents) checkTransform(ctx context.Context, name string) (err error) {
	switch {
	case !userfile.IsCode(name):
		_, err = a.transforms.collection().get(ctx, name)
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
	toolset, err := a.apis.Toolset(ctx, names, ToolOptions{})
	if err != nil {
		return err
	}
	_, err = mcp.Toolbox(toolset.ForModels, "").Secrets(ctx)
	return problem.Invalid(err)
}
