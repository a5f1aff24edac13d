package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/workspace/worktrees"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

type handoffFlags struct {
	from, digest string
	// digestText is that of the file.
	digestText string
}

func (f *handoffFlags) readDigest() (err error) {
	if f.digest == "" {
		return nil
	}
	f.digestText, err = userfile.Read(f.digest, userfile.Text, runtimes.MaxPromptBytes)
	if err == nil && strings.TrimSpace(f.digestText) == "" {
		return problem.Invalidf("the digest %s is empty, so the agent would learn nothing of the session", f.digest)
	}
	return err
}

func (f *handoffFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.from, "from", "", "take over this `session` from any agent, starting from its digest")
	cmd.Flags().StringVar(&f.digest, "digest", "", "with --from: send this `file` as the digest")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"from": completeSessions})
}

// handOff makes the run go on from the session that --from names, if it names one.
func (c *cli) handOff(
	ctx context.Context, s *service.Services, p *person, f handoffFlags, spec *runs.Spec, input *runtimes.UserInput,
) error {
	if f.from == "" {
		return nil
	}
	if _, err := c.update(ctx, s.History.Import); err != nil {
		return err
	}
	if c.served == nil {
		location, _ := s.History.MachineOf(ctx, f.from) // The handoff reports a failing store.
		c.catchUpWith(ctx, s, location.Machine)
	}
	handoff, err := s.History.Handoff(ctx, f.from)
	if err != nil {
		return err
	}
	if f.digest != "" || f.digestText != "" {
		handoff.Digest = f.digestText
	}
	if _, canRestore := worktrees.At(handoff.GoneDir); canRestore {
		handoff.Dir, handoff.GoneDir = handoff.GoneDir, ""
	}
	if handoff.GoneDir != "" && spec.Options.Dir == "" && spec.Project == "" {
		gone := "The session's folder, " + printable(handoff.GoneDir) + ", is gone."
		if p == nil || !p.confirms(ctx, gone+" Work in the current folder?") {
			return problem.Invalidf("the session's folder, %s, is gone: choose one with --cwd", handoff.GoneDir)
		}
	}
	spec.Options.Dir = cmp.Or(spec.Options.Dir, handoff.Dir)
	spec.Origin = runs.Origin{SessionID: handoff.SessionID, Kind: store.Handoff}
	input.Text = handoff.Digest + "\n\n" + cmp.Or(input.Text, handoff.Instruction)
	return nil
}
