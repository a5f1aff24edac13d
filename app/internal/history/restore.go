package history

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/workspace"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// Restored says what came of a restore. Its lists have phrases such as `agent "reviewer"`.
type Restored struct {
	store.Restored
	// Added are the saved things and settings that were not here.
	Added []string `json:"added"`
	// Differing are here already, in another form, and have not changed.
	Differing []string `json:"differing"`
	// LeftOut would have given a permission, or does not fit this machine.
	LeftOut []string `json:"leftOut"`
}

// Restore merges a backup, or any database of Paddock's, into the store.
func (b Backups) Restore(ctx context.Context, file string) (Restored, error) {
	_ = b.vault.ReadAll(ctx) // A key that can't be read now is taken out once it can.
	c := &choice{vault: b.vault, Restored: Restored{Added: []string{}, Differing: []string{}, LeftOut: []string{}}}
	history, err := b.store.Restore(ctx, workspace.ExpandHome(file), c.choose)
	if err != nil {
		return Restored{}, err
	}
	c.Restored.Restored = history
	if history.SessionRules > 0 {
		c.leaveOut("%s of sessions", plural.Count(history.SessionRules, "permission rule"))
	}
	for _, list := range [][]string{c.Added, c.Differing, c.LeftOut} {
		for i := range list {
			list[i] = b.store.Known().Redactor().String(list[i])
		}
	}
	return c.Restored, nil
}

// A choice decides which of a backup's saved things and settings come over. Whatever
// gives a permission does not, since the user may have taken it back, or given it for
// another machine's folders.
type choice struct {
	Restored
	vault store.Vault
	// ours has what is here already, by identity.
	ours map[string]store.Thing
}

// identity ignores letter case where the names of such things do.
func identity(kind, name string) string {
	if slices.Contains([]string{store.SettingKind, store.TrustKind, store.RulesKind, saved.KindKey}, kind) {
		return kind + "\x00" + name
	}
	return strings.ToLower(kind + "\x00" + name)
}

func (c *choice) choose(ctx context.Context, theirs, ours []store.Thing) (chosen []store.Thing) {
	c.ours = map[string]store.Thing{}
	for _, thing := range ours {
		c.ours[identity(thing.Kind, thing.Name)] = thing
	}
	for _, thing := range theirs {
		if here, isHere := c.ours[identity(thing.Kind, thing.Name)]; isHere {
			if differ(here, thing) {
				c.Differing = withPhrase(c.Differing, thing)
			}
			continue
		}
		if c.admit(ctx, &thing) {
			chosen = append(chosen, thing)
			c.Added = withPhrase(c.Added, thing)
		}
	}
	return chosen
}

func differ(here, there store.Thing) bool {
	if here.Kind != saved.KindKey {
		return here.Value != there.Value
	}
	var ours, theirs store.Key
	_ = json.Unmarshal([]byte(here.Value), &ours)
	_ = json.Unmarshal([]byte(there.Value), &theirs)
	return !slices.Equal(ours.Links, theirs.Links) || !slices.Equal(ours.Hosts, theirs.Hosts)
}

// withPhrase names a thing once, unless it is one that users do not know by name.
func withPhrase(list []string, thing store.Thing) []string {
	name, isDefault := strings.CutPrefix(thing.Name, saved.SettingPrefix)
	switch {
	case thing.Kind == store.SettingKind && isDefault:
		return with(list, fmt.Sprintf("setting %q", name))
	case thing.Kind == store.SettingKind:
		return list
	case thing.Kind == store.FileKind && path.Ext(thing.Name) == ".md":
		return with(list, "chats that "+path.Dir(thing.Name)+" resumes from")
	case thing.Kind == sourcesKind:
		return with(list, "the choice of sources")
	case thing.Kind == store.RulesKind:
		return with(list, "the permission rules for "+thing.Name)
	case strings.HasPrefix(thing.Kind, "document of "):
		thing.Kind = saved.KindAPI
	case strings.HasPrefix(thing.Kind, "code of "):
		thing.Kind = saved.KindTransform
	}
	return with(list, fmt.Sprintf("%s %q", thing.Kind, thing.Name))
}

