package health

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// A PlainKey is a key that lies in a file. It never holds the value.
type PlainKey struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Name string `json:"name"`
	// Links are the runtimes that get it from the keyring once it is moved.
	Links []string `json:"links"`
	// Obstacle says why Paddock can't move it, if it can't.
	Obstacle string `json:"obstacle"`
}

// A settingsFile is one into which people paste keys.
type settingsFile struct {
	path string
	// owner is the id of the runtime that reads it, or "" for a shell's profile.
	owner string
}

const maxSettingsBytes = 16 << 20

// shellProfiles are below the home folder.
var shellProfiles = []string{
	".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc",
	"Documents/PowerShell/Microsoft.PowerShell_profile.ps1",
	"Documents/WindowsPowerShell/Microsoft.PowerShell_profile.ps1",
}

func (d Doctor) settingsFiles() (files []settingsFile) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	for _, name := range shellProfiles {
		files = append(files, settingsFile{path: filepath.Join(home, name)})
	}
	configDir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	files = append(files, settingsFile{path: filepath.Join(configDir, "fish", "config.fish")})
	for _, runtime := range d.registry.Runtimes() {
		if owner, ok := runtime.(configinfo.SettingsOwner); ok {
			for _, path := range owner.SettingsFiles(home, os.Getenv) {
				files = append(files, settingsFile{path: path, owner: runtime.Describe().ID})
			}
		}
	}
	return files
}

// text returns "" for what is not an ordinary file.
func (f settingsFile) text() string {
	if info, err := os.Stat(f.path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := userfile.Read(f.path, userfile.Text, maxSettingsBytes)
	return text
}

// assignment finds NAME=value, "name": "value", fish's "set -x NAME value" and PowerShell's "$env:NAME = value".
var assignment = lazyregexp.New(
	`(?:set -\w+ +([\w-]+) +|(?i:\$env:)?([\w-]+)["']?\s*[=:]\s*)["']?((?:Bearer )?[^\s"',{\[]+)`)

// keys returns the first key of each line.
func (f settingsFile) keys() (keys []PlainKey) {
	for number, line := range strings.Split(f.text(), "\n") {
		for _, found := range assignment().FindAllStringSubmatch(line, -1) {
			name := found[1] + found[2]
			if name != "key" && name != "primaryApiKey" && redact.IsLiteral(name, found[3]) {
				keys = append(keys, PlainKey{Path: f.path, Line: number + 1, Name: redact.New().String(name)})
				break
			}
		}
	}
	return keys
}

// PlainKeys lists the keys in the user's shell profiles and agents' settings.
func (d Doctor) PlainKeys() []PlainKey {
	keys := []PlainKey{}
	for _, file := range d.settingsFiles() {
		for _, key := range file.keys() {
			key.Links = d.takersOf(file, key.Name)
			if _, err := d.planMove(file, key); err != nil {
				key.Obstacle = sentence(err.Error())
			}
			keys = append(keys, key)
		}
	}
	return keys
}

// takersOf returns the runtimes that need a link to go on as they did. A profile's key that
// no agent takes by name may be for their tools or a provider of the user's, so all get it.
func (d Doctor) takersOf(file settingsFile, name string) []string {
	if file.owner != "" {
		return []string{file.owner}
	}
	takers, agents := []string{}, []string{}
	for _, runtime := range d.registry.Runtimes() {
		guide, described := guideOf(runtime), runtime.Describe()
		// A link under another name would change who pays.
		if _, renamed := described.KeyVariables[name]; renamed || guide.Command == "" || guide.OnRequest {
			continue
		}
		agents = append(agents, described.ID)
		if slices.Contains(guide.Keys, name) {
			takers = append(takers, described.ID)
		}
	}
	if len(takers) == 0 {
		return agents
	}
	return takers
}

func (d Doctor) plainTextRow() doctor.Check {
	var places []string
	for _, file := range d.settingsFiles() {
		for _, key := range file.keys() {
			places = append(places, fmt.Sprintf("%s:%d", key.Path, key.Line))
		}
	}
	if len(places) == 0 {
		const none = "None in your profiles or agents' settings"
		return doctor.Check{Name: "Plain-text keys", Status: doctor.OK, Detail: none}
	}
	return doctor.Check{
		Name: "Plain-text keys", Status: doctor.Warn, Reason: doctor.PlaintextKey, Detail: strings.Join(places, "\n"),
		Fix: "Store each with `paddock keys import` or `paddock keys set NAME`, " +
			"link it to its agent, and delete it from the file.",
		Action: doctor.ActionMoveKeys,
	}
}
