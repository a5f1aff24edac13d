package store

import (
	"math"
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
		condition, values := inProject(f.Project)
		conditions, args = append(conditions, condition), append(args, values...)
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
