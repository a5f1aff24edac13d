package agentcli

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Findings is what an adapter finds out about its agent. A listing that is left
// at its zero value is unknown; an Auth that is known and empty means no login.
type Findings struct {
	doctor.Inspection
	// ModelsFailed says why the models could not be listed, where they should be.
	ModelsFailed string
	// Overridden is set where the login in use, which comes from a variable, hides
	// a subscription that the user also has.
	Overridden bool
	// SignIn replaces the agent's usual advice for a missing login.
	SignIn string
	// AuthRow, if set, replaces the row on the login.
	AuthRow doctor.Check
	// More are rows that only this agent has.
	More []doctor.Check
	// History is the row on the agent's transcripts. See Transcripts.
	History doctor.Check
	// Sources lists the files and folders that were read or looked for. A report
	// is reused only while they stay as they are.
	Sources []string

	// slow is set where the time ran out.
	slow bool
}

// Read returns the text of a settings file, or "", and notes it as a source.
func (f *Findings) Read(path ...string) string {
	f.Sources = append(f.Sources, filepath.Join(path...))
	return ReadText(filepath.Join(path...), 64<<20)
}

// Exists reports whether a file is there, and notes it as a source.
func (f *Findings) Exists(path ...string) bool {
	f.Sources = append(f.Sources, filepath.Join(path...))
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// List returns the names in a folder, and notes it as a source.
func (f *Findings) List(dir string) (names []string) {
	f.Sources = append(f.Sources, dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// AddSkills adds each NAME/SKILL.md in the folders, by its front matter.
func (f *Findings) AddSkills(scope doctor.Scope, dirs ...string) {
	f.Skills = doctor.Known(f.Skills.Items...)
	for _, dir := range dirs {
		for _, name := range f.List(dir) {
			text := f.Read(dir, name, "SKILL.md")
			if text == "" {
				continue
			}
			var front struct{ Name, Description string }
			if rest, ok := strings.CutPrefix(strings.TrimSpace(text), "---"); ok {
				header, _, _ := strings.Cut(rest, "\n---")
				_ = yaml.Unmarshal([]byte(header), &front) // Agents load such a skill all the same.
			}
			description := strings.TrimSpace(front.Description)
			skill := doctor.Skill{Name: cmp.Or(front.Name, name), Description: description, Scope: scope}
			if !slices.ContainsFunc(f.Skills.Items, func(s doctor.Skill) bool { return s.Name == skill.Name }) {
				f.Skills.Items = append(f.Skills.Items, skill)
			}
		}
	}
}

// A ServerEntry is an MCP server in any agent's settings, as far as its transport
// goes. Its command, address and variables may hold secrets, and are not kept.
type ServerEntry struct {
	Type    string `json:"type" toml:"type"`
	URL     string `json:"url" toml:"url"`
	HTTPURL string `json:"httpUrl" toml:"-"`
}

// AddServers adds MCP servers, by their names.
func (f *Findings) AddServers(scope doctor.Scope, servers map[string]ServerEntry) {
	f.MCP = doctor.Known(f.MCP.Items...)
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		transport := "stdio"
		if entry := servers[name]; entry.Type == "sse" {
			transport = "sse"
		} else if entry.URL != "" || entry.HTTPURL != "" {
			transport = "http"
		}
		f.MCP.Items = append(f.MCP.Items, doctor.Server{Name: name, Transport: transport, Scope: scope})
	}
}

// Transcripts reports on the files in dir that match pattern. If the agent deletes
// them after keptDays, it warns once one is within a week of that, with the fix.
func Transcripts(dir, pattern string, keptDays int, fix string) doctor.Check {
	check := doctor.Check{Name: "History", Status: doctor.OK}
	if _, err := os.ReadDir(dir); err != nil && !os.IsNotExist(err) {
		check.Status, check.Reason = doctor.Warn, doctor.HistoryUnreadable
		check.Detail = err.Error()
		check.Fix = "Make " + dir + " readable."
		return check
	}
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	check.Detail = fmt.Sprintf("%d in %s", len(names), dir)
	if len(names) == 0 {
		check.Status, check.Detail = doctor.Info, "No transcripts yet"
	}
	if keptDays <= 0 {
		return check
	}
	expiring, soon := 0, time.Now().AddDate(0, 0, 7-keptDays)
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.ModTime().Before(soon) {
			expiring++
		}
	}
	check.Detail += fmt.Sprintf("; each is deleted after %d days", keptDays)
	if expiring > 0 {
		check.Status, check.Reason = doctor.Warn, doctor.HistoryExpiring
		check.Fix = fix
		check.Detail += fmt.Sprintf(", %d of them within a week", expiring)
	}
	return check
}
