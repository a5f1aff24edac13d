package runs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// A Spec says how to run. It is plain data, which can be sent to a keeper.
type Spec struct {
	// Target is a saved agent, a runtime's id or a definition file.
	Target string
	// APIs are offered besides the target's own.
	APIs []string
	// History offers the tools that read the project's earlier sessions.
	History bool
	Options runtimes.Options

	// Project is a saved project, whose folder the run works in.
	Project string
	// Account is a named account, or [store.DefaultAccount]. Empty is the session's, else the project's.
	Account string
	// Worktree names the worktree of that folder to work in. A new one starts as WorktreeStart says.
	Worktree      string
	WorktreeStart worktrees.Start
	// Resume names a session to continue. Continue takes the target's newest in the workspace.
	Resume   string
	Continue bool
	// Origin is the session that a new one goes on from.
	Origin Origin

	OnPermission Policy
	// OnLimit is [LimitFail], [LimitWait] or a target to hand over to. Empty is the user's setting.
	OnLimit string
	// Trust trusts the folder from now on. AskTrust fails with a [*TrustError] where the
	// run would skip some of the folder's configuration.
	Trust    bool
	AskTrust bool
	// CheckModel refuses a model or an effort that the agent does not list.
	CheckModel bool
	// Chat keeps the agent and its background jobs between turns.
	Chat bool
	// Expand lets a /command and an @file act in the message that the spec comes with.
	Expand bool
	// RecordChanges has snapshots taken of any runtime that works on files, whatever the setting.
	RecordChanges bool

	// [Launcher.Identify] sets these. Agent is the target's name, if it is a saved agent.
	Runtime string
	Agent   string
	// Brought is what came with a run that another machine started.
	Brought *saved.Brought `json:",omitempty"`
}

// A Policy says what becomes of a request for permission. The zero value denies it,
// because nobody is there.
type Policy string

// The policies.
const (
	Ask   Policy = "ask"
	Allow Policy = "allow"
	Deny  Policy = "deny"
)

// An Origin is the session that a new one goes on from.
type Origin struct {
	SessionID string
	Kind      store.LinkKind
	// Before is set for a fork that leaves out the turns from this time on.
	Before time.Time
	// MaySeed lets an agent that can't make the fork start from the earlier messages.
	MaySeed bool
	// Unattended is set for a handoff that nobody is there for. It gets none of the
	// permissions that its saved agent has.
	Unattended bool
}

// A TrustError means that the user should be asked about a folder. Then start the run
// again, with Trust or without AskTrust.
type TrustError struct {
	Dir string
	// Files lists the configuration that needs trust.
	Files []string
}

func (e *TrustError) Error() string {
	return fmt.Sprintf("%s has its own configuration, which can run commands: %s", e.Dir, strings.Join(e.Files, ", "))
}

// Settings are what a chat's pickers choose. Empty means the default.
type Settings struct {
	Runtime        string                  `json:"runtime"`
	Agent          string                  `json:"agent,omitempty"` // A saved agent of that runtime.
	Account        string                  `json:"account,omitempty"`
	Dir            string                  `json:"dir"`
	Model          string                  `json:"model,omitempty"`
	Effort         string                  `json:"effort,omitempty"`
	PermissionMode runtimes.PermissionMode `json:"permissionMode,omitempty"`
	APIs           []string                `json:"apis,omitempty"`
	History        bool                    `json:"history,omitempty"`
	// Machine is empty for this one.
	Machine string `json:"machine,omitempty"`
}

// Target returns the saved agent, or else the runtime.
func (s Settings) Target() string { return cmp.Or(s.Agent, s.Runtime) }

// Settings returns the part of an identified spec that pickers show.
func (s Spec) Settings() Settings {
	return Settings{
		Runtime: s.Runtime, Agent: s.Agent, Account: s.Account, APIs: s.APIs, History: s.History,
		Dir: s.Options.Dir, Model: s.Options.Model, Effort: s.Options.Effort, PermissionMode: s.Options.PermissionMode,
	}
}

// With returns the spec with other settings.
func (s Spec) With(settings Settings) Spec {
	if s.Target == "" || s.Runtime != settings.Runtime || s.Agent != settings.Agent {
		s.Target = settings.Target()
		// These were for the other agent.
		s.Options.Config = nil
		s.Options.Keys, s.Options.AgreedKeys = nil, nil
		s.Options.Agent, s.Options.Profile = "", ""
	}
	s.Runtime = settings.Runtime
	s.Agent = settings.Agent
	s.Account = settings.Account
	s.APIs = settings.APIs
	s.History = settings.History
	s.Project = ""
	s.Options.Dir = workspace.ExpandHome(settings.Dir)
	s.Options.Model = settings.Model
	s.Options.Effort = settings.Effort
	s.Options.PermissionMode = settings.PermissionMode
	return s
}

// WithoutOrigin returns the spec without what was meant for its first session alone, such as
// its name or what it is a fork of.
func (s Spec) WithoutOrigin() Spec {
	s.Resume, s.Continue = "", false
	s.Origin = Origin{}
	opts := &s.Options
	opts.ID = ""
	opts.NativeID, opts.Fork = "", false
	opts.ForkBefore = time.Time{}
	return s.forLaterTurns()
}

// forLaterTurns returns the spec without what is asked or done only once.
func (s Spec) forLaterTurns() Spec {
	s.Trust, s.AskTrust = false, false
	s.CheckModel = false
	s.Options.Name = ""
	return s
}

func (s Settings) equal(other Settings) bool {
	return s.Runtime == other.Runtime && s.Agent == other.Agent && s.Account == other.Account && s.Dir == other.Dir &&
		s.Model == other.Model && s.Effort == other.Effort && s.PermissionMode == other.PermissionMode &&
		slices.Equal(s.APIs, other.APIs) && s.History == other.History
}

func (s Settings) picks() store.Picks {
	return store.Picks{
		Agent: s.Agent, Dir: s.Dir, Model: s.Model, Effort: s.Effort, PermissionMode: s.PermissionMode,
		APIs: s.APIs, History: s.History,
	}
}
