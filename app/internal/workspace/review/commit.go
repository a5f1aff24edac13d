package review

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
)

// A CommitPlan is what a commit of a scope's files would involve.
type CommitPlan struct {
	// Branch is empty on a detached HEAD.
	Branch string       `json:"branch"`
	Files  []CommitFile `json:"files"`
	// Unapproved lists what the commit would run that the user has to agree to first, and Why says why.
	// Hooks are never skipped: without that agreement there is no commit.
	Unapproved []string `json:"unapproved"`
	Why        string   `json:"why"`
}

// PlanCommit changes nothing, and runs nothing that the repository configures.
func (r *Reviews) PlanCommit(ctx context.Context, scope Scope) (CommitPlan, error) {
	plan, _, err := r.planCommit(ctx, scope)
	return plan, err
}

func (r *Reviews) planCommit(ctx context.Context, scope Scope) (plan CommitPlan, c checkout, _ error) {
	l, err := r.list(ctx, scope)
	if err != nil {
		return plan, c, err
	}
	if len(l.Files)+len(l.Skipped) == 0 {
		return plan, c, problem.Invalidf("there are no changes to commit")
	}
	if c, err = openCheckout(ctx, l.Root); err != nil {
		return plan, c, err
	}
	plan.Branch = c.branch(ctx)
	listed := map[string]bool{}
	for _, file := range l.Files {
		listed[file.Path] = true
		plan.Files = append(plan.Files, c.describe(file.Path))
	}
	for _, skipped := range l.Skipped {
		if file := c.describe(skipped.Path); !listed[file.Path] {
			file.Caution = "Not shown in the review (" + string(skipped.Reason) + ")"
			plan.Files = append(plan.Files, file)
		}
	}
	unapproved, why, err := r.unapproved(ctx, scope.SessionID, c)
	plan.Unapproved, plan.Why = []string{}, why
	for _, name := range unapproved {
		plan.Unapproved = append(plan.Unapproved, r.store.Known().Redactor().String(name))
	}
	return plan, c, err
}

// unapproved returns all of an untrusted repository's programs. Trust is in the repository as the
// user knew it, so of a trusted one it returns the hooks that the agent may have changed.
func (r *Reviews) unapproved(ctx context.Context, sessionID string, c checkout) (names []string, why string, _ error) {
	programs, err := c.programs(ctx)
	if err != nil || len(programs) == 0 {
		return nil, "", err
	}
	session, err := r.store.Session(ctx, sessionID)
	if err != nil {
		return nil, "", err
	}
	trusted, err := r.trust.Covers(ctx, c.root)
	if err != nil {
		return nil, "", err
	}
	if !trusted {
		for _, p := range programs {
			names = append(names, p.name)
		}
		return names, "You have not trusted this repository, and a commit runs these with your permissions:", nil
	}
	whole, err := r.list(ctx, Scope{SessionID: sessionID})
	var changed []string
	for _, file := range whole.Files {
		changed = append(changed, file.Path)
	}
	why = "These hooks have changed since the session began, and a commit runs them with your permissions:"
	return changedHooks(programs, changed, session.StartedAt), why, err
}

// A CommitRequest chooses among the files of a [CommitPlan].
type CommitRequest struct {
	Scope   Scope    `json:"scope"`
	Paths   []string `json:"paths"`
	Message string   `json:"message"`
	// Approved is the plan's Unapproved, once the user has agreed.
	Approved []string `json:"approved"`
}

// Commit commits files as they are now, with the user's identity, hooks and signing. Whatever
// else is staged stays so. If a hook fails, the error is its output.
func (r *Reviews) Commit(ctx context.Context, request CommitRequest) (Commit, error) {
	if len(request.Paths) == 0 || strings.TrimSpace(request.Message) == "" {
		return Commit{}, problem.Invalidf("a commit needs a message and at least one file")
	}
	plan, c, err := r.planCommit(ctx, request.Scope)
	if err != nil {
		return Commit{}, err
	}
	for _, name := range plan.Unapproved {
		if !slices.Contains(request.Approved, name) {
			return Commit{}, problem.Invalidf("the commit would run %s, which you have not agreed to", name)
		}
	}
	commit, err := c.commit(ctx, request.Paths, request.Message)
	redactor := r.store.Known().Redactor()
	if err != nil {
		return Commit{}, errors.New(redactor.String(err.Error()))
	}
	commit.Output = redactor.String(commit.Output)
	return commit, nil
}
