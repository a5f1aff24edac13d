// Package export writes JSON and CSV for other programs.
package export

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/store/usage"
)

// JSON writes a value as the command prints it.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// CSV writes a report's rows, without its total. An unknown cost is an empty cell.
func CSV(w io.Writer, by usage.Grouping, report usage.Report) error {
	rows := [][]string{{
		string(by), "inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens", "cacheWrite1hTokens",
		"reasoningTokens", "unpricedTokens", "costUsd", "costSource", "costPartial",
	}}
	for _, r := range report.Rows {
		row := []string{asText(r.Key)}
		counts := []int64{
			r.InputTokens, r.OutputTokens, r.CacheReadTokens, r.CacheWriteTokens, r.CacheWrite1hTokens,
			r.ReasoningTokens, r.UnpricedTokens,
		}
		for _, count := range counts {
			row = append(row, strconv.FormatInt(count, 10))
		}
		cost := ""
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
