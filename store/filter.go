package store

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/store/usage"
)

// DefaultAccount names the account that an agent uses by itself.
const DefaultAccount = usage.DefaultAccount

// A Filter picks sessions. Its zero value picks all.
type Filter struct {
	// IDs, unless it is nil, keeps to these sessions.
	IDs []string
	// Except leaves these sessions out.
	Except  []string
	Runtime string
	// Account is a name in any letter case, or [DefaultAccount].
	Account string
	// Project is a folder's absolute path, which takes in the folders below it, or just
	// its name. A session is in it if its root or its own folder is.
	Project string
	// Machine is a name in any letter case, or [ThisMachine]. It takes in the machine's other names.
	Machine string
	// Root keeps to the sessions that have exactly this root: on Machine, else on this machine.
	Root string
	// Agent is the name of a saved agent, and API that of a saved API, in any letter case.
	Agent, API string
	// Since and Until bound the time in which a session was active, a message was
	// written or a request was made.
	Since, Until time.Time
	Starred      bool
	// Inbox leaves out the scripted and the archived sessions.
	Inbox bool
	// Archived keeps to the archived sessions.
	Archived bool
	// Limit and Offset cut a page out of a list.
	Limit, Offset int
}

// A clause is a condition in SQL, with its arguments.
type clause struct {
	sql  string
	args []any
}

func (c *clause) and(condition string, args ...any) {
	c.sql += " AND " + condition
	c.args = append(c.args, args...)
}

// where picks among the sessions s, at any time.
func (f Filter) where() (condition string, args []any) {
	c := f.clause()
	return c.sql, c.args
}

func (f Filter) clause() clause {
	c := clause{sql: "true"}
	if f.IDs != nil {
		c.and(`s.id IN (SELECT value FROM json_each(?))`, asJSON(f.IDs))
	}
	if len(f.Except) > 0 {
		c.and(`s.id NOT IN (SELECT value FROM json_each(?))`, asJSON(f.Except))
	}
	if f.Runtime != "" {
		c.and(`s.runtime = ?`, f.Runtime)
	}
	if f.Account != "" {
		c.and(`iif(s.account = '', ?, s.account) GLOB ?`, DefaultAccount, anyCase(f.Account))
	}
	if f.Project != "" {
		byRoot := inProject("s.root", f.Project)
		byDir := inProject("s.cwd", f.Project)
		c.and(`(`+byRoot.sql+` OR s.cwd != s.root AND `+byDir.sql+`)`, slices.Concat(byRoot.args, byDir.args)...)
	}
	if f.Root != "" {
		same := isFolder("s.root", f.Root)
		c.and(same.sql, same.args...)
		f.Machine = cmp.Or(f.Machine, ThisMachine)
	}
	if strings.EqualFold(f.Machine, ThisMachine) {
		c.and(`s.machine = ''`)
	} else if f.Machine != "" {
		name := anyCase(f.Machine)
		c.and(`(s.machine GLOB ? OR s.machine IN (SELECT other.machine
			FROM machine_histories named JOIN machine_histories other USING (identity)
			WHERE named.machine GLOB ?))`, name, name)
	}
	if f.Agent != "" {
		c.and(`s.id IN (SELECT session_id FROM picks WHERE agent GLOB ?)`, anyCase(f.Agent))
	}
	if f.API != "" {
		c.and(`s.id IN (SELECT session_id FROM picks, json_each(apis) WHERE value GLOB ?)`, anyCase(f.API))
	}
	if f.Starred {
		c.and(`s.starred`)
	}
	if f.Inbox {
		c.and(`NOT s.scripted AND NOT s.archived`)
	}
	if f.Archived {
		c.and(`s.archived`)
	}
	return c
}

// active is where for the sessions that were active in the filter's time.
func (f Filter) active() (condition string, args []any) {
	c := f.clause()
	if !f.Since.IsZero() {
		c.and(`s.updated_at >= ?`, f.Since.UnixMilli())
	}
	if !f.Until.IsZero() {
		c.and(`s.started_at <= ?`, f.Until.UnixMilli())
	}
	return c.sql, c.args
}

func (f Filter) span() span {
	s := span{from: f.Since.UnixMilli(), to: math.MaxInt64}
	if !f.Until.IsZero() {
		s.to = f.Until.UnixMilli()
	}
	return s
}
