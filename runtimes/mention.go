package runtimes

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/markdown"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/repo"
	"github.com/paddock-app/paddock/internal/userfile"
)

// Limits on what mentions add to a prompt.
const (
	maxMentionedText    = 256 << 10
	maxMentionedEntries = 1000
)

var (
	mentionPattern = lazyregexp.New(`(?:^|\s)@(?:"([^"\n]+)"|(\S+))`)
	lineRange      = lazyregexp.New(`^(.+)#L([1-9]\d{0,8})(?:-L?([1-9]\d{0,8}))?$`)
)

// A mention is an @file that names something that exists.
type mention struct {
	// name is as it was typed, and path has its links resolved.
	name, path string
	// first and last are the lines that were asked for, or 0 for all.
	first, last int
}

// mentioned is what a text's mentions add to it.
type mentioned struct {
	text     string
	images   []Image
	warnings []Notice
}

// readMentions reads each @file, for a runtime that doesn't. A name that is no file, such
// as a person's, is only text. Room is how much the prompt may still grow.
func (s *Session) readMentions(text string, room int) (added mentioned) {
	var seen []string
	for _, match := range mentionPattern().FindAllStringSubmatch(text, -1) {
		found, ok := s.findMention(match[1], match[2])
		if !ok || slices.Contains(seen, found.name) {
			continue
		}
		seen = append(seen, found.name)
		content, image, err := s.readMention(found)
		switch {
		case err == nil && len(added.text)+len(content) > room:
			err = fmt.Errorf("the prompt would pass the limit of %d MiB", MaxPromptBytes>>20)
		case err == nil && image != nil:
			added.images = append(added.images, *image)
		case err == nil:
			added.text += content
		}
		if err != nil {
			message := fmt.Sprintf("@%s was not read: %v.", found.name, userfile.Plain(err))
			added.warnings = append(added.warnings, Notice{Code: NoticeWarning, Message: message})
		}
	}
	return added
}

// findMention takes a quoted name as it is, and a bare one also without the punctuation
// that a sentence puts after it.
func (s *Session) findMention(quoted, bare string) (mention, bool) {
	names := []string{quoted}
	if quoted == "" {
		names = []string{bare, strings.TrimRight(bare, `.,;:!?)]}'"`+"`。，")}
	}
	if len(names) == 2 && s.existingPath(names[0]) == s.existingPath(names[1]) {
		names = names[1:] // Windows finds a file also with dots after its name.
	}
	for _, name := range names {
		if path := s.existingPath(name); path != "" {
			return mention{name: name, path: path}, true
		}
		parts := lineRange().FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		if path := s.existingPath(parts[1]); path != "" {
			first, _ := strconv.Atoi(parts[2])
			last, _ := strconv.Atoi(parts[3])
			return mention{name: name, path: path, first: first, last: max(first, last)}, true
		}
	}
	return mention{}, false
}

func (s *Session) existingPath(name string) string {
	// On Windows, even a look at \\host\share would send the user's login there.
	if name == "" || len(filepath.VolumeName(name)) > len("C:") {
		return ""
	}
	path := filepath.FromSlash(name)
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		path = filepath.Join(proc.Home(s.setup.Environ), rest)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(s.setup.Dir, path)
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

func (s *Session) readMention(m mention) (text string, image *Image, _ error) {
	holds := func(folder string) bool { return repo.Holds(folder, m.path) }
	if !holds(s.setup.Dir) && !slices.ContainsFunc(s.options.ExtraDirs, holds) {
		return "", nil, errors.New("it is outside the working folders")
	}
	info, err := os.Stat(m.path)
	switch {
	case err != nil:
		return "", nil, err
	case info.IsDir():
		listing, err := listFolder(m.path)
		return quoteMention(m.name, listing), nil, err
	case !info.Mode().IsRegular():
		return "", nil, errors.New("it is not an ordinary file")
	}
	data, err := userfile.Read(m.path, userfile.Bytes, MaxImageBytes)
	if err != nil {
		return "", nil, err
	}
	if kind := http.DetectContentType(data); slices.Contains(imageTypes, kind) {
		if !s.can.Images {
			return "", nil, notTaken(s.runtime.Name, "images")
		}
		return "", &Image{MediaType: kind, Data: data}, nil
	}
	text, err = m.lines(bytes.NewReader(data))
	return quoteMention(m.name, text), nil, err
}

// lines returns the part of a text file that the mention asks for.
func (m mention) lines(file io.Reader) (string, error) {
	text, err := userfile.Verbatim(file, 2*MaxImageBytes)
	if err != nil {
		return "", errors.New("it is neither text nor an image")
	}
	if m.first > 0 {
		lines := slices.Collect(strings.Lines(text))
		if m.first > len(lines) {
			return "", fmt.Errorf("it ends at line %d", len(lines))
		}
		text = strings.Join(lines[m.first-1:min(m.last, len(lines))], "")
	}
	if len(text) > maxMentionedText {
		return "", fmt.Errorf("it is larger than %d KiB; name some lines, as in @file#L1-200", maxMentionedText>>10)
	}
	return text, nil
}

func listFolder(path string) (string, error) {
	entries, err := os.ReadDir(path)
	var names []string
	for _, entry := range entries[:min(len(entries), maxMentionedEntries)] {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	if more := len(entries) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("(and %d more)", more))
	}
	return strings.Join(names, "\n"), err
}

func quoteMention(name, content string) string {
	return fmt.Sprintf("\n\nContents of %q:\n%s", name, markdown.CodeBlock("", content))
}