// leaveOut returns false, which is the answer of its callers.
func (c *choice) leaveOut(format string, args ...any) bool {
	c.LeftOut = append(c.LeftOut, fmt.Sprintf(format, args...))
	return false
}

// admit may take out of a thing what must not come over.
func (c *choice) admit(ctx context.Context, thing *store.Thing) bool {
	switch thing.Kind {
	case store.TrustKind:
		return c.leaveOut("the trust in %s", thing.Name)
	case store.RulesKind:
		return c.leaveOut("the permission rules for %s", thing.Name)
	case store.SettingKind:
		return c.admitSetting(thing)
	case saved.KindKey:
		return c.admitKey(ctx, thing)
	case saved.KindSource: // Its glob could bring any file of this machine into the history.
		return c.leaveOut("the history source %q", thing.Name)
	case store.MachineKind: // Paddock would connect to it unasked.
		return c.leaveOut("the machine %q", thing.Name)
	case saved.KindAgent:
		c.dropPermissions(thing)
	case saved.KindProject:
		return c.admitProject(*thing)
	}
	return true
}

// plainSettings start the names of those that only remember something.
var plainSettings = []string{"window.draft.", "window.images.", "window.sample."}

func (c *choice) admitSetting(setting *store.Thing) bool {
	if name, ok := strings.CutPrefix(setting.Name, saved.SettingPrefix); ok {
		isModel := strings.HasSuffix(name, ".model_id")
		isSafeMode := name == saved.SettingMode && asks(setting.Value)
		if name == saved.SettingTimeout || isModel || isSafeMode {
			return true
		}
		return c.leaveOut("setting %q, which was %s", name, setting.Value) // A mode that does not ask, or a program.
	}
	startsName := func(prefix string) bool { return strings.HasPrefix(setting.Name, prefix) }
	return slices.ContainsFunc(plainSettings, startsName)
}

// asks reports whether a permission mode changes nothing without a question.
func asks(mode string) bool {
	return mode == string(runtimes.ModeAsk) || mode == string(runtimes.ModePlan)
}

// admitKey brings back the name of a key whose value this machine's keyring has.
func (c *choice) admitKey(ctx context.Context, thing *store.Thing) bool {
	var key store.Key
	_ = json.Unmarshal([]byte(thing.Value), &key)
	if places := slices.Concat(key.Links, key.Hosts); len(places) > 0 {
		c.leaveOut("where key %q may go: %s", thing.Name, strings.Join(places, ", "))
	}
	if key.StoredAt.IsZero() {
		return false
	}
	key = store.Key{Name: thing.Name, StoredAt: key.StoredAt, Links: []string{}, Hosts: []string{}}
	if found, err := c.vault.Recognize(ctx, key); !found || err != nil {
		return c.leaveOut("key %q, whose value was not found in this machine's keyring", thing.Name)
	}
	doc, _ := json.Marshal(key)
	thing.Value = string(doc)
	return true
}

// dropPermissions leaves an agent without what would let it act unasked.
func (c *choice) dropPermissions(thing *store.Thing) {
	var agent saved.Definition
	decoder := json.NewDecoder(strings.NewReader(thing.Value))
	decoder.UseNumber() // A large integer in its config stays exact.
	if decoder.Decode(&agent) != nil || len(agent.Permissions()) == 0 {
		return
	}
	doc, _ := json.Marshal(agent.WithoutPermissions())
	thing.Value = string(doc)
	c.leaveOut("the permissions of agent %q", thing.Name)
}

// admitProject keeps to one project for a folder.
func (c *choice) admitProject(thing store.Thing) bool {
	var theirs saved.Project
	_ = json.Unmarshal([]byte(thing.Value), &theirs)
	for _, other := range c.ours {
		var ours saved.Project
		isProject := other.Kind == saved.KindProject && json.Unmarshal([]byte(other.Value), &ours) == nil
		if isProject && ours.Dir == theirs.Dir {
			return c.leaveOut("project %q, whose folder belongs to the project %q here", thing.Name, other.Name)
		}
	}
	return true
}
