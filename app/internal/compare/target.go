package compare

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/store"
)

// A Target is who an entry is.
type Target struct {
	// Name is a saved agent, a runtime's id or a definition file.
	Name  string `json:"name"`
	Model string `json:"model,omitempty"`
	// Machine is empty for this one. On another, the entry starts from Dir, or else from the
	// folder that has the same place below the home.
	Machine string `json:"machine,omitempty"`
	Dir     string `json:"cwd,omitempty"`
	// Trust and AskTrust take the place of the spec's, for that folder.
	Trust    bool `json:"-"`
	AskTrust bool `json:"-"`
}

func (t Target) isFar() bool {
	return t.Machine != "" && !strings.EqualFold(t.Machine, store.ThisMachine)
}

func (t Target) String() string {
	text := t.Name
	if t.isFar() {
		text += "@" + t.Machine
	}
	if t.Model != "" {
		text += ":" + t.Model
	}
	return text
}

// ParseTargets reads a list such as "claude:opus,claude@server:sonnet,codex". No name of an
// agent has a colon or an "@", and a model's may.
func ParseTargets(list string) ([]Target, error) {
	if strings.Count(list, ",") >= MaxEntries {
		return nil, errEntryCount
	}
	var targets []Target
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		if info, err := os.Stat(item); err == nil && !info.IsDir() {
			targets = append(targets, Target{Name: item})
			continue
		}
		volume := filepath.VolumeName(item)
		name, model, hasModel := strings.Cut(item[len(volume):], ":")
		name, machine, hasMachine := strings.Cut(name, "@")
		if name == "" || hasModel && model == "" || hasMachine && machine == "" {
			return nil, problem.Invalidf("%q is not a list of targets, such as claude:opus,codex", list)
		}
		targets = append(targets, Target{Name: volume + name, Model: model, Machine: machine})
	}
	return targets, nil
}
