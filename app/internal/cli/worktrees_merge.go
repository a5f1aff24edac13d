package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
)

// A worktreeRequest is what a command that commits a worktree's work was given.
type worktreeRequest struct {
	dir, name, message string
	yes, resolve       bool
}

func (r *worktreeRequest) register(cmd *cobra.Command) {
	cmd.Args = takes(1, 1)
	cmd.ValidArgsFunction = completeWorktrees
	cmd.Flags().BoolVarP(&r.yes, "yes", "y", false, "don't ask")
	cmd.Flags().StringVarP(&r.message, "message", "m", "",
		"commit its uncommitted work with this `text` (default: its session's title)")
}

func (c *cli) worktreesMerge(dir *string) *cobra.Command {
	var request worktreeRequest
	cmd := &cobra.Command{
		Use: "merge NAME", Short: "Merge a worktree's work into the checkout that it was made from",
		Example: "  paddock worktrees merge fix-login",
		RunE: c.with(func(ctx context.Context, s *service.Services, args []string) error {
			request.dir, request.name = *dir, args[0]
			return c.mergeWorktree(ctx, s, request)
		}),
	}
	request.register(cmd)
	cmd.Flags().BoolVar(&request.resolve, "resolve", false, "at a conflict, let the worktree's agent resolve it")
	return cmd
}

func (c *cli) mergeWorktree(ctx context.Context, s *service.Services, r worktreeRequest) error {
	err := c.mergeOnce(ctx, s, r)
	if _, isConflict := errors.AsType[*worktrees.ConflictError](err); !isConflict {
		return err
	}
	if _, agentErr := s.Launcher.Resolver(ctx, r.dir, r.name); agentErr != nil {
		return fmt.Errorf("%w\nResolve it with git in the worktree, since %w", err, agentErr)
	}
	person := c.findPerson()
	if !r.resolve && (person == nil || r.yes) {
		return fmt.Errorf("%w\nTo let its agent resolve that: paddock worktrees merge %s --resolve", err, r.name)
	}
	c.complain(err)
	if !r.resolve && !person.confirms(ctx, "Let its agent resolve that, in the worktree?") {
		return exitFailed
	}
	if err := c.resolveConflicts(ctx, s, person, r); err != nil {
		return err
	}
	return c.mergeOnce(ctx, s, r)
}

func (c *cli) mergeOnce(ctx context.Context, s *service.Services, r worktreeRequest) error {
	if !r.yes {
		preview, err := s.Worktrees.PreviewMerge(ctx, r.dir, r.name)
		if err != nil {
			return err
		}
		if len(preview.Files) == 0 {
			c.sayMerged(r.name, preview)
			return nil
		}
		c.sayPaths(preview.Files)
		c.say(preview.Notes...)
		question := fmt.Sprintf("Merge %s into %s?", plural.Count(len(preview.Files), "file"), printable(preview.Into))
		if err := c.agree(ctx, question, "merge these"); err != nil {
			return err
		}
	}
	merged, err := s.Worktrees.Merge(ctx, r.dir, r.name, r.message)
	if err == nil {
		c.sayMerged(r.name, merged)
	}
	return err
}

func (c *cli) sayMerged(name string, merged worktrees.Merged) {
	files := plural.Count(len(merged.Files), "file")
	switch {
	case len(merged.Files) == 0:
		c.say(fmt.Sprintf("%s has nothing that %s lacks.", name, merged.Into))
	case merged.Uncommitted:
		c.say("Merged " + files + " into your working files. Nothing was committed, " +
			"because the work builds on changes that were uncommitted.")
	default:
		c.say(fmt.Sprintf("Merged %s into %s.", files, merged.Into))
	}
	c.say(merged.Notes...)
	c.err.line(c.err.paint(faint, "To remove the worktree: ") + c.err.advice("paddock worktrees rm "+name))
}

func (c *cli) resolveConflicts(ctx context.Context, s *service.Services, p *person, r worktreeRequest) error {
	spec, input, err := s.Launcher.PrepareResolution(ctx, r.dir, r.name)
	if err != nil {
		return err
	}
	if p != nil {
		spec.OnPermission = runs.Ask
	}
	watch, err := c.start(ctx, s, spec, input)
	if err != nil {
		return c.withFix(err)
	}
	defer watch.Close()
	return c.follow(c.untilTheEnd(ctx), watch, follower{output: "text", person: p, owns: true})
}

func (c *cli) worktreesPullRequest(dir *string) *cobra.Command {
	var request worktreeRequest
	cmd := &cobra.Command{
		Use: "pr NAME", Short: "Commit and push a worktree's work, and open a pull request with gh",
		Example: "  paddock worktrees pr fix-login",
		RunE: c.with(func(ctx context.Context, s *service.Services, args []string) error {
			request.dir, request.name = *dir, args[0]
			return c.openPullRequest(ctx, s, request)
		}),
	}
	request.register(cmd)
	return cmd
}

func (c *cli) openPullRequest(ctx context.Context, s *service.Services, r worktreeRequest) error {
	if !r.yes {
		if err := c.confirmPush(ctx, s, r); err != nil {
			return err
		}
	}
	opened, err := s.Worktrees.OpenPullRequest(ctx, r.dir, r.name, r.message)
	if err != nil {
		return err
	}
	c.say(fmt.Sprintf("Pushed %s to %s.", opened.Branch, opened.Remote))
	c.say(opened.Notes...)
	if opened.URL != "" {
		c.out.line(printable(opened.URL))
	}
	return nil
}

func (c *cli) confirmPush(ctx context.Context, s *service.Services, r worktreeRequest) error {
	preview, err := s.Worktrees.PreviewPullRequest(ctx, r.dir, r.name)
	if err != nil {
		return err
	}
	c.sayPaths(preview.Files)
	push := fmt.Sprintf("%s to %s, and open a pull request?", plural.Count(len(preview.Files), "file"), preview.Remote)
	if preview.NeedsTrust == "" {
		return c.agree(ctx, printable("Push "+push), "push these")
	}
	c.say("A push runs the repository's hooks and helpers, and " + preview.NeedsTrust + " is not trusted yet.")
	if err := c.agree(ctx, printable("Trust it, push "+push), "push these after trusting it"); err != nil {
		return err
	}
	return s.Trust.Add(ctx, preview.NeedsTrust)
}
