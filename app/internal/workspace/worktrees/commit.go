package worktrees

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/git"
)

type identity struct{ name, email string }

func (i identity) env() []string {
	return []string{
		"GIT_AUTHOR_NAME=" + i.name, "GIT_AUTHOR_EMAIL=" + i.email,
		"GIT_COMMITTER_NAME=" + i.name, "GIT_COMMITTER_EMAIL=" + i.email,
	}
}

var errNoIdentity = errors.New(`git does not know who you are, so nothing was committed or merged. Tell it:
  git config --global user.name "Your Name"
  git config --global user.email you@example.com`)

func (c checkout) identity(ctx context.Context) (identity, error) {
	line, err := c.Line(ctx, "var", "GIT_COMMITTER_IDENT")
	if git.ExitCode(err) > 0 {
		return identity{}, errNoIdentity
	}
	name, rest, _ := strings.Cut(line, " <")
	email, _, _ := strings.Cut(rest, ">")
	return identity{name: name, email: email}, err
}

// commitWork commits what is uncommitted in a worktree and its submodules, and returns its work
// after that. The uncommitted work that it was started with is left out, unless everything is set.
func (r *repository) commitWork(
	ctx context.Context, record *record, w work, message string, everything bool,
) (work, error) {
	files := r.checkout(record.path())
	w, err := r.commitSubmodules(ctx, record, w, message)
	if err != nil {
		return w, err
	}
	tree := w.own
	if everything {
		tree = w.all
	}
	differences, err := files.diff(ctx, w.tip, tree)
	if err != nil || len(differences) == 0 && len(w.parents) == 1 {
		return w, err
	}
	if _, err := files.identity(ctx); err != nil {
		return w, err
	}
	if err := r.checkFilters(ctx, files, pathsOf(differences)); err != nil {
		return w, err
	}
	if err := files.commit(ctx, tree, r.messageFor(ctx, record, message)); err != nil {
		return w, fmt.Errorf("commit the work in %s: %w", record.Name, r.redacted(err))
	}
	return r.collect(ctx, record)
}

func (c checkout) commit(ctx context.Context, tree, message string) error {
	if _, err := c.Run(ctx, "read-tree", "--reset", "--no-recurse-submodules", tree); err != nil {
		return err
	}
	_, err := c.withPrograms.Feed(ctx, message, "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	return err
}

// messageFor falls back on the title of the worktree's first session.
func (r *repository) messageFor(ctx context.Context, record *record, given string) string {
	if strings.TrimSpace(given) != "" {
		return given
	}
	sessions, _ := r.Sessions(ctx, record.worktree()) // The name serves too.
	for _, session := range slices.Backward(sessions) {
		if title := []rune(strings.TrimSpace(session.Title)); len(title) > 0 {
			return string(title[:min(len(title), 72)])
		}
	}
	return "Work from the worktree " + record.Name
}

// checkFilters refuses files whose filter is off. Without it, a file that is kept encrypted
// would be committed in plain text.
func (r *repository) checkFilters(ctx context.Context, c checkout, paths []string) error {
	if r.trusted && !r.lacksLFS || len(paths) == 0 {
		return nil
	}
	out, err := c.Feed(ctx, strings.Join(paths, "\x00")+"\x00", "check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return err
	}
	checked := map[string]bool{"unspecified": true, "unset": true, "set": true}
	for fields := range slices.Chunk(strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), 3) {
		path, filter := fields[0], fields[2]
		if checked[filter] {
			continue
		}
		checked[filter] = true
		if filter == "lfs" && r.lacksLFS {
			return fmt.Errorf("%s is kept in Git LFS, which is not installed: install git-lfs", path)
		}
		keys, _ := c.Run(ctx, "config", "--local", "--includes", "--name-only", "--get-regexp", `^filter\.`)
		if !r.trusted && strings.Contains(keys, "filter."+filter+".") {
			return fmt.Errorf("%s needs the repository's filter %q, which runs only with trust: %s",
				path, filter, r.howToTrust())
		}
	}
	return nil
}

func (r *repository) howToTrust() string { return "paddock trust add " + r.root }

// noteSkippedPrograms tells of the hooks and the signing that a commit goes without, for lack of trust.
func (r *repository) noteSkippedPrograms(ctx context.Context, c checkout) []string {
	if r.trusted {
		return nil
	}
	hooks, _ := os.ReadDir(c.hooksDir(ctx))
	isHook := func(entry os.DirEntry) bool { return !strings.HasSuffix(entry.Name(), ".sample") }
	configured, _ := c.Run(ctx, "config", "--get-regexp", `^hook\..*\.command$`)
	if !slices.ContainsFunc(hooks, isHook) && configured == "" && !c.signs(ctx) {
		return nil
	}
	return []string{"Git's hooks and signing are off, because the repository is not trusted: " + r.howToTrust()}
}

// These only read the config, which the other way of running git overrides.

func (c checkout) hooksDir(ctx context.Context) string {
	dir, _ := c.AsUser().Line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return dir
}

func (c checkout) signs(ctx context.Context) bool {
	value, _ := c.AsUser().Line(ctx, "config", "--type=bool", "commit.gpgSign")
	return value == "true"
}

// runHook returns a note if the hook fails. What it follows has happened by then.
func (r *repository) runHook(ctx context.Context, c checkout, name string, args ...string) []string {
	if !r.trusted {
		return nil
	}
	_, err := c.withPrograms.Run(ctx, append([]string{"hook", "run", "--ignore-missing", name, "--"}, args...)...)
	if err != nil {
		return []string{fmt.Sprintf("The %s hook failed: %v", name, r.redacted(err))}
	}
	return nil
}
