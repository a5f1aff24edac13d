// Package custom reads a source of the user's own: the files that match a glob, each of which
// a transform turns into a session. The transform is untrusted, and so is what it returns.
package custom

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

const (
	// maxFileBytes leaves a script room to parse a file in the sandbox's memory.
	maxFileBytes = 16 << 20
	// maxDepth is how many folders "**" stands for at most.
	maxDepth = 6
)

// A Reader is a [transcript.Reader].
type Reader struct {
	// Name is the source's. It keeps its steps apart from those of other sources.
	Name string
	// Glob has slashes. It is absolute or starts with "~/", which also stands for each added home.
	Glob string
	// Transform runs the user's code on a state, which is JSON.
	Transform func(ctx context.Context, state []byte) ([]byte, error)
	// Version changes when that code does, which has each file read again.
	Version int64
}

// CheckGlob says what is wrong with a glob.
func CheckGlob(glob string) error {
	_, syntaxErr := filepath.Match(glob, "")
	switch {
	case !strings.HasPrefix(glob, "~/") && !filepath.IsAbs(glob):
		return errors.New("it must start with ~/ or be an absolute path")
	case syntaxErr != nil:
		return errors.New("it has a [ that is not closed")
	case strings.Contains(glob, "{"):
		return errors.New("braces are not supported: use *, **, ? or [a-z]")
	case strings.Count(glob, "**") > 1 || strings.Count(glob, "**") != strings.Count(glob, "/**/"):
		return errors.New("** can stand once, for whole folders, as in logs/**/*.json")
	case strings.HasSuffix(glob, "/"):
		return errors.New("it must end in the names of files, as in logs/*.json")
	}
	return nil
}

// Patterns implements [transcript.Reader].
func (r Reader) Patterns(place transcript.Place) []transcript.Pattern {
	fixed := len(r.Glob)
	if wildcard := strings.IndexAny(r.Glob, "*?["); wildcard >= 0 {
		fixed = wildcard
	}
	fixed = strings.LastIndex(r.Glob[:fixed], "/") + 1
	dir, glob := filepath.Clean(r.Glob[:fixed]), r.Glob[fixed:]
	if inHome, ok := strings.CutPrefix(r.Glob[:fixed], "~/"); ok {
		dir = filepath.Join(proc.Home(place.Environ), inHome)
	}
	var globs []string
	for depth := range maxDepth + 1 {
		globs = append(globs, strings.Replace(glob, "**/", strings.Repeat("*/", depth), 1))
	}
	return reading.Patterns([]string{dir}, globs...)
}

// Sources names a file by its path below the glob's fixed folder.
func (r Reader) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	patterns := r.Patterns(place)
	return reading.ListFiles(patterns, func(source *transcript.Source) {
		relative, _ := filepath.Rel(patterns[0].Dir, source.Path)
		source.Name = filepath.ToSlash(relative)
		source.HasLocalName = true
		source.Stamp.Modified += r.Version % 1e6 // That is under a millisecond.
	})
}

// Read implements [transcript.Reader].
func (r Reader) Read(ctx context.Context, source transcript.Source, _ []byte) iter.Seq2[*transcript.Batch, error] {
	return transcript.ReadWhole(func(b *transcript.Batch) error {
		file, err := os.Open(source.Path)
		if err != nil {
			return err
		}
		defer file.Close()
		text, err := userfile.Verbatim(file, maxFileBytes)
		if err != nil {
			return transcript.Lasting(err)
		}
		returned, err := r.Transform(ctx, reading.JSON(map[string]string{"path": source.Path, "text": text}))
		if err != nil {
			return err
		}
		if err := r.addSession(returned, source, b); err != nil {
			return transcript.Lasting(fmt.Errorf("the transform's result: %w", err))
		}
		return nil
	})
}
