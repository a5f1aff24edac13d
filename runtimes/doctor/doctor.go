// Package doctor finds out whether runtimes can run, and says what to do where
// they can't. Its findings are data; what it can't find out is [Unknown].
package doctor

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
)

// A Report holds the checks of one runtime.
type Report struct {
	ID   string `json:"id"`
	Name string `json:"name"`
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
}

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
	StoreUnusable      Reason = "store-unusable"
	LowResources       Reason = "low-resources"
	TurnFailed         Reason = "turn-failed"
	Unsupported        Reason = "unsupported"
)

// A Checker is a runtime that can examine itself. Check fills in the report's
// Version and Checks. It calls no model, and returns soon after ctx ends.
type Checker interface {
	Check(ctx context.Context, setup runtimes.Setup) Report
}

// Options configures [Examine].
type Options struct {
	// Config is the runtime_config that a run would get.
	Config runtimes.Config
}

// probeTimeout bounds the checks of one runtime.
const probeTimeout = 20 * time.Second

// Examine checks one runtime, in the environment that a run gets and in an empty
// folder, so that no project's hooks run.
func Examine(ctx context.Context, registry *runtimes.Registry, id string, opts Options) (Report, error) {
	runtime, err := registry.Lookup(id)
	if err != nil {
		return Report{}, err
	}
	neutral, err := os.MkdirTemp("", "paddock-probe-")
	if err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(neutral)
	setup, err := registry.Setup(ctx, id, runtimes.Options{Config: opts.Config, Dir: neutral})
	if err != nil {
		return Report{}, err
	}

	report := Report{Checks: []Check{{Name: "Checks", Status: Unknown, Detail: "This runtime has none.", Reason: Unsupported}}}
	if checker, ok := runtime.(Checker); ok {
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		report = checker.Check(ctx, setup)
	}
	redactor := redact.New(redact.FromEnv(setup.Environ)...)
	for i := range report.Checks {
		report.Checks[i].Detail = redactor.String(report.Checks[i].Detail)
	}
	described := runtime.Describe()
	report.ID, report.Name, report.CheckedAt = described.ID, described.Name, time.Now().UTC()
	report.Available = !slices.ContainsFunc(report.Checks, func(c Check) bool { return c.Status == Fail })
	return report, nil
}
