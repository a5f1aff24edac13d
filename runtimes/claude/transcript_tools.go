package claude

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// storedPreview shows an edit without the file around it, which has changed since.
func storedPreview(call storedBlock, dir string) transcript.Preview {
	noFile := func(_, _ string) string { return "" }
	input, _ := transcript.Decode[struct {
		toolInput
		Edits     []toolInput `json:"edits"`
		NewSource string      `json:"new_source"`
	}](call.Input)
	preview := input.previewAgainst(call.Name, dir, noFile)
	switch call.Name {
	case "MultiEdit":
		for _, edit := range input.Edits {
			edit.FilePath = input.FilePath
			preview.Diff += edit.previewAgainst("Edit", dir, noFile).Diff
		}
	case "NotebookEdit":
		preview.Diff = agentcli.Diff(preview.Summary, "", input.NewSource)
	}
	return transcript.Preview(preview)
}

// sideFileLimit is how much is kept of an output that Claude Code saved apart.
const sideFileLimit = 8 << 20

var sideFile = lazyregexp.New(`saved to:? [^\n]*[/\\]tool-results[/\\]([\w.-]+\.(?:txt|json))`)

// wholeOutput returns the output that a result stands in for, else the result. Whatever
// path that names, the file is looked for only inside the session's own folder.
func wholeOutput(folder, result string) string {
	if !strings.HasPrefix(result, "<persisted-output>") && !strings.HasPrefix(result, "Error: result (") {
		return result
	}
	found := sideFile().FindStringSubmatch(result)
	if found == nil {
		return result
	}
	output, err := readInside(folder, filepath.Join("tool-results", found[1]))
	if err != nil || output == "" {
		return result
	}
	if len(output) > sideFileLimit {
		output = output[:sideFileLimit] + "\n[Paddock kept the first 8 MiB of this output.]"
	}
	return strings.ToValidUTF8(output, "\ufffd")
}

func readInside(folder, name string) (string, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, sideFileLimit+1))
	return string(data), err
}
