package prices

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// This file turns the data of Pydantic's genai-prices, version 2, into the format
// of table.json. build/prices does the same for the built-in table.

type publishedProvider struct {
	ID     Provider
	Models json.RawMessage // Only those of the table's providers must be understood.
}

type publishedModel struct {
	ID    string
	Match rule
	// Prices is one set of rates, or a list of periods.
	Prices json.RawMessage
}

type publishedPeriod struct {
	Constraint map[string]any
	Prices     publishedRates
}

type publishedRates struct {
	Input        *publishedRate `json:"input_mtok"`
	Output       *publishedRate `json:"output_mtok"`
	CacheRead    *publishedRate `json:"cache_read_mtok"`
	CacheWrite   *publishedRate `json:"cache_write_mtok"`
	CacheWrite1h *publishedRate `json:"cache_write_1h_mtok"`
}

// A publishedRate is a number, or an object with tiers.
type publishedRate struct {
	Base  *float64
	Tiers []struct {
		Start int64
		Price *float64
	}
}

func (r *publishedRate) UnmarshalJSON(doc []byte) error {
	if !bytes.HasPrefix(doc, []byte("{")) {
		return json.Unmarshal(doc, &r.Base)
	}
	type plain publishedRate
	return json.Unmarshal(doc, (*plain)(r))
}

// above returns the rate for a prompt of more than that many tokens.
func (r *publishedRate) above(tokens int64) *float64 {
	if r == nil {
		return nil
	}
	rate, start := r.Base, int64(-1)
	for _, tier := range r.Tiers {
		if start < tier.Start && tier.Start <= tokens {
			rate, start = tier.Price, tier.Start
		}
	}
	return rate
}

func (r publishedRates) above(tokens int64) Price {
	return Price{
		Input: r.Input.above(tokens), Output: r.Output.above(tokens), CacheRead: r.CacheRead.above(tokens),
		CacheWrite: r.CacheWrite.above(tokens), CacheWrite1h: r.CacheWrite1h.above(tokens), Above: tokens,
	}
}

// price has all kinds of token in each tier, where the publisher has tiers for each kind.
func (r publishedRates) price() Price {
	starts := map[int64]bool{}
	for _, rate := range []*publishedRate{r.Input, r.Output, r.CacheRead, r.CacheWrite, r.CacheWrite1h} {
		for _, tier := range cmp.Or(rate, &publishedRate{}).Tiers {
			starts[tier.Start] = true
		}
	}
	delete(starts, 0)
	price := r.above(0)
	for _, start := range slices.Sorted(maps.Keys(starts)) {
		price.Tiers = append(price.Tiers, r.above(start))
	}
	return price
}

type tableModel struct {
	Provider Provider      `json:"provider"`
	ID       string        `json:"id"`
	Match    rule          `json:"match"`
	Periods  []tablePeriod `json:"periods"`
}

type tablePeriod struct {
	From  string `json:"from"`
	Price Price  `json:"price"`
}

// convert returns the models of the table's providers.
func convert(doc []byte) ([]tableModel, error) {
	var published []publishedProvider
	if err := json.Unmarshal(doc, &published); err != nil {
		return nil, err
	}
	var converted []tableModel
	for _, provider := range published {
		if !slices.Contains(providers, provider.ID) {
			continue
		}
		var models []publishedModel
		if err := json.Unmarshal(provider.Models, &models); err != nil {
			return nil, fmt.Errorf("%s: %w", provider.ID, err)
		}
		for _, model := range models {
			if provider.ID == Google && strings.HasPrefix(model.ID, "claude") {
				continue // Those are on Vertex AI only.
			}
			periods, err := model.periods()
			if err != nil {
				return nil, fmt.Errorf("%.100q: %w", model.ID, err)
			}
			match := withoutLookAhead(model.Match)
			row := tableModel{Provider: provider.ID, ID: model.ID, Match: match, Periods: periods}
			converted = append(converted, row)
		}
	}
	return converted, nil
}

// periods are none if the price depends on more than the date, such as the time of day.
func (m publishedModel) periods() ([]tablePeriod, error) {
	published := make([]publishedPeriod, 1)
	var into any = &published[0].Prices
	if bytes.HasPrefix(m.Prices, []byte("[")) {
		into = &published
	}
	if err := json.Unmarshal(m.Prices, into); err != nil {
		return nil, err
	}
	var periods []tablePeriod
	for _, period := range published {
		from, dated := period.Constraint["start_date"].(string)
		if len(period.Constraint) > 0 && !dated {
			return nil, nil
		}
		if period.Prices.Input != nil && period.Prices.Output != nil {
			periods = append(periods, tablePeriod{From: from, Price: period.Prices.price()})
		}
	}
	slices.SortStableFunc(periods, func(a, b tablePeriod) int { return cmp.Compare(a.From, b.From) })
	return periods, nil
}

// withoutLookAhead turns a negative look-ahead, which Go's expressions lack, into "not".
func withoutLookAhead(r rule) rule {
	for _, parts := range [][]rule{r.Or, r.And} {
		for i := range parts {
			parts[i] = withoutLookAhead(parts[i])
		}
	}
	if r.Regex == "" {
		return r
	}
	if negated := regexp.MustCompile(`^\^\(\?!(.*)\)$`).FindStringSubmatch(r.Regex); negated != nil {
		return rule{Not: &rule{Regex: "^(?:" + negated[1] + ")"}}
	}
	return r
}
