package review

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/app/internal/workspace/changes"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots"
	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/internal/userfile"
)

// mostShown is the size of the largest text or image that is shown, in bytes.
const mostShown = 8 << 20

// A FileDiff is one file's change, ready to be drawn.
type FileDiff struct {
	Old   FileSide `json:"old"`
	New   FileSide `json:"new"`
	Hunks []Hunk   `json:"hunks"`
	// Note says what the hunks don't.
	Note string `json:"note,omitempty"`
	// Reverted is set if none of the change is in the working file.
	Reverted bool `json:"reverted"`
}

// A FileSide is a file before or after its change.
type FileSide struct {
	// Lines have no line feeds. There are as many as the file has, also where a secret is hidden.
	Lines          []string `json:"lines"`
	NoFinalNewline bool     `json:"noFinalNewline,omitempty"`
	Size           int      `json:"size"`
	// Image is a data URL.
	Image string `json:"image,omitempty"`
}

// File returns the change that has a [ChangedFile.Version].
func (r *Reviews) File(ctx context.Context, scope Scope, version string) (FileDiff, error) {
	file, root, err := r.find(ctx, scope, version)
	if err != nil {
		return FileDiff{}, err
	}
	before, after, err := r.read(ctx, file)
	if err != nil {
		return FileDiff{}, err
	}
	diff := FileDiff{
		Old: FileSide{Lines: []string{}, Size: len(before)}, New: FileSide{Lines: []string{}, Size: len(after)},
		Hunks: []Hunk{},
	}
	now, exists := workingFile(filepath.Join(root, file.Path))
	if file.Old.Hash != file.New.Hash {
		diff.Reverted = exists == file.Old.Exists() && now == before
	}
	if max(len(before), len(after)) > mostShown {
		diff.Note = fmt.Sprintf("It is too large to show here, at over %d MiB.", mostShown>>20)
		return diff, nil
	}
	diff.Note = noteOn(file, len(before)+len(after))
	if !file.Binary {
		redactor := r.store.Known().Redactor()
		diff.Hunks = hunksOf(linesOf(before), linesOf(after))
		judge(diff.Hunks, linesOf(before), linesOf(after), linesOf(now))
		diff.Old.Lines, diff.Old.NoFinalNewline = RedactedLines(redactor, before), lacksFinalNewline(before)
		diff.New.Lines, diff.New.NoFinalNewline = RedactedLines(redactor, after), lacksFinalNewline(after)
		// An SVG is text, and so is drawn from what is shown of it.
		before, after = strings.Join(diff.Old.Lines, "\n"), strings.Join(diff.New.Lines, "\n")
	}
	diff.Old.Image, diff.New.Image = imageOf(file, before), imageOf(file, after)
	return diff, nil
}

func (r *Reviews) read(ctx context.Context, file changes.File) (before, after string, _ error) {
	var texts [2]string
	versions := []snapshots.Version{file.Old, file.New}
	err := r.changes.Snapshots().ReadEach(ctx, versions, func(i int, content []byte) error {
		texts[i] = string(content)
		return nil
	})
	return texts[0], texts[1], err
}

// workingFile returns a file's bytes or a link's target. It only serves to label hunks.
func workingFile(path string) (content string, exists bool) {
	if target, err := os.Readlink(path); err == nil {
		return filepath.ToSlash(target), true
	}
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	data, _ := userfile.Read(path, userfile.Bytes, snapshots.MaxFileSize) // Its hunks then count as edited.
	return string(data), true
}

func noteOn(file changes.File, size int) string {
	was, is := file.Old.Mode.Git(), file.New.Mode.Git()
	switch {
	case file.Mixed:
		return "This also has edits that were made between the turns, in the same lines."
	case file.Status == changes.Modified && was == objects.Link && is != objects.Link:
		return "A symbolic link became a file."
	case file.Status == changes.Modified && was != objects.Link && is == objects.Link:
		return "A file became a symbolic link."
	case was == objects.Link || is == objects.Link:
		return "A symbolic link."
	case file.Status == changes.Modified && was != is:
		return fmt.Sprintf("Its mode changed from %o to %o.", was, is)
	case size == 0:
		return "An empty file."
	}
	return ""
}

func lacksFinalNewline(text string) bool { return text != "" && !strings.HasSuffix(text, "\n") }

// RedactedLines redacts a text as a whole, since one line may be only the middle of a secret. A
// secret of several lines keeps that many, so that the hunks of the real text fit.
func RedactedLines(redactor *redact.Redactor, text string) []string {
	actual, clean := linesOf(text), linesOf(redactor.String(text))
	lines := clean
	if len(clean) != len(actual) {
		lines = nil
		next := 0
		for _, edit := range editsOf(actual, clean) {
			lines = append(lines, clean[next:min(edit.NewEnd, edit.NewStart+edit.OldEnd-edit.OldStart)]...)
			for len(lines) < edit.OldEnd {
				lines = append(lines, redact.Mark)
			}
			next = edit.NewEnd
		}
		lines = append(lines, clean[next:]...)
	}
	shown := make([]string, len(lines))
	for i, line := range lines {
		shown[i] = strings.TrimSuffix(line, "\n")
	}
	return shown
}

// imageOf returns "" for what is no image. In an img element, an SVG runs no script and loads nothing.
func imageOf(file changes.File, content string) string {
	mediaType := http.DetectContentType([]byte(content[:min(len(content), 512)]))
	switch {
	case !file.Binary && strings.EqualFold(path.Ext(file.Path), ".svg") && strings.Contains(content, "<svg"):
		mediaType = "image/svg+xml"
	case !file.Binary || !strings.HasPrefix(mediaType, "image/"):
		return ""
	}
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString([]byte(content))
}
