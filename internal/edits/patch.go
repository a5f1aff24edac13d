package edits

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// inPatch reads a unified diff, the format of apply_patch, or SEARCH and REPLACE blocks. With a
// path, the patch is taken to be of that one file. Models write these, so counts and headers may
// be missing or wrong, which a library for git's patches would refuse.
func inPatch(patch, path string) []Edit {
	if hunks := inBlocks(patch); len(hunks) > 0 {
		return []Edit{{Path: path, Hunks: hunks}}
	}
	var r patchReader
	lines := strings.Split(strings.ReplaceAll(patch, "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		if r.linesLeft <= 0 && i+1 < len(lines) && r.readFileNames(lines[i], lines[i+1]) {
			i++
		} else {
			r.read(lines[i])
		}
	}
	r.endHunk()
	found := byFile(r.edits)
	if path != "" && len(found) == 1 {
		found[0].Path = path
		found[0].From = ""
	}
	return found
}

type patchReader struct {
	edits         []Edit
	before, after strings.Builder
	inHunk        bool
	// linesLeft is what a hunk's header promises, on both sides together. Until they have
	// come, "--- a" is a removed comment and not the name of a file.
	linesLeft int
}

var (
	hunkHeader = lazyregexp.New(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)
	fileHeader = lazyregexp.New(`^\*\*\* (Add File|Update File|Delete File|Move to): (.+)`)
)

func (r *patchReader) readFileNames(first, second string) bool {
	from, hasFrom := strings.CutPrefix(first, "--- ")
	to, hasTo := strings.CutPrefix(second, "+++ ")
	if !hasFrom || !hasTo {
		return false
	}
	from, _, _ = strings.Cut(from, "\t")
	to, _, _ = strings.Cut(to, "\t")
	const nothing = "/dev/null"
	if (from == nothing || strings.HasPrefix(from, "a/")) && (to == nothing || strings.HasPrefix(to, "b/")) {
		from = strings.TrimPrefix(from, "a/")
		to = strings.TrimPrefix(to, "b/")
	}
	edit := Edit{Path: to}
	if to == nothing {
		edit.Path = from
	} else if from != nothing && from != to {
		edit.From = from
	}
	r.endHunk()
	r.edits = append(r.edits, edit)
	return true
}

func (r *patchReader) read(line string) {
	switch {
	case strings.HasPrefix(line, "*** "):
		r.readFileHeader(line)
	case strings.HasPrefix(line, "@@"):
		r.startHunk(line)
	case !r.inHunk || line == "":
	case line[0] == '+':
		r.after.WriteString(line[1:] + "\n")
		r.linesLeft--
	case line[0] == '-':
		r.before.WriteString(line[1:] + "\n")
		r.linesLeft--
	case line[0] == ' ':
		r.before.WriteString(line[1:] + "\n")
		r.after.WriteString(line[1:] + "\n")
		r.linesLeft -= 2
	}
}

func (r *patchReader) readFileHeader(line string) {
	r.endHunk()
	found := fileHeader().FindStringSubmatch(line)
	if found == nil {
		return
	}
	r.inHunk = true
	path := strings.TrimSpace(found[2])
	if last := len(r.edits) - 1; found[1] == "Move to" && last >= 0 {
		r.edits[last].From = r.edits[last].Path
		r.edits[last].Path = path
		return
	}
	r.edits = append(r.edits, Edit{Path: path})
}

func (r *patchReader) startHunk(header string) {
	r.endHunk()
	r.inHunk = true
	if len(r.edits) == 0 {
		r.edits = append(r.edits, Edit{})
	}
	if found := hunkHeader().FindStringSubmatch(header); found != nil {
		before, _ := strconv.Atoi(cmp.Or(found[1], "1"))
		after, _ := strconv.Atoi(cmp.Or(found[2], "1"))
		r.linesLeft = before + after
	}
}

func (r *patchReader) endHunk() {
	if r.before.Len() > 0 || r.after.Len() > 0 {
		last := &r.edits[len(r.edits)-1]
		last.Hunks = append(last.Hunks, Hunk{Before: r.before.String(), After: r.after.String()})
	}
	r.before.Reset()
	r.after.Reset()
	r.inHunk = false
	r.linesLeft = 0
}

var (
	replaceBlock = lazyregexp.New(`(?ms)^[<-]{3,} SEARCH>?\s*?\n(?::start_line:.*?^-{3,}\r?\n)?(.*?)` +
		`^={3,}\r?\n(.*?)^[>+]{3,} REPLACE`)
	// A fenced block has the file's name on the line before it, or on its own first line.
	fencedBlock = lazyregexp.New("(?ms)^([^\n]*)\n`{3,}[^\n]*\n(.*?)^`{3,} *$")
)

func inBlocks(text string) (hunks []Hunk) {
	if !strings.Contains(text, " SEARCH") || strings.Contains(text, "*** Begin Patch") {
		return nil
	}
	for _, found := range replaceBlock().FindAllStringSubmatch(text, -1) {
		hunks = append(hunks, Hunk{Before: found[1], After: found[2]})
	}
	return hunks
}

// InAnswer returns the edit of a file that an answer spells out, for agents that have no edit
// tool. Call it only for a file that the agent reports as changed.
func InAnswer(answer, path string) Edit {
	edit := Edit{Path: path}
	names := func(line string) bool { return strings.Trim(line, " *`#:\r") == path }
	for _, found := range fencedBlock().FindAllStringSubmatch("\n"+answer, -1) {
		body := found[2]
		firstLine, _, _ := strings.Cut(body, "\n")
		if !names(found[1]) && !names(firstLine) {
			continue
		}
		if hunks := inBlocks(body); len(hunks) > 0 {
			edit.Hunks = append(edit.Hunks, hunks...)
		} else {
			edit = Edit{Path: path, Hunks: []Hunk{{After: body}}, Overwrites: true, Whole: true}
		}
	}
	return edit
}
