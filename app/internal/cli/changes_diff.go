package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/plural"
	"github.com/paddock-app/paddock/app/internal/workspace/changes"
)

func (c *cli) diff() *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff [SESSION]", Short: "Show what a session changed in the files",
		Long: "Print what a session changed in the files, as a patch that git can apply at the repository's root. " +
			"Secrets are redacted, and what you changed between its runs is left out.",
		Example: "  paddock diff\n  paddock diff --stat\n  paddock diff 3f2a --run 2 --json",
	}
	number := cmd.Flags().Int("run", 0, "only run `N`, counting from 1")
	asJSON := cmd.Flags().Bool("json", false, "list the files as JSON")
	stat := cmd.Flags().Bool("stat", false, "list the files, and how many lines changed in each")
	cmd.MarkFlagsMutuallyExclusive("json", "stat")
	exact := cmd.Flags().Bool("show-secrets", false, "leave secrets in the patch, so that it applies exactly")
	return c.onChanges(cmd, func(ctx context.Context, all changes.Changes, sessionID string) (err error) {
		var diff changes.Diff
		if cmd.Flags().Changed("run") {
			diff, err = all.SoFar().RunDiff(ctx, changes.RunID(sessionID, *number))
		} else {
			diff, err = all.SoFar().SessionDiff(ctx, sessionID)
		}
		switch {
		case err != nil:
			return err
		case diff.Root == "" && len(diff.Missing) == 0:
			return changes.ErrNoRuns
		case diff.Root == "":
			return errors.New("the session's changes are not known. " + diff.Missing[len(diff.Missing)-1])
		case *asJSON:
			return c.out.json(diff)
		case *stat:
			c.printStat(diff)
			return nil
		}
		makePatch := all.Patch
		if *exact {
			makePatch = all.ExactPatch
		}
		patch, err := makePatch(ctx, diff.Files)
		if err != nil {
			return err
		}
		return c.printPatch(patch, diff)
	})
}

func (c *cli) printStat(diff changes.Diff) {
	for _, file := range diff.Files {
		c.printFile(string(file.Status), file)
	}
	totals := diff.Totals
	c.out.line(fmt.Sprintf("%s, +%d -%d", plural.Count(totals.Files, "file"), totals.Added, totals.Removed))
	c.warnOf(gapsOf(diff))
}

// gapsOf says where a diff differs from what the session did.
func gapsOf(diff changes.Diff) []string {
	notes := slices.Concat(diff.Missing, changes.DescribeSkipped("Left out", diff.Skipped))
	for _, file := range diff.Files {
		if file.Mixed {
			notes = append(notes, file.Path+" also shows an edit that was made between runs, on the same lines.")
		}
	}
	return notes
}

func (c *cli) printPatch(patch changes.Patch, diff changes.Diff) error {
	switch {
	case len(diff.Files) == 0:
		c.err.line("No file was changed.")
	case c.out.terminal && patch.Text != "":
		c.out.line(c.out.diff(patch.Text))
	default:
		if _, err := io.WriteString(c.out, patch.Text); err != nil {
			return err
		}
	}
	notes := gapsOf(diff)
	if len(patch.LeftOut) > 0 {
		notes = append(notes, "Left out (secret): "+strings.Join(patch.LeftOut, ", ")+".")
	}
	if patch.Redacted {
		notes = append(notes, "Secrets are redacted, so the patch differs from the files: see --show-secrets.")
	}
	c.warnOf(notes)
	return nil
}
