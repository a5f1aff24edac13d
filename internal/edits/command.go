package edits

import (
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// A plainPath has nothing that the shell would expand.
const plainPath = `("[^"$` + "`" + `]+"|'[^']+'|[\w./@+-]+)`

var (
	hereDocument = lazyregexp.New(`<<-?\s*['"]?(\w+)['"]?`)
	catToFile    = lazyregexp.New(`(?:^|&&|;)\s*cat\s*(>>?)\s*` + plainPath + `\s*$`)
	applyPatch   = lazyregexp.New(`(?:^|&&|;)\s*apply_patch\s*$`)
	changesDir   = lazyregexp.New(`(?:^|[\s;&(])(?:cd|pushd)\s`)
)

// inCommand finds the here-documents that a shell command gives to "cat > FILE" or to apply_patch.
// After a change of folder, only absolute paths are certain.
func inCommand(command string) (found []Edit) {
	moved := false
	lines := strings.Split(command, "\n")
	for len(lines) > 0 {
		line := lines[0]
		lines = lines[1:]
		moved = moved || changesDir().MatchString(line)
		opening := hereDocument().FindStringSubmatch(line)
		if opening == nil {
			continue
		}
		end := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == opening[1] })
		if end < 0 {
			break
		}
		for _, edit := range inHereDocument(strings.Replace(line, opening[0], "", 1), strings.Join(lines[:end], "\n")) {
			if !moved || strings.HasPrefix(edit.Path, "/") {
				found = append(found, edit)
			}
		}
		lines = lines[end+1:]
	}
	return found
}

func inHereDocument(command, text string) []Edit {
	if applyPatch().MatchString(command) {
		return inPatch(text, "")
	}
	found := catToFile().FindStringSubmatch(command)
	if found == nil {
		return nil
	}
	path := strings.Trim(found[2], `"'`)
	overwrites := found[1] == ">"
	return []Edit{{Path: path, Hunks: []Hunk{{After: text + "\n"}}, Overwrites: overwrites, Whole: overwrites}}
}
