package prices

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/paddock-app/paddock/internal/userfile"
)

const userFile = "prices.json"

// readUser returns the user's prices by canonical model id.
func readUser(path string) (map[string]Price, error) {
	var written map[string]json.RawMessage
	if err := userfile.Load(path, &written); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	own := map[string]Price{}
	for _, model := range slices.Sorted(maps.Keys(written)) {
		var price Price
		err := userfile.Unmarshal(written[model], &price)
		if err = cmp.Or(err, price.validate(false)); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, model, err)
		}
		own[canonical(model)] = price
	}
	return own, nil
}

func (p Price) validate(isTier bool) error {
	negative := func(rate *float64) bool { return rate != nil && *rate < 0 }
	switch {
	case p.Input == nil || p.Output == nil:
		return errors.New(`"input" and "output" are required, in US dollars for a million tokens`)
	case slices.ContainsFunc([]*float64{p.Input, p.Output, p.CacheRead, p.CacheWrite, p.CacheWrite1h}, negative):
		return errors.New("a rate is negative")
	case isTier && (p.Above <= 0 || len(p.Tiers) > 0):
		return errors.New(`it needs "above", a number of tokens, and takes no tiers of its own`)
	case !isTier && p.Above != 0:
		return errors.New(`"above" belongs in one of the "tiers"`)
	}
	for i, tier := range p.Tiers {
		if err := tier.validate(true); err != nil {
			return fmt.Errorf("tier %d: %w", i+1, err)
		}
	}
	return nil
}
