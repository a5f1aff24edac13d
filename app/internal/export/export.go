// Package export writes sessions and usage as files for people and other programs.
package export

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store"
)

// JSON writes a value as the command prints it.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// CSV writes a report's rows, without its total. An unknown cost is an empty cell.
func CSV(w io.Writer, by store.Grouping, report store.UsageReport) error {
	rows := [][]string{{
		string(by), "inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens", "cacheWrite1hTokens", "reasoningTokens", "unpricedTokens", "costUsd",
		"costSource", "costPartial",
	}}
	for _, r := range report.Rows {
		row, cost := []string{asText(r.Key)}, ""
		for _, count := range []int64{r.InputTokens, r.OutputTokens, r.CacheReadTokens, r.CacheWriteTokens, r.CacheWrite1hTokens, r.ReasoningTokens, r.UnpricedTokens} {
			row = append(row, strconv.FormatInt(count, 10))
		}
		if r.CostUSD != nil {
			cost = strconv.FormatFloat(*r.CostUSD, 'f', 6, 64)
		}
		rows = append(rows, append(row, cost, string(r.CostSource), strconv.FormatBool(r.CostPartial)))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// asText keeps a spreadsheet from taking a cell for a formula.
func asText(cell string) string {
	if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r\n") == 0 {
		return "'" + cell
	}
	return cell
}

func facts(s store.Session) string {
	return fmt.Sprintf("%s · %s · %s · %d tokens", s.ID, s.Dir, s.StartedAt.Local().Format("2006-01-02 15:04 MST"), s.Usage.Tokens())
}

// heading says who a message is from.
func heading(m store.Message) (text string) {
	switch {
	case m.Kind == store.KindToolCall:
		text = "Tool: " + m.ToolName
	case m.Kind == store.KindToolResult && m.Failed:
		text = "Output (failed)"
	case m.Kind == store.KindToolResult:
		text = "Output"
	case m.Kind == store.KindDenial:
		text = "Denied: " + m.ToolName
	case m.Kind == store.KindError:
		text = "Error"
	default:
		text = cmp.Or(map[runtimes.Role]string{runtimes.RoleUser: "User", runtimes.RoleAssistant: "Assistant", runtimes.RoleReasoning: "Reasoning"}[m.Role], "Notice")
	}
	if m.Subagent != "" {
		text = "Subagent · " + text
	}
	if m.Undone {
		text = "Undone · " + text
	}
	return text
}
