package claude

import (
	"crypto/sha256"
	"encoding/json"
	"path/filepath"
	"sync"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// state is what runs need of .claude.json, which lies beside the config folder unless that is moved.
type state struct {
	Servers  map[string]json.RawMessage `json:"mcpServers"`
	Projects map[string]projectState    `json:"projects"`
	APIKey   fingerprint                `json:"primaryApiKey"`
	Account  struct {
		AccountUUID, OrganizationUUID, BillingType string
	} `json:"oauthAccount"`
}

// A projectState marshals alike whether Claude Code has written its defaults or nothing.
type projectState struct {
	Trusted      bool                       `json:"hasTrustDialogAccepted"`
	Servers      map[string]json.RawMessage `json:"mcpServers,omitempty"`
	Disabled     []string                   `json:"disabledMcpServers,omitempty"`
	SharedOn     []string                   `json:"enabledMcpjsonServers,omitempty"`
	SharedOff    []string                   `json:"disabledMcpjsonServers,omitempty"`
	AllowedTools []string                   `json:"allowedTools,omitempty"`
}

// A fingerprint tells that a secret has changed, without holding it.
type fingerprint [sha256.Size]byte

func (f *fingerprint) UnmarshalJSON(doc []byte) error {
	*f = sha256.Sum256(doc)
	return nil
}

func statePath(setup runtimes.Setup) string {
	return filepath.Join(agentcli.ConfigDir(setup, "CLAUDE_CONFIG_DIR", ""), ".claude.json")
}

// lastState saves decoding the file again, which a turn needs several times and which grows to megabytes.
var lastState struct {
	sync.Mutex
	stamp string
	state state
}

// readState returns a state that is shared, and must not be changed.
func readState(setup runtimes.Setup) state {
	path := statePath(setup)
	stamp := agentcli.FileStamp(path)
	lastState.Lock()
	defer lastState.Unlock()
	if stamp != lastState.stamp {
		lastState.stamp = stamp
		lastState.state = readJSON[state](path)
	}
	return lastState.state
}
