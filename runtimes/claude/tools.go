package claude

import (
	"cmp"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// toolInput holds the arguments of Claude Code's own tools that say what they do.
type toolInput struct {
	Command     string `json:"command"`
	Description string `json:"description"`
	Pattern     string `json:"pattern"`
	URL         string `json:"url"`
	Query       string `json:"query"`
	Plan        string `json:"plan"`

	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	Content      string `json:"content"`
	OldString    string `json:"old_string"`
	NewString    string `json:"new_string"`
	ReplaceAll   bool   `json:"replace_all"`

	Questions []runtimes.Question `json:"questions"`
}

func (in toolInput) editedFile(tool string) string {
	if tool == "Edit" || tool == "MultiEdit" || tool == "Write" || tool == "NotebookEdit" {
		return cmp.Or(in.FilePath, in.NotebookPath)
	}
	return ""
}

func (in toolInput) preview(tool, dir string) runtimes.Preview {
	return in.previewAgainst(tool, dir, agentcli.ReadForDiff)
}

// previewAgainst takes the text of a file before the change from read.
func (in toolInput) previewAgainst(tool, dir string, read func(dir, path string) string) runtimes.Preview {
	file := agentcli.ShortPath(dir, cmp.Or(in.FilePath, in.NotebookPath))
	preview := runtimes.Preview{Summary: cmp.Or(file, in.Pattern, in.URL, in.Query, in.Description)}
	switch tool {
	case "Bash", "PowerShell":
		preview.Command = in.Command
	case "Write":
		before := read(dir, in.FilePath)
		if before == in.Content {
			before = "" // A write that needed no permission may be done already.
		}
		preview.Diff = agentcli.Diff(file, before, in.Content)
	case "Edit":
		before, count := read(dir, in.FilePath), 1
		if in.ReplaceAll {
			count = -1
		}
		done := strings.Contains(in.NewString, in.OldString) && strings.Contains(before, in.NewString)
		if done || !strings.Contains(before, in.OldString) {
			// The change without its surroundings, whose end is not that of the file.
			before = strings.TrimSuffix(in.OldString, "\n") + "\n"
		}
		preview.Diff = agentcli.Diff(file, before, strings.Replace(before, in.OldString, in.NewString, count))
	}
	return preview
}
