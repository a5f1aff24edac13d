package health

import (
	"cmp"
	"context"
	"errors"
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
	"github.com/paddock-app/paddock/store/keyring"
)

func keyringRow(ctx context.Context) doctor.Check {
	err := keyring.Check(ctx)
	if err == nil {
		return doctor.Check{Name: "Keyring", Status: doctor.OK, Detail: "Unlocked"}
	}
	problem, fix, _ := strings.Cut(err.Error(), ": ")
	row := doctor.Check{
		Name: "Keyring", Status: doctor.Warn, Reason: doctor.KeyringMissing,
		Detail: sentence(problem), Fix: sentence(fix),
	}
	if errors.Is(err, keyring.ErrLocked) {
		row.Reason = doctor.KeyringLocked
	}
	return row
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

// shellProfiles are below the home folder.
var shellProfiles = []string{
	".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc",
	"Documents/PowerShell/Microsoft.PowerShell_profile.ps1",
	"Documents/WindowsPowerShell/Microsoft.PowerShell_profile.ps1",
}

// settingsFiles are those into which people paste keys.
func (d Doctor) settingsFiles() (paths []string) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	for _, name := range shellProfiles {
		paths = append(paths, filepath.Join(home, name))
	}
	configDir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	paths = append(paths, filepath.Join(configDir, "fish", "config.fish"))
	for _, runtime := range d.registry.Runtimes() {
		if owner, ok := runtime.(configinfo.SettingsOwner); ok {
			paths = append(paths, owner.SettingsFiles(home, os.Getenv)...)
		}
	}
	return paths
}

// assignment finds NAME=value, "name": "value" and fish's "set -x NAME value".
var assignment = lazyregexp.New(`(?:set -\w+ +([\w-]+) +|([\w-]+)["']?\s*[=:]\s*)["']?((?:Bearer )?[^\s"',{\[]+)`)

func (d Doctor) plainTextRow() doctor.Check {
	var places []string
	for _, path := range d.settingsFiles() {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, _ := userfile.Read(path, userfile.Text, 16<<20)
		for number, line := range strings.Split(text, "\n") {
			holdsKey := func(found []string) bool {
				name := found[1] + found[2]
				return name != "key" && name != "primaryApiKey" && redact.IsLiteral(name, found[3])
			}
			if slices.ContainsFunc(assignment().FindAllStringSubmatch(line, -1), holdsKey) {
				places = append(places, fmt.Sprintf("%s:%d", path, number+1))
			}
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
	}
}
