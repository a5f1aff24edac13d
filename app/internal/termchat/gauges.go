package termchat

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	tt "github.com/paddock-app/paddock/app/internal/termtext"
	"github.com/paddock-app/paddock/runtimes"
)

// From these percentages on, a gauge is yellow and then red.
const (
	nearlyFull = 80
	full       = 95
)

func gaugeStyle(percent float64) tt.Style {
	switch {
	case percent >= full:
		return tt.Red
	case percent >= nearlyFull:
		return tt.Yellow
	}
	return tt.Faint
}

func bar(percent float64, cells int) string {
	filled := max(0, min(cells, int(percent*float64(cells)/100+0.5)))
	return strings.Repeat("▰", filled) + strings.Repeat("▱", cells-filled)
}

func contextPercent(c runtimes.Context) float64 {
	return 100 * float64(c.UsedTokens) / float64(c.MaxTokens)
}

// contextGauge is empty where the window's size is unknown.
func contextGauge(c runtimes.Context, canCompact bool) string {
	if c.MaxTokens <= 0 {
		return ""
	}
	percent := contextPercent(c)
	text := fmt.Sprintf("context %s %.0f%%", bar(percent, 5), percent)
	if percent >= nearlyFull && canCompact {
		text += ", try /compact"
	}
	return gaugeStyle(percent).Paint(text)
}

func contextDetail(c runtimes.Context) string {
	switch {
	case c.MaxTokens > 0:
		percent := contextPercent(c)
		return fmt.Sprintf("%s %.0f%%, %s of %s tokens",
			bar(percent, 10), percent, humanize.Comma(c.UsedTokens), humanize.Comma(c.MaxTokens))
	case c.UsedTokens > 0:
		return humanize.Comma(c.UsedTokens) + " tokens"
	}
	return ""
}

func hasReset(w runtimes.QuotaWindow) bool { return w.ResetsAt != nil && w.ResetsAt.Before(time.Now()) }

// quotaGauge is empty once the window has reset, since its use is then unknown.
func quotaGauge(w runtimes.QuotaWindow) string {
	if hasReset(w) {
		return ""
	}
	text := fmt.Sprintf("%s %.0f%%", tt.QuotaWindow(w.Minutes), w.UsedPercent)
	if w.UsedPercent >= nearlyFull && w.ResetsAt != nil {
		text += " until " + clock(*w.ResetsAt)
	}
	return gaugeStyle(w.UsedPercent).Paint(text)
}

func quotaDetail(w runtimes.QuotaWindow) string {
	if hasReset(w) {
		return "unknown since its reset, " + clock(*w.ResetsAt)
	}
	text := fmt.Sprintf("%s %.0f%%", bar(w.UsedPercent, 10), w.UsedPercent)
	if w.ResetsAt != nil {
		text += ", resets " + clock(*w.ResetsAt)
	}
	return text
}

// clock gives a time of today without its day.
func clock(t time.Time) string {
	t = t.Local()
	if t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format("Mon 2 Jan 15:04")
}

func orUnknown(text string) string { return cmp.Or(text, "unknown") }

// folder is the working folder as it is shown.
func (m *model) folder() string {
	dir := m.settings.Dir
	if m.options.Machine != "" {
		return m.options.Machine + ":" + dir
	}
	home, err := os.UserHomeDir()
	if inside, relErr := filepath.Rel(home, dir); err == nil && relErr == nil && filepath.IsLocal(inside) {
		return filepath.Join("~", inside)
	}
	return dir
}
