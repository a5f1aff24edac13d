package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/suggest"
	"github.com/paddock-app/paddock/runtimes"
)

var (
	answerWords = []string{"allow", "always", "deny"}
	answerKinds = map[string]runtimes.OptionKind{
		"allow": runtimes.AllowOnce, "always": runtimes.AllowAlways, "deny": runtimes.RejectOnce,
	}
)

type answerFlags struct {
	request, reason, rule, mode string
	project                     bool
	replies                     []string
}

func (c *cli) answer() *cobra.Command {
	var flags answerFlags
	cmd := &cobra.Command{
		Use: "answer SESSION allow|always|deny", Short: "Answer the request that a live run waits on",
		Example: `  paddock answer 3f2a allow
  paddock answer 3f2a deny --reason "Use the staging database"
  paddock answer 3f2a allow --reply Postgres`,
		Args: takes(2, 2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return completeRuns(cmd, args, typed)
			}
			return answerWords, cobra.ShellCompDirectiveNoFileComp
		},
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVar(&flags.reason, "reason", "", "with deny: tell the agent this `text`")
	set.StringVar(&flags.rule, "rule", "", "with always: grant this `rule` instead of the suggested one")
	set.BoolVar(&flags.project, "project", false, "with always: grant the rule to the whole project")
	set.StringArrayVar(&flags.replies, "reply", nil,
		"with allow: answer a question with this `text`, or a choice's number")
	set.StringVar(&flags.mode, "permission-mode", "",
		"with allow: carry a plan out in this `mode`: ask or accept-edits")
	set.StringVar(&flags.request, "request", "", "answer the request with this `id` (default: the oldest)")
	cmd.RunE = c.with(func(ctx context.Context, s *service.Services, args []string) error {
		if err := flags.check(args[1]); err != nil {
			return problem.Invalid(err)
		}
		decide := func(r runtimes.PermissionRequest) (runtimes.Decision, error) { return flags.decision(args[1], r) }
		request, err := s.Live.Answer(ctx, args[0], flags.request, decide)
		if errors.Is(err, runtimes.ErrTooLate) {
			return errors.New("the request has been answered already, or withdrawn")
		}
		if err != nil {
			return err
		}
		c.err.line(printable(fmt.Sprintf("%s → %s", describeRequest(request), args[1])))
		if flags.reason != "" && args[1] != "deny" {
			c.err.line(`The agent gets a reason only with deny. To tell it something else, use "paddock send".`)
		}
		return nil
	})
	return cmd
}

func (f answerFlags) check(word string) error {
	switch {
	case answerKinds[word] == "":
		return suggest.Unknown("answer", word, answerWords)
	case (f.rule != "" || f.project) && word != "always":
		return errors.New("--rule and --project go with always")
	case (len(f.replies) > 0 || f.mode != "") && word != "allow":
		return errors.New("--reply and --permission-mode go with allow")
	}
	return nil
}

func (f answerFlags) decision(word string, request runtimes.PermissionRequest) (runtimes.Decision, error) {
	decision := runtimes.Decision{
		Kind: answerKinds[word], Reason: f.reason, Rule: f.rule, Mode: runtimes.PermissionMode(f.mode),
	}
	if f.project {
		decision.Scope = runtimes.ScopeProject
	}
	questions := request.Questions
	switch {
	case word == "always" && request.Rule() == "":
		return decision, errors.New("no rule can cover this request: answer allow or deny")
	case !decision.Allowed() || len(questions) == 0 && len(f.replies) == 0:
		return decision, nil
	case len(questions) != len(f.replies):
		return decision, fmt.Errorf("give one --reply for each question, of which there are %d: %s",
			len(questions), describeRequest(request))
	}
	decision.Answers = map[string][]string{}
	for i, question := range questions {
		decision.Answers[question.ID] = chosen(question, f.replies[i])
	}
	return decision, nil
}

// describeRequest fits on a line.
func describeRequest(request runtimes.PermissionRequest) string {
	if len(request.Questions) > 0 {
		return firstLines(request.Questions[0].Text, 1)
	}
	if subject := cmp.Or(request.Command, request.Summary); subject != "" {
		return request.Prompt + " (" + firstLines(subject, 1) + ")"
	}
	return request.Prompt
}
