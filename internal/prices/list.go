package prices

import (
	"maps"
	"path/filepath"
	"slices"
	"time"
)

// Rates are what a user can type for a model, in US dollars for a million tokens.
type Rates struct {
	Input        *float64 `json:"input"`
	Output       *float64 `json:"output"`
	CacheRead    *float64 `json:"cacheRead"`
	CacheWrite   *float64 `json:"cacheWrite"`
	CacheWrite1h *float64 `json:"cacheWrite1h"`
}

// A ModelPrice is what a model costs today.
type ModelPrice struct {
	Model    string `json:"model"`
	Provider string `json:"provider,omitempty"`
	// Source is "user", "downloaded" or "built-in", and Date is the table's.
	Source string `json:"source"`
	Date   string `json:"date,omitempty"`
	Rates
	// Tiered is set where a long prompt has other rates.
	Tiered bool `json:"tiered"`
}

// FromUser is the Source of the user's own prices.
const FromUser = "user"

// List returns the prices that hold for a data folder, the user's own first.
func List(dir string) ([]ModelPrice, error) {
	own, err := readUser(filepath.Join(dir, userFile))
	if err != nil {
		return nil, err
	}
	var list []ModelPrice
	seen := map[string]bool{}
	add := func(row ModelPrice, p *Price) {
		if p != nil && !seen[row.Model] {
			row.Rates = Rates{
				Input: p.Input, Output: p.Output,
				CacheRead: p.CacheRead, CacheWrite: p.CacheWrite, CacheWrite1h: p.CacheWrite1h,
			}
			row.Tiered = len(p.Tiers) > 0
			list = append(list, row)
		}
		seen[row.Model] = true
	}
	addTable := func(source string, e edition) {
		for _, m := range e.Models {
			row := ModelPrice{Model: m.ID, Provider: string(m.Provider), Source: source, Date: e.Source.Date}
			add(row, m.on(time.Now()))
		}
	}
	for _, model := range slices.Sorted(maps.Keys(own)) {
		add(ModelPrice{Model: model, Source: FromUser}, new(own[model]))
	}
	addTable("downloaded", downloaded(dir))
	addTable("built-in", builtIn())
	return list, nil
}
