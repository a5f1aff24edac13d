package filesearch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/paddock-app/paddock/internal/gitignore"
	"github.com/paddock-app/paddock/internal/userfile"
)

const (
	// maxFiles bounds the memory and time for a folder such as /. The deepest paths are left out.
	maxFiles = 500_000

	// A change this soon after the one before may leave a folder's time as it was.
	timeResolution = 2 * time.Second
)

var versionControl = []string{".git", ".hg", ".jj", ".svn"}

// A listing is a tree at one moment. It is never changed, so searches read it without a lock.
type listing struct {
	folders map[string]*folder // By prefix: "" for the top, else the path and a slash.
	files   [][]file           // Those of each folder, the shallowest first.
	outer   *gitignore.Rules   // The rules from above the top.
}

// A folder is what one directory held when it was read.
type folder struct {
	stamp      stamp
	inherited  *gitignore.Rules
	rules      *gitignore.Rules // The inherited ones, unless it has a .gitignore.
	hasIgnore  bool
	files      []file
	subfolders []string
}

// A stamp tells whether a file or folder may have changed.
type stamp struct {
	modified time.Time
	size     int64
	settled  bool
}

func stampOf(info os.FileInfo) stamp {
	modified := info.ModTime()
	return stamp{modified: modified, size: info.Size(), settled: time.Since(modified).Abs() > timeResolution}
}

func (s stamp) holds(now stamp) bool {
	return s.settled && s.modified.Equal(now.modified) && s.size == now.size
}

// list walks the tree breadth first. It reads only the folders that changed since previous.
func list(dir string, previous listing) (listing, error) {
	top, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return listing{}, fmt.Errorf("list the folder's files: %w", userfile.Plain(err))
	}
	outer, fromCheckout := outerRules(top, previous.outer)
	w := walk{top: top, fromCheckout: fromCheckout}
	next := listing{folders: make(map[string]*folder, len(previous.folders)), outer: outer}

	type visit struct {
		prefix    string
		inherited *gitignore.Rules
	}
	queue := []visit{{inherited: outer}}
	for i, count := 0, 0; i < len(queue) && count < maxFiles; i++ {
		prefix := queue[i].prefix
		f := w.folder(prefix, queue[i].inherited, previous.folders[prefix])
		next.folders[prefix] = f
		next.files = append(next.files, f.files)
		count += len(f.files)
		for _, subfolder := range f.subfolders {
			queue = append(queue, visit{prefix: subfolder, inherited: f.rules})
		}
	}
	return next, nil
}

type walk struct {
	top          string
	fromCheckout string // The prefix of top within its checkout, to which rules are relative.
}

// folder returns known if that is still true, and reads the folder otherwise. A folder that
// can't be read is empty.
func (w walk) folder(prefix string, inherited *gitignore.Rules, known *folder) *folder {
	dir := w.top + string(filepath.Separator) + filepath.FromSlash(prefix)
	info, err := os.Stat(dir)
	if err != nil {
		return &folder{}
	}
	f := &folder{stamp: stampOf(info), inherited: inherited, rules: inherited}
	if known == nil {
		known = &folder{}
	}
	unchanged := known.stamp.holds(f.stamp) && known.inherited == inherited
	if known.hasIgnore || !unchanged {
		f.rules = gitignore.Read(dir+".gitignore", w.fromCheckout+prefix, inherited, known.rules)
		f.hasIgnore = f.rules != inherited
	}
	if unchanged && known.rules == f.rules {
		return known
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if slices.Contains(versionControl, name) || !typeable(name) {
			continue
		}
		path := prefix + name
		if f.rules.Match(w.fromCheckout+path, name, entry.IsDir()) {
			continue
		}
		if entry.IsDir() { // A link is listed, and not followed.
			path += "/"
			f.subfolders = append(f.subfolders, path)
		}
		f.files = append(f.files, newFile(path, len(prefix)))
	}
	return f
}

// typeable reports whether a name can stand in a prompt.
func typeable(name string) bool {
	return utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
}
