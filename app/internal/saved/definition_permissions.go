package saved

import (
	"context"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
)

// modesThatAllow says what each mode lets an agent do without asking.
var modesThatAllow = map[runtimes.PermissionMode]string{
	runtimes.ModeAcceptEdits: "edits in its folder (accept-edits)",
	runtimes.ModeBypass:      "everything (bypass)",
}

// Permissions lists what the definition lets an agent do without asking.
func (d Definition) Permissions() []string {
	permissions := []string{}
	if allowed, ok := modesThatAllow[d.PermissionMode]; ok {
		permissions = append(permissions, allowed)
	}
	return append(permissions, d.AllowedTools...)
}

// WithoutPermissions returns the definition with no rules, and no mode that allows anything.
func (d Definition) WithoutPermissions() Definition {
	if _, allows := modesThatAllow[d.PermissionMode]; allows {
		d.PermissionMode = ""
	}
	d.AllowedTools = nil
	return d
}

// A PermissionsError refuses to save permissions that the user has not agreed to.
type PermissionsError struct{ Permissions []string }

func (e *PermissionsError) Error() string {
	return "the agent would be allowed this without asking: " + strings.Join(e.Permissions, ", ")
}

// checkAgreed passes the permissions that were agreed to now, or when the agent was saved before.
func (a Agents) checkAgreed(ctx context.Context, d Definition, agreed []string) error {
	before, err := a.Get(ctx, d.Name)
	if err != nil && !problem.IsInvalid(err) {
		return err
	}
	agreed = slices.Concat(agreed, before.Permissions())
	added := slices.DeleteFunc(d.Permissions(), func(permission string) bool {
		return slices.Contains(agreed, permission)
	})
	if len(added) > 0 {
		return problem.Invalid(&PermissionsError{Permissions: added})
	}
	return nil
}

// checkOptions refuses what a run would, and names the field.
func (d Definition) checkOptions(can runtimes.Capabilities) error {
	if len(d.APIs) > 0 {
		can = can.WithTools()
	}
	switch {
	case d.SystemPrompt != "" && !can.SystemPrompt:
		return problem.Invalidf("system_prompt: %s does not take one", d.RuntimeID)
	case len(d.SystemPrompt) > runtimes.MaxPromptBytes:
		return problem.Invalidf("system_prompt: it is larger than the limit of %d MiB", runtimes.MaxPromptBytes>>20)
	case d.Effort != "" && !can.Reasoning:
		return problem.Invalidf("effort: %s does not take one", d.RuntimeID)
	case d.PermissionMode != "" && len(can.PermissionModes) == 0:
		return problem.Invalidf("permission_mode: %s does not take one", d.RuntimeID)
	case len(d.AllowedTools) > 0 && !can.Permissions:
		return problem.Invalidf("allowed_tools: %s never asks, so it takes no rules", d.RuntimeID)
	}
	if err := checkChoice("effort", d.Effort, can.Efforts); err != nil {
		return problem.Invalidf("effort: %w", err)
	}
	if err := checkChoice("mode", d.PermissionMode, can.PermissionModes); err != nil {
		return problem.Invalidf("permission_mode: %w", err)
	}
	for _, rule := range d.AllowedTools {
		if _, err := rules.Parse(rule); err != nil {
			return problem.Invalidf("allowed_tools: %w", err)
		}
	}
	return nil
}

// checkChoice passes any value where none is known.
func checkChoice[S ~string](what string, value S, known []S) error {
	if value == "" || len(known) == 0 {
		return nil
	}
	return suggest.Check(what, value, known)
}
