// Package doctor finds out whether runtimes can run, and says what to do where
// they can't. Its findings are data; what it can't find out is [Unknown].
package doctor

import (
	"context"
	"time"

	"github.com/paddock-app/paddock/runtimes"
)

// A Report holds the checks of one runtime.
type Report struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Agent and Account are set by a host that examined a saved agent, or a named account.
	Agent   string `json:"agent,omitempty"`
	Account string `json:"account,omitempty"`
	// Available is set if no check failed.
	Available bool      `json:"available"`
	Version   string    `json:"version"`
	CheckedAt time.Time `json:"checkedAt"`
	Checks    []Check   `json:"checks"`
	// Inspection is set for an agent.
	Inspection *Inspection `json:"inspection,omitempty"`
	// Sources lists the files and folders on which the report depends.
	Sources []string `json:"-"`
}

// A Check is one finding. A warning or a failure has a Reason and a Fix.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Reason Reason `json:"reason"`
	Fix    string `json:"fix"`
	// Action is set by a host that can make the fix itself. Target is what it acts on.
	Action Action `json:"action,omitempty"`
	Target string `json:"target,omitempty"`
}

// An Action is a fix that a host can make.
type Action string

// The actions, each with what its target is.
const (
	ActionInstall  Action = "install"
	ActionUpdate   Action = "update"
	ActionSignIn   Action = "sign-in"
	ActionPin      Action = "pin"     // An install's path.
	ActionUnset    Action = "unset"   // A setting.
	ActionSetKey   Action = "set-key" // A key's name.
	ActionUnlink   Action = "unlink"  // A key's name.
	ActionMoveKeys Action = "move-keys"
	ActionRepair   Action = "repair"
	ActionSync     Action = "sync"
	ActionRecheck  Action = "recheck"
)

// A Status is a check's verdict.
type Status string

// The statuses, from best to worst.
const (
	OK      Status = "ok"
	Info    Status = "info"
	Unknown Status = "unknown"
	Warn    Status = "warn"
	Fail    Status = "fail"
)

// A Reason is a stable code for a finding.
type Reason string

// The reasons.
const (
	NotOnPath          Reason = "not-on-path"
	ShimBroken         Reason = "shim-broken"
	OverrideInvalid    Reason = "override-invalid"
	VersionProbeFailed Reason = "version-probe-failed"
	UntestedVersion    Reason = "untested-version"
	Outdated           Reason = "outdated"
	UpdateAvailable    Reason = "update-available"
	MultipleInstalls   Reason = "multiple-installs"
	WSLOnly            Reason = "wsl-only"
	AuthMissing        Reason = "auth-missing"
	AuthUnknown        Reason = "auth-unknown"
	AuthConflict       Reason = "auth-conflict"
	AuthRejected       Reason = "auth-rejected"
	ModelListUnknown   Reason = "model-list-unknown"
	ModelProbeFailed   Reason = "model-probe-failed"
	MCPEmpty           Reason = "mcp-empty"
	MCPUnknown         Reason = "mcp-unknown"
	SkillsEmpty        Reason = "skills-empty"
	SkillsUnknown      Reason = "skills-unknown"
	PluginsEmpty       Reason = "plugins-empty"
	PluginsUnknown     Reason = "plugins-unknown"
	HistoryUnreadable  Reason = "history-unreadable"
	HistoryExpiring    Reason = "history-expiring"
	PlaintextKey       Reason = "plaintext-key"
	KeyringMissing     Reason = "keyring-missing"
	KeyringLocked      Reason = "keyring-locked"
	StoreUnusable      Reason = "store-unusable"
	NetworkFolder      Reason = "network-folder"
	SandboxFailed      Reason = "sandbox-failed"
	LowResources       Reason = "low-resources"
	TurnFailed         Reason = "turn-failed"
	ProbeSlow          Reason = "probe-slow"
	AuthRetired        Reason = "auth-retired"
	GitMissing         Reason = "git-missing"
	Unsupported        Reason = "unsupported"
)

// A Checker is a runtime that can examine itself. Check fills in the report's
// Version, Checks, Inspection and Sources. It may read the setup's folder but
// starts nothing there, calls no model, and returns soon after ctx ends.
type Checker interface {
	Check(ctx context.Context, setup runtimes.Setup) Report
}
