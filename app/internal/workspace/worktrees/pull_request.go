package worktrees

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
)

// A PullRequest is what opening one did, or would do.
type PullRequest struct {
	Branch string `json:"branch"`
	Remote string `json:"remote"`
	// Base is empty where it is left to the remote's default.
	Base  string   `json:"base"`
	Files []string `json:"files"`
	// URL is empty in a preview, and without gh.
	URL string `json:"url"`
	// NeedsTrust is the folder to trust first, if any: a push runs programs that git's config names.
	NeedsTrust string   `json:"needsTrust,omitempty"`
	Notes      []string `json:"notes"`
}

// PreviewPullRequest returns what OpenPullRequest would push, and changes nothing.
func (w Worktrees) PreviewPullRequest(ctx context.Context, dir, name string) (PullRequest, error) {
	r, record, err := w.lockLive(ctx, dir, name)
	if err != nil {
		return PullRequest{}, err
	}
	defer r.unlock()
	request, _, err := r.planPullRequest(ctx, record)
	return request, err
}

// OpenPullRequest commits all of a worktree's work, pushes its branch, and opens a pull request
// through gh, if that is installed. Where the branch has one already, it returns that.
func (w Worktrees) OpenPullRequest(ctx context.Context, dir, name, message string) (PullRequest, error) {
	files, request, err := w.commitForPush(ctx, dir, name, message)
	if err != nil {
		return request, err
	}
	ref := "refs/heads/" + request.Branch
	if _, err := files.withPrograms.Run(ctx, "push", "--set-upstream", "--", request.Remote, ref+":"+ref); err != nil {
		return request, fmt.Errorf("the work is committed, but not pushed: %w", w.redacted(err))
	}
	gh, err := locate.Find("gh", os.Environ())
	if err != nil {
		request.Notes = append(request.Notes,
			"gh is not installed, so open the pull request yourself, or install it from https://cli.github.com")
		return request, nil //nolint:nilerr // The push is of use without it.
	}
	args := []string{"pr", "create", "--fill"}
	if request.Base != "" {
		args = append(args, "--base="+request.Base)
	}
	out, err := proc.Capture(ctx, gh.Spec(files.dir, append(os.Environ(), "GH_PROMPT_DISABLED=1"), args...))
	if err != nil {
		return request, err
	}
	if !out.Exit.Success() && !strings.Contains(out.Stderr, "already exists") {
		return request, fmt.Errorf("%s is pushed, but gh opened no pull request: %s",
			request.Branch, w.redact(out.Stderr))
	}
	request.URL = webAddress().FindString(out.Stdout + "\n" + out.Stderr)
	return request, nil
}

var webAddress = lazyregexp.New(`(?m)^https?://\S+`)

// commitForPush holds the lock only while nothing waits for the network.
func (w Worktrees) commitForPush(ctx context.Context, dir, name, message string) (checkout, PullRequest, error) {
	r, record, err := w.lockLive(ctx, dir, name)
	if err != nil {
		return checkout{}, PullRequest{}, err
	}
	defer r.unlock()
	request, work, err := r.planPullRequest(ctx, record)
	switch {
	case err != nil:
	case !r.trusted:
		err = fmt.Errorf("a push runs the repository's hooks and helpers, so trust it first: %s", r.howToTrust())
	default:
		_, err = r.commitWork(ctx, record, work, message, true)
	}
	return r.checkout(record.path()), request, err
}

func (r *repository) planPullRequest(ctx context.Context, record *record) (request PullRequest, w work, err error) {
	if err := r.checkIdle(ctx, record, false); err != nil {
		return request, w, err
	}
	if request.Branch = branchIn(record.admin()); request.Branch == "" {
		return request, w, fmt.Errorf("%s is on no branch: run \"git switch -c NAME\" there", record.path())
	}
	origin := r.originOf(record)
	base := origin.branch(ctx)
	if request.Remote, err = origin.remoteFor(ctx, base); err != nil {
		return request, w, err
	}
	if w, err = r.collect(ctx, record); err != nil {
		return request, w, err
	}
	// The push also publishes the origin's commits that the remote lacks.
	against := "HEAD"
	if tracking := "refs/remotes/" + request.Remote + "/" + base; origin.has(ctx, tracking) {
		request.Base, against = base, tracking
	}
	fork, err := origin.Line(ctx, append([]string{"merge-base", against}, w.parents...)...)
	if err != nil {
		return request, w, err
	}
	differences, err := origin.diff(ctx, fork, w.all)
	request.Files = pathsOf(differences)
	request.Notes = append([]string{}, w.notes...)
	for _, name := range w.submodules() {
		request.Notes = append(request.Notes, "The submodule "+name+" has work of its own: push that yourself.")
		if !slices.Contains(request.Files, name) {
			request.Files = append(request.Files, name)
		}
	}
	if !r.trusted {
		request.NeedsTrust = r.root
	}
	if err == nil && len(request.Files) == 0 {
		err = fmt.Errorf("the worktree %s has no changes to propose", record.Name)
	}
	return request, w, err
}

// remoteFor returns the remote to which git would push a branch.
func (c checkout) remoteFor(ctx context.Context, branch string) (string, error) {
	out, err := c.Run(ctx, "remote")
	if err != nil {
		return "", err
	}
	remotes := strings.Fields(out)
	keys := []string{"branch." + branch + ".pushRemote", "remote.pushDefault", "branch." + branch + ".remote"}
	for _, key := range keys {
		if remote, _ := c.Line(ctx, "config", key); slices.Contains(remotes, remote) {
			return remote, nil
		}
	}
	switch {
	case slices.Contains(remotes, "origin"):
		return "origin", nil
	case len(remotes) == 0:
		return "", fmt.Errorf(`%s has no remote to push to: add one with "git remote add"`, c.dir)
	case len(remotes) > 1:
		return "", fmt.Errorf(`%s has several remotes: choose one with "git config remote.pushDefault NAME"`, c.dir)
	}
	return remotes[0], nil
}
