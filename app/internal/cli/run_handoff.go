package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

type handoffFlags struct{ from, digest string }

func (f *handoffFlags) register(cmd *cobra.Command, fork *bool) {
	cmd.Flags().BoolVar(fork, "fork", false, "with --resume: continue a copy, and leave the session as it is")
	cmd.Flags().StringVar(&f.from, "from", "", "take this `session` over from its digest, whichever agent had it")
	cmd.Flags().StringVar(&f.digest, "digest", "", "with --from: send this `file` as the digest")
	cmd.MarkFlagsMutuallyExclusive("resume", "from")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"from": completeSessions})
}

// takeOver brings the history up to date if the run goes on from a session. For a
// handoff, it puts the digest before the prompt.
func (c *cli) takeOver(
	ctx context.Context, s *service.Services, p *person, flags *runFlags, opts *runtimes.Options, input *runtimes.Input,
) (origin runs.Origin, err error) {
	f := flags.handoff
	switch {
	case opts.Fork && flags.resume == "":
		return origin, problem.Invalidf("--fork needs --resume")
	case f.digest != "" && f.from == "":
		return origin, problem.Invalidf("--digest needs --from")
	case flags.resume+f.from == "":
		return origin, nil
	}
	if _, err := c.update(ctx, s.History.Import); err != nil || f.from == "" {
		return origin, err
	}
	handoff, err := s.History.Handoff(ctx, f.from)
	if err != nil {
		return origin, err
	}
	if f.digest != "" {
		if handoff.Digest, err = userfile.Read(f.digest, userfile.Text, runtimes.MaxPromptBytes); err != nil {
			return origin, problem.Invalid(err)
		}
	}
	if handoff.GoneDir != "" && opts.Dir == "" && flags.project == "" {
		gone := "The session's folder, " + printable(handoff.GoneDir) + ", is gone."
		if p == nil || !p.confirms(ctx, gone+" Work in the current folder?") {
			return origin, problem.Invalidf("the session's folder, %s, is gone: choose one with --cwd", handoff.GoneDir)
		}
	}
	opts.Dir = cmp.Or(opts.Dir, handoff.Dir)
	input.Text = handoff.Digest + "\n\n" + cmp.Or(input.Text, handoff.Instruction)
	return runs.Origin{SessionID: handoff.SessionID, Kind: store.Handoff}, nil
}
