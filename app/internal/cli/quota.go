package cli

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/app/internal/termtext"
)

func (c *cli) quota() *cobra.Command {
	cmd := &cobra.Command{
		Use: "quota", Short: "Show how much of your subscriptions' usage limits is used", Args: takes(0, 0),
		Long: "Show how much of your subscriptions' usage limits is used.\n\n" +
			"It is what the agents last reported, in a run or in Codex's own transcripts. Nothing is sent anywhere.",
		Example: "  paddock quota\n  paddock quota --line --runtime claude",
	}
	runtime := cmd.Flags().String("runtime", "", "only this `runtime`")
	oneLine := cmd.Flags().Bool("line", false, "print one line, for a status bar")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"runtime": completeRuntimes})
	listing(c, cmd, func(ctx context.Context, s *service.Services, _ []string) ([]history.Quota, error) {
		return s.History.Quotas(ctx, *runtime)
	}, func(quotas []history.Quota) {
		if *oneLine {
			c.out.line(quotaLine(quotas))
		} else {
			c.showQuotas(quotas)
		}
	})
	cmd.MarkFlagsMutuallyExclusive("json", "line")
	return cmd
}

// quotaLine is as in "claude 5h 42% week 91%! · codex 5h ? week 8%".
func quotaLine(quotas []history.Quota) string {
	if len(quotas) == 0 {
		return "quota unknown"
	}
	var parts []string
	for _, quota := range quotas {
		part := quotaName(quota)
		for _, window := range quota.Windows {
			used := "?"
			if window.UsedPercent != nil {
				used = percentUsed(window)
			}
			if window.NearLimit {
				used += "!"
			}
			part += " " + termtext.QuotaWindow(window.Minutes) + " " + used
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " · ")
}

func (c *cli) showQuotas(quotas []history.Quota) {
	var rows [][]string
	var warnings []string
	for _, quota := range quotas {
		for _, window := range quota.Windows {
			resets := "unknown"
			if window.ResetsAt != nil {
				left := termtext.Duration(time.Until(*window.ResetsAt))
				resets = fmt.Sprintf("%s (in %s)", formatTime(*window.ResetsAt), left)
			}
			age := termtext.Duration(time.Since(window.SeenAt)) + " ago"
			period := termtext.QuotaWindow(window.Minutes)
			rows = append(rows, []string{quotaName(quota), period, c.quotaBar(window), resets, age})
			if window.NearLimit {
				warnings = append(warnings, quotaWarning(quota, window))
			}
		}
	}
	const none = "No usage limits are known yet. Claude Code and Codex report them in a run on a subscription."
	c.tableOr(none, []string{"runtime", "limit", "used", "resets", "seen"}, rows)
	for _, warning := range warnings {
		c.warn(warning)
	}
}

func (c *cli) quotaBar(window history.QuotaUse) string {
	const width = 10
	if window.UsedPercent == nil {
		return "unknown"
	}
	filled := int(*window.UsedPercent * width / 100)
	bar := strings.Repeat("█", filled) + strings.Repeat("░", width-filled) + " " + percentUsed(window)
	if window.NearLimit {
		return c.out.paint(yellow, bar)
	}
	return bar
}

func quotaWarning(quota history.Quota, window history.QuotaUse) string {
	state := "is near"
	if *window.UsedPercent >= 100 {
		state = "has reached"
	}
	return fmt.Sprintf("%s %s its usage limit (%s).", quotaName(quota), state, termtext.QuotaWindow(window.Minutes))
}

// percentUsed rounds down, so that 100% means that the limit is reached.
func percentUsed(window history.QuotaUse) string {
	const floatError = 1e-9
	return fmt.Sprintf("%.0f%%", math.Floor(*window.UsedPercent+floatError))
}

func quotaName(quota history.Quota) string {
	if quota.Account == "" {
		return printable(quota.Runtime)
	}
	return printable(quota.Runtime + "/" + quota.Account)
}
