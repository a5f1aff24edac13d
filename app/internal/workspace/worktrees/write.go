package worktrees

import (
	"context"
	"fmt"
	"os"
	"strings"
)

// An update takes working files from one tree to another.
type update struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// write changes only the files in which the trees differ, and none if one of those is not as in From.
// It calls begin just before the first.
func (c checkout) write(ctx context.Context, u update, begin func() error) error {
	differences, err := c.diff(ctx, u.From, u.To)
	if err != nil {
		return err
	}
	affected, err := c.inTheWay(differences)
	if err != nil {
		return err
	}
	indexed, discard, err := c.withIndex(ctx, u.From)
	defer discard()
	if err != nil {
		return err
	}
	now, err := indexed.stage(ctx, affected)
	if err != nil {
		return err
	}
	if now != u.From {
		return fmt.Errorf("files in %s changed just now, so none was written: try again", c.dir)
	}
	if err := begin(); err != nil {
		return err
	}
	_, err = indexed.withPrograms.Run(ctx,
		"read-tree", "-m", "-u", "--no-recurse-submodules", "--no-sparse-checkout", u.From, u.To)
	return err
}

// rewriteLost writes the files that an interrupted write left missing or empty. Each of the
// others is whole, as in one tree or the other.
func (c checkout) rewriteLost(ctx context.Context, u update) error {
	differences, err := c.diff(ctx, u.From, u.To)
	if err != nil {
		return nil //nolint:nilerr // Git has collected the trees, so the kill was weeks ago.
	}
	var lost strings.Builder
	for _, d := range differences {
		if !d.writesFile() || c.blocker(d.path) != "" {
			continue
		}
		if info, err := os.Lstat(c.abs(d.path)); err != nil || info.Mode().IsRegular() && info.Size() == 0 {
			lost.WriteString(d.path + "\x00")
		}
	}
	indexed, discard, err := c.withIndex(ctx, u.To)
	defer discard()
	if err == nil {
		_, err = indexed.withPrograms.Feed(ctx, lost.String(), "checkout-index", "--force", "-z", "--stdin")
	}
	return err
}

// setIndex gives some paths of the index their new versions, and leaves what else is staged.
func (c checkout) setIndex(ctx context.Context, differences []difference) error {
	var entries strings.Builder
	written := map[string]bool{}
	for _, d := range differences {
		entries.WriteString(indexEntry(d.newMode, d.newID, d.path))
		written[d.path] = d.writesFile()
	}
	skipped, assumed, err := c.hiddenAmong(ctx, written)
	if err != nil {
		return err
	}
	if err := c.updateIndex(ctx, entries.String(), "--index-info"); err != nil {
		return err
	}
	if err := c.updateIndex(ctx, skipped, "--skip-worktree", "--stdin"); err != nil {
		return err
	}
	if err := c.updateIndex(ctx, assumed, "--assume-unchanged", "--stdin"); err != nil {
		return err
	}
	c.refreshIndex(ctx)
	return nil
}

// hiddenAmong returns the paths that are marked skip-worktree and assume-unchanged, each with a NUL
// after it. People keep private edits out of their commits that way, and a new entry has neither mark.
func (c checkout) hiddenAmong(ctx context.Context, paths map[string]bool) (skipped, assumed string, _ error) {
	entries, err := c.List(ctx, "ls-files", "-z", "-v")
	for _, entry := range entries {
		tag, path, _ := strings.Cut(entry, " ")
		if paths[path] && strings.EqualFold(tag, "S") {
			skipped += path + "\x00"
		}
		if paths[path] && tag != strings.ToUpper(tag) {
			assumed += path + "\x00"
		}
	}
	return skipped, assumed, err
}

// refreshIndex only makes the next "git status" quick.
func (c checkout) refreshIndex(ctx context.Context) {
	_, _ = c.withPrograms.Run(ctx, "update-index", "-q", "--unmerged", "--refresh")
}

// onlyStaged returns a path whose staged version is in none of the trees, or "".
func (c checkout) onlyStaged(ctx context.Context, paths []string, trees ...string) (string, error) {
	for _, tree := range trees {
		differing, err := c.List(ctx, "diff-index", "--cached", "--name-only", "--ita-invisible-in-index", "-z", tree)
		if err != nil {
			return "", err
		}
		if paths = common(paths, differing); len(paths) == 0 {
			return "", nil
		}
	}
	return paths[0], nil
}

func common(a, b []string) (both []string) {
	inB := setOf(b)
	for _, path := range a {
		if inB[path] {
			both = append(both, path)
		}
	}
	return both
}
