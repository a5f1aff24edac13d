package compare

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/paddock-app/paddock/internal/capture"
	"github.com/paddock-app/paddock/runtimes"
)

// streamBytes is how much of each of a check's stdout and stderr is kept, and sent to the agent.
const streamBytes = 8 << 10

// check runs the check in the entry's worktree, and takes back what it writes there.
func (e *entrant) check(ctx context.Context) error {
	if err := cmp.Or(e.enter(ctx, Checking), ctx.Err()); err != nil {
		return err
	}
	given := e.spec.Options
	opts := runtimes.Options{
		Dir: given.Dir, Env: given.Env, ProjectEnv: given.ProjectEnv, Keys: given.Keys, Timeout: e.plan.CheckTimeout,
	}
	result, err := e.launcher.Shell(ctx, opts, e.plan.Comparison.CheckCommand)
	tidyErr := e.takeBack(context.WithoutCancel(ctx))
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return fmt.Errorf("the check did not run: %w", err)
	}
	verdict := verdictOf(result)
	if result.Error != nil && result.Structured["stderr"] == nil && !verdict.TimedOut { // There is no shell.
		return fmt.Errorf("the check did not run: %w %s", result.Error, result.Error.Fix)
	}
	verdict.Attempts = e.entry.Check.Attempts + 1
	e.entry.Check = &verdict
	if tidyErr != nil {
		return fmt.Errorf("the files that the check wrote are still in the worktree: %w", tidyErr)
	}
	return nil
}

// verdictOf takes a shell's result, which is redacted.
func verdictOf(result runtimes.Result) Verdict {
	stderr, _ := result.Structured["stderr"].(string)
	var output []string
	for _, text := range []string{result.Output, stderr} {
		text = strings.TrimRight(text, "\r\n")
		if text != "" {
			output = append(output, capture.Clip(text, streamBytes))
		}
	}
	verdict := Verdict{
		Passed: result.Success, TimedOut: result.Status == runtimes.StatusTimeout,
		Output: strings.ReplaceAll(strings.Join(output, "\n"), "\x00", ""), DurationMS: result.DurationMS,
	}
	if !verdict.TimedOut {
		code, _ := json.Marshal(result.Structured["exit_code"])
		_ = json.Unmarshal(code, &verdict.ExitCode)
	}
	return verdict
}

// Failure says how a check that has run did not pass.
func (v Verdict) Failure() string {
	switch {
	case v.TimedOut:
		return "ran out of time"
	case v.ExitCode == nil:
		return "was ended by a signal"
	default:
		return fmt.Sprintf("exited with status %d", *v.ExitCode)
	}
}

// feedback is the prompt of a retry.
func feedback(command string, verdict Verdict) string {
	return fmt.Sprintf("The check failed: it %s. Fix the cause. Don't weaken the tests or the check.\n\n$ %s\n%s",
		verdict.Failure(), command, cmp.Or(verdict.Output, "(no output)"))
}
