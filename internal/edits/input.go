package edits

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"
)

// The names that agents give to the fields of an edit, as [plainName] spells them.
var (
	pathNames = []string{
		"filepath", "path", "absolutepath", "abspath", "targetfile", "notebookpath",
		"relativeworkspacepath", "relativepath", "file", "filename",
	}
	oldNames   = []string{"oldstring", "oldstr", "oldtext", "old", "search", "targetcontent"}
	newNames   = []string{"newstring", "newstr", "newtext", "new", "replace", "replacement", "replacementcontent"}
	patchNames = []string{"patch", "patchtext", "diff", "input"}
	textNames  = []string{
		"content", "contents", "filetext", "filecontent", "codecontent", "text", "inserttext",
		"codeedit", "code", "newsource",
	}
)

// fields are those of a JSON object, by their plain names.
type fields map[string]gjson.Result

func parse(input []byte) gjson.Result { return gjson.Parse(string(input)) }

func fieldsOf(object gjson.Result) fields {
	found := fields{}
	object.ForEach(func(name, value gjson.Result) bool {
		if value.Type != gjson.Null {
			found[plainName(name.Str)] = value
		}
		return true
	})
	return found
}

// text returns the first of these fields that is a string.
func (f fields) text(names ...string) (_ string, found bool) {
	for _, name := range names {
		if f[name].Type == gjson.String {
			return f[name].Str, true
		}
	}
	return "", false
}

func (f fields) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f[name].Exists() })
}

func inInput(tool string, input []byte) []Edit {
	value := parse(input)
	if value.Type == gjson.String {
		return inPatch(value.Str, "")
	}
	top := fieldsOf(value)
	action, _ := top.text("command", "mode", "action")
	if top["dryrun"].Bool() || slices.Contains([]string{"view", "read", "undo_edit"}, action) {
		return nil
	}
	intent := plainName(tool + " " + action)
	found := top.edits("", intent)
	path, _ := top.text(pathNames...)
	value.ForEach(func(_, list gjson.Result) bool {
		if list.IsArray() {
			for _, item := range list.Array() {
				found = append(found, fieldsOf(item).edits(path, intent)...)
			}
		}
		return true
	})
	if len(found) == 0 && path != "" {
		return []Edit{{Path: path}}
	}
	return byFile(found)
}

// edits reads one object, which may leave the path to its parent. The intent is the tool's name and action.
func (f fields) edits(parentPath, intent string) []Edit {
	path, _ := f.text(pathNames...)
	path = cmp.Or(path, parentPath)
	if after, ok := f.text(newNames...); ok {
		before, _ := f.text(oldNames...)
		everywhere := f["replaceall"].Bool() || f["allowmultiple"].Bool() || f["expectedreplacements"].Int() > 1
		hunk := Hunk{Before: before, After: after, Partial: before != "", Everywhere: everywhere}
		return []Edit{{Path: path, Hunks: []Hunk{hunk}}}
	}
	if patch, ok := f.text(patchNames...); ok {
		return f.patched(path, patch)
	}
	text, ok := f.text(textNames...)
	if !ok {
		return nil
	}
	if containsAny(intent, "replace", "diff") {
		if hunks := inBlocks(text); len(hunks) > 0 {
			return []Edit{{Path: path, Hunks: hunks}}
		}
	}
	edit := Edit{Path: path, Hunks: []Hunk{{After: text}}, Overwrites: !containsAny(intent, "insert", "append")}
	edit.Whole = edit.Overwrites && containsAny(intent, "write", "create")
	return []Edit{edit}
}

// patched also takes a change with a "kind", whose diff is the whole text of a file that is added or deleted.
func (f fields) patched(path, patch string) []Edit {
	switch f["kind"].Get("type").Str {
	case "add":
		return []Edit{{Path: path, Hunks: []Hunk{{After: patch}}}}
	case "delete":
		return []Edit{{Path: path, Hunks: []Hunk{{Before: patch}}}}
	}
	found := inPatch(patch, path)
	if len(found) == 0 {
		found = []Edit{{Path: path}}
	}
	if target := f["kind"].Get("move_path").Str; target != "" {
		found[0].From = path
		found[0].Path = target
	}
	return found
}

// byFile joins the edits of one file that follow each other.
func byFile(found []Edit) (joined []Edit) {
	for _, edit := range found {
		last := len(joined) - 1
		if last >= 0 && joined[last].Path == edit.Path {
			joined[last].Hunks = append(joined[last].Hunks, edit.Hunks...)
		} else {
			joined = append(joined, edit)
		}
	}
	return joined
}
