package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/internal/userfile"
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

// typedFiles are those into which people paste keys. An agent's own login file is
// not among them: there is nothing that the user could do about it.
func typedFiles() []string {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	in := func(variable, usual string, names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(cmp.Or(os.Getenv(variable), filepath.Join(home, usual)), name))
		}
		return paths
	}
	return slices.Concat(
		in("", "", ".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc", ".aider.conf.yml",
			"Documents/PowerShell/Microsoft.PowerShell_profile.ps1", "Documents/WindowsPowerShell/Microsoft.PowerShell_profile.ps1"),
		in("XDG_CONFIG_HOME", ".config", "fish/config.fish", "opencode/opencode.json", "opencode/opencode.jsonc"),
		in("CLAUDE_CONFIG_DIR", ".claude", "settings.json"), in("CLAUDE_CONFIG_DIR", "", ".claude.json"),
		in("CODEX_HOME", ".codex", "config.toml"), in("GEMINI_CLI_HOME", "", ".gemini/settings.json", ".gemini/.env"),
	)
}

// assignment finds NAME=value, "name": "value" and fish's "set -x NAME value".
var assignment = regexp.MustCompile(`(?:set -\w+ +([\w-]+) +|([\w-]+)["']?\s*[=:]\s*)["']?((?:Bearer )?[^\s"',{\[]+)`)

func plainTextRow() doctor.Check {
	var places []string
	for _, path := range typedFiles() {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, _ := userfile.Read(path, userfile.Text, 16<<20)
		for number, line := range strings.Split(text, "\n") {
			holdsKey := func(found []string) bool {
				name := found[1] + found[2]
				return name != "key" && name != "primaryApiKey" && redact.IsLiteral(name, found[3])
			}
			if slices.ContainsFunc(assignment.FindAllStringSubmatch(line, -1), holdsKey) {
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
