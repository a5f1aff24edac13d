package reading

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Call adds a tool call, with the file and diff of an edit, or the command of a shell.
func Call(b *transcript.Batch, id, tool string, input []byte) {
	input = Arguments(input)
	b.Call(id, cmp.Or(tool, "tool"), input, Preview(b.Dir, tool, input))
}

// Arguments returns JSON for a call's input, which may be a string of JSON, or any text.
func Arguments(input []byte) []byte {
	var text string
	if len(input) > 0 && input[0] == '"' && json.Unmarshal(input, &text) == nil {
		input = []byte(text)
	}
	if len(input) == 0 || input[0] == '{' && json.Valid(input) {
		return input
	}
	return JSON(map[string]string{"input": string(input)})
}

// JSON encodes the input of a call that its agent did not keep as JSON.
func JSON(input any) []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(input) // It is made of strings and valid JSON.
	return []byte(strings.TrimSpace(text.String()))
}

// arguments has the spellings of every agent's own tools.
type arguments struct {
	Command, CommandLine                    string
	Commands                                []string
	Pattern, Regex, Query, URL, Description string

	Path, FilePath, TargetFile, AbsolutePath, RelativeWorkspacePath string
	// Files and Operations are those of a tool that reads several.
	Files, Operations []struct{ Path string }

	OldString, OldStr, OldText, TargetContent, Before     string
	NewString, NewStr, NewText, ReplacementContent, After string
	Content, Contents, FileText, CodeContent              string
	Diff, Patch, Input, StreamingContent                  string
	Edits, ReplacementChunks                              []arguments
}

func (a *arguments) file() string {
	path := cmp.Or(a.Path, a.FilePath, a.TargetFile, a.AbsolutePath, a.RelativeWorkspacePath)
	for _, file := range slices.Concat(a.Files, a.Operations) {
		path = cmp.Or(path, file.Path)
	}
	return path
}

// Preview says what a call of a tool does.
func Preview(dir, tool string, input []byte) transcript.Preview {
	args := As[arguments](input)
	file := args.file()
	if dir != "" {
		file = agentcli.ShortPath(dir, file)
	}
	switch name := plainName(tool); {
	case isEditor(name):
		return args.previewEdit(dir, file)
	case isShell(name):
		command := cmp.Or(args.Command, args.CommandLine, strings.Join(args.Commands, "\n"))
		return transcript.Preview{Summary: args.Description, Command: command}
	default:
		search := cmp.Or(args.Pattern, args.Regex, args.Query)
		return transcript.Preview{Summary: cmp.Or(search, file, args.URL, args.Description)}
	}
}

// plainName is the same for write_file and WriteFile. Goose puts its own tools in an extension.
func plainName(tool string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(tool, "developer__"), "_", ""))
}

// isEditor goes by whole names, since an MCP server's tool may write a file somewhere else.
func isEditor(name string) bool {
	switch name {
	case "write", "writefile", "writetofile", "fswrite", "create", "createfile", "insertcontent",
		"edit", "editor", "editfile", "editfilev2", "multiedit", "texteditor",
		"replace", "strreplace", "strreplaceeditor", "searchreplace", "searchandreplace", "replaceinfile",
		"replacefilecontent", "multireplacefilecontent", "applydiff", "applypatch":
		return true
	}
	return false
}

func isShell(name string) bool {
	isIn := func(word string) bool { return strings.Contains(name, word) }
	return slices.ContainsFunc([]string{"bash", "shell", "command", "terminal", "exec"}, isIn)
}

var (
	patchedFile = lazyregexp.New(`(?m)^\*\*\* (?:Add|Update|Delete) File: (.+?)\r?$`)
	// searchBlock matches the edits of Cline, Roo Code and Mistral Vibe.
	searchBlock = lazyregexp.New(`(?ms)^[-<]{3,} SEARCH>?\r?\n(?:(?::\w+_line:[^\n]*\n)+-{3,}\r?\n)?` +
		`(.*?)^={3,}\r?\n(.*?)^[+>]{3,} REPLACE`)
)

func (a *arguments) previewEdit(dir, file string) transcript.Preview {
	if patch := cmp.Or(a.Patch, a.Input); patch != "" {
		var files []string
		for _, found := range patchedFile().FindAllStringSubmatch(patch, -1) {
			files = append(files, agentcli.ShortPath(dir, found[1]))
		}
		return transcript.Preview{Summary: cmp.Or(strings.Join(files, ", "), file), Diff: patch}
	}
	return transcript.Preview{Summary: file, Diff: a.diff(file)}
}

func (a *arguments) diff(file string) (diff string) {
	for _, edit := range slices.Concat(a.Edits, a.ReplacementChunks) {
		diff += edit.diff(file)
	}
	content := cmp.Or(a.Content, a.Contents, a.FileText, a.CodeContent, a.StreamingContent)
	if blocks := cmp.Or(a.Diff, content); strings.Contains(blocks, " SEARCH") {
		for _, block := range searchBlock().FindAllStringSubmatch(blocks, -1) {
			diff += Diff(file, block[1], block[2])
		}
	}
	switch {
	case diff != "":
		return diff
	case strings.HasPrefix(a.StreamingContent, "@@"):
		return "--- " + file + "\n+++ " + file + "\n" + a.StreamingContent
	}
	before := cmp.Or(a.OldString, a.OldStr, a.OldText, a.TargetContent, a.Before)
	return Diff(file, before, cmp.Or(a.NewString, a.NewStr, a.NewText, a.ReplacementContent, a.After, content))
}

// Diff shows a change without the file around it, so its end is not that of the file.
func Diff(file, before, after string) string {
	return agentcli.Diff(file, wholeLines(before), wholeLines(after))
}

func wholeLines(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}

// Shell adds a command that the user ran, with its outcome.
func Shell(b *transcript.Batch, id, command, output string, failed bool) {
	Call(b, id, "shell", JSON(map[string]string{"command": command}))
	b.Result(id, output, failed)
}
