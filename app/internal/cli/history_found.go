package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/internal/folders"
	"github.com/paddock-app/paddock/runtimes"
)

func (c *cli) showSessions(sessions []history.Session) {
	names := placeNames(sessions, func(s history.Session) sessionFolder {
		return sessionFolder{machine: s.Machine, dir: s.Dir}
	})
	var rows [][]string
	for _, s := range sessions {
		title := printable(s.Title)
		if s.Starred {
			title = "★ " + title
		}
		if s.Status != "" && s.Status != runtimes.StatusCompleted {
			title = c.out.status(s.Status) + ": " + title
		}
		folder := names[sessionFolder{machine: s.Machine, dir: s.Dir}]
		rows = append(rows, []string{
			shortID(s.ID), s.Runtime, formatTime(s.UpdatedAt), folder, formatCount(s.Usage.Tokens()), title,
		})
	}
	c.tableOr("No sessions.", []string{"session", "runtime", "updated", "folder", "tokens", "title"}, rows)
}

func (c *cli) showHits(found history.Hits) {
	names := placeNames(found.Hits, func(hit history.Hit) sessionFolder {
		return sessionFolder{machine: hit.Machine, dir: hit.Dir}
	})
	hits := bySession(found.Hits)
	for i, hit := range hits {
		if i == 0 || hit.SessionID != hits[i-1].SessionID {
			id := c.out.paint(cyan, shortID(hit.SessionID))
			folder := names[sessionFolder{machine: hit.Machine, dir: hit.Dir}]
			c.out.line(id + " " + c.out.paint(bold, hit.Title) + " " + c.out.paint(faint, folder))
		}
		place := string(hit.Role)
		if hit.InTitle {
			place = "title"
		}
		lead := fmt.Sprintf("  %s %-9s ", formatTime(hit.Timestamp), place)
		if hit.Undone {
			lead += "(undone) "
		}
		c.out.line(c.out.paint(faint, lead) + c.out.snippet(hit))
		if hit.MoreInSession {
			c.out.line(c.out.paint(faint, "  … more with --session "+shortID(hit.SessionID)))
		}
	}
	if len(found.Hits) == 0 {
		c.err.line("Nothing was found.")
	} else if found.More {
		c.err.line("There are more: add --limit 0 for all.")
	}
}

// A sessionFolder is a folder on some machine.
type sessionFolder struct{ machine, dir string }

// placeNames is folderNames for each machine by itself. Another machine's names start with its own, as in scp.
func placeNames[T any](items []T, folderOf func(T) sessionFolder) map[sessionFolder]string {
	dirsByMachine := map[string][]string{}
	for _, item := range items {
		folder := folderOf(item)
		dirsByMachine[folder.machine] = append(dirsByMachine[folder.machine], folder.dir)
	}
	names := map[sessionFolder]string{}
	for machine, dirs := range dirsByMachine {
		for dir, name := range folderNames(dirs, func(dir string) string { return dir }) {
			if machine != "" {
				name = printable(machine) + ":" + name
			}
			names[sessionFolder{machine: machine, dir: dir}] = name
		}
	}
	return names
}

// bySession moves each session's hits up to its first one.
func bySession(hits []history.Hit) []history.Hit {
	first := map[string]int{}
	for i, hit := range slices.Backward(hits) {
		first[hit.SessionID] = i
	}
	return slices.SortedStableFunc(slices.Values(hits), func(a, b history.Hit) int {
		return first[a.SessionID] - first[b.SessionID]
	})
}

// snippet paints the query's words.
func (s *screen) snippet(hit history.Hit) (line string) {
	text, done := []rune(hit.Snippet), 0
	for _, mark := range hit.Marks {
		line += printable(string(text[done:mark[0]])) + s.paint(yellow, string(text[mark[0]:mark[1]]))
		done = mark[1]
	}
	return line + printable(string(text[done:]))
}

// folderNames gives the folder of each item its name, with as many of its parents as
// tell it from the others. Paths may come from any system.
func folderNames[T any](items []T, dirOf func(T) string) map[string]string {
	names, foldersByEnd := map[string]string{}, map[string]map[string]bool{}
	for _, item := range items {
		dir := dirOf(item)
		names[dir] = printable(dir)
		for _, end := range pathEnds(dir) {
			if foldersByEnd[end] == nil {
				foldersByEnd[end] = map[string]bool{}
			}
			foldersByEnd[end][folders.Key(dir)] = true
		}
	}
	for dir := range names {
		ends := pathEnds(dir)
		if i := slices.IndexFunc(ends, func(end string) bool { return len(foldersByEnd[end]) == 1 }); i >= 0 {
			names[dir] = printable(ends[i])
		}
	}
	return names
}

// pathEnds returns "c", "b/c" and "a/b/c" for "/a/b/c".
func pathEnds(path string) (ends []string) {
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	for i := range slices.Backward(parts) {
		ends = append(ends, strings.Join(parts[i:], "/"))
	}
	return ends
}
