// Package edits tells which files a tool call changes, and how. It goes by the words in a
// tool's name and the shape of its input, so it also knows tools that no adapter does.
//
// The search filter notes what [Of] finds. When Of learns a new shape, a migration must
// have the filter rebuilt.
package edits

import (
	"slices"
	"strings"
)

// A Call is a tool call as it is stored.
type Call struct {
	Tool string
	// Input is JSON.
	Input []byte
	// Command and Diff are from its preview.
	Command, Diff string
}

// An Edit is what a call does to one file.
type Edit struct {
	// Path is as the call spells it, so it may be relative to the session's folder.
	Path string
	// From is the path that the file had before, if the call moves it.
	From string
	// Hunks is empty where the call names the file and has none of its text.
	Hunks []Hunk
	// Overwrites is set where the call has the new text, and does not say what it replaces.
	Overwrites bool
	// Whole is set where that text is all of the file.
	Whole bool
}

// A Hunk is a part of a file before and after an edit. Lines that stay are in both.
type Hunk struct {
	Before, After string
	// Partial is set where it may begin and end inside a line.
	Partial bool
	// Everywhere is set where each occurrence of Before is replaced.
	Everywhere bool
}

// Of returns a call's edits, whether or not it succeeded.
func Of(call Call) []Edit {
	var found []Edit
	switch {
	case call.Diff != "" || isEditTool(call.Tool):
		found = withDiff(inInput(call.Tool, call.Input), inPatch(call.Diff, ""))
	case strings.Contains(call.Command, "<<"):
		found = inCommand(call.Command)
	}
	return slices.DeleteFunc(found, func(edit Edit) bool { return edit.Path == "" })
}

// MayEdit is a quick test, which is true of every call that has edits.
func MayEdit(tool string, hasDiff, hasHereDocument bool) bool {
	return hasDiff || hasHereDocument || isEditTool(tool)
}

var editWords = []string{
	"edit", "write", "patch", "replace", "create", "insert", "append", "applydiff", "applieddiff",
	"savefile", "newfile", "deletefile",
}

func isEditTool(name string) bool {
	// A server's other tools that take a path and a text write to somewhere else.
	if strings.HasPrefix(name, "mcp_") {
		return strings.HasSuffix(name, "_write_file") || strings.HasSuffix(name, "_edit_file")
	}
	name = plainName(name)
	if containsAny(name, "todo", "memory", "directory", "folder") {
		return false
	}
	return containsAny(name, editWords...)
}

// OnlyReads reports whether a tool's name says that it changes no file.
func OnlyReads(tool string) bool {
	words := []string{"read", "view", "grep", "glob", "list", "search", "fetch", "todo", "plan", "question"}
	return !strings.HasPrefix(tool, "mcp_") && !isEditTool(tool) && containsAny(plainName(tool), words...)
}

// FileRead returns the path of the file that a call reads whole, or "".
func FileRead(call Call) string {
	if !containsAny(plainName(call.Tool), "read", "view") {
		return ""
	}
	fields := fieldsOf(parse(call.Input))
	if fields.has("offset", "limit", "startline", "endline", "viewrange") {
		return ""
	}
	path, _ := fields.text(pathNames...)
	return path
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// plainName is the same for file_path, filePath and FilePath.
func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// withDiff joins what a call's input and its preview say. The input has the better path if that is
// absolute. The preview has the better text if it was made from the file, and not from the input.
func withDiff(given, shown []Edit) []Edit {
	if len(given) == 0 {
		return shown
	}
	if len(given) != 1 || len(shown) != 1 {
		return given
	}
	edit := given[0]
	if knowsMore(shown[0], edit) {
		edit = Edit{Path: edit.Path, From: edit.From, Hunks: shown[0].Hunks}
	}
	if startsWithProject(edit.Path, shown[0].Path) {
		edit.Path = shown[0].Path
	}
	return []Edit{edit}
}

// startsWithProject is for an editor whose paths have the project's name before them.
func startsWithProject(given, shown string) bool {
	project, rest, _ := strings.Cut(given, "/")
	return project != "" && rest != "" && rest == shown
}

func knowsMore(shown, given Edit) bool {
	known := map[string]bool{"": true}
	for key := range given.Keys() {
		known[key] = true
	}
	for key := range shown.Keys() {
		if !known[key] {
			return true
		}
	}
	hasOldText := slices.ContainsFunc(shown.Hunks, func(hunk Hunk) bool { return hunk.Before != "" })
	return given.Overwrites && hasOldText
}

// Name returns the last part of a path of any system, in lower case.
func Name(path string) string { return strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]) }
