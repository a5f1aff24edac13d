package store

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A Filter picks sessions. Its zero value picks all.
type Filter struct {
	Runtime string
	// Project is a folder's absolute path, which takes in the folders below it,
	// or just its name.
	Project string
	// Since and Until bound the time in which a session was active, a message was
	// written or a request was made.
	Since, Until time.Time
	Starred      bool
	// Limit and Offset cut a page out of a list.
	Limit, Offset int
}

// where picks among the sessions s, at any time. Transcripts come from Windows
// too, so either separator counts.
func (f Filter) where() (condition string, args []any) {
	conditions := []string{"true"}
	if f.Runtime != "" {
		conditions, args = append(conditions, `s.runtime = ?`), append(args, f.Runtime)
	}
	if f.Project != "" {
		const dir = `(replace(s.cwd, '\', '/') || '/')`
		project := withSlashes(f.Project)
		conditions, args = append(conditions, `(instr(`+dir+`, ?) = 1 OR substr(`+dir+`, -length(?)) = ?)`), append(args, project, "/"+project, "/"+project)
	}
	if f.Starred {
		conditions = append(conditions, `s.starred`)
	}
	return strings.Join(conditions, " AND "), args
}

// active is where for the sessions that were active in the filter's time.
func (f Filter) active() (condition string, args []any) {
	condition, args = f.where()
	if !f.Since.IsZero() {
		condition, args = condition+` AND s.updated_at >= ?`, append(args, f.Since.UnixMilli())
	}
	if !f.Until.IsZero() {
		condition, args = condition+` AND s.started_at <= ?`, append(args, f.Until.UnixMilli())
	}
	return condition, args
}

func (f Filter) span() span {
	s := span{f.Since.UnixMilli(), math.MaxInt64}
	if !f.Until.IsZero() {
		s.to = f.Until.UnixMilli()
	}
	return s
}

// withSlashes returns a folder's path with forward slashes, and one at the end.
func withSlashes(path string) string {
	return strings.TrimSuffix(strings.ReplaceAll(path, `\`, "/"), "/") + "/"
}

// within reports whether a path is one of the folders, or below one.
func within(path string, folders []string) bool {
	return path != "" && slices.ContainsFunc(folders, func(folder string) bool {
		path, folder := withSlashes(path), withSlashes(folder)
		if runtime.GOOS == "windows" {
			path, folder = strings.ToLower(path), strings.ToLower(folder)
		}
		return strings.HasPrefix(path, folder)
	})
}
