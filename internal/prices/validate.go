package prices

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"
)

// providers are those that a table covers. The makers of models come before those who resell them.
var providers = []Provider{Anthropic, OpenAI, Google, Moonshot, Copilot}

// readEdition returns a table only if all of it is usable, and it has prices of the main providers.
func readEdition(doc []byte) (edition, error) {
	var e edition
	if err := json.Unmarshal(doc, &e); err != nil {
		return edition{}, err
	}
	priced := map[Provider]bool{}
	for _, model := range e.Models {
		if err := model.check(); err != nil {
			return edition{}, fmt.Errorf("%.100q: %w", model.ID, err)
		}
		priced[model.Provider] = priced[model.Provider] || len(model.Periods) > 0
	}
	for _, provider := range []Provider{Anthropic, OpenAI, Google} {
		if !priced[provider] {
			return edition{}, fmt.Errorf("it has no prices for %s", provider)
		}
	}
	return e, nil
}

func (m namedEntry) check() error {
	if m.ID == "" {
		return errors.New("a model has no id")
	}
	for _, period := range m.Periods {
		if _, err := time.Parse(time.DateOnly, period.From); err != nil && period.From != "" {
			return fmt.Errorf("%.100q is not a date", period.From)
		}
		if err := period.Price.validate(false); err != nil {
			return err
		}
	}
	return m.Match.check()
}

func (r rule) check() error {
	inner := slices.Concat(r.Or, r.And)
	if r.Not != nil {
		inner = append(inner, *r.Not)
	}
	texts := []string{r.Equals, r.StartsWith, r.EndsWith, r.Contains, r.Regex}
	if len(inner) == 0 && slices.Max(texts) == "" {
		return errors.New("its rule for model ids is empty, or of an unknown kind")
	}
	for _, part := range inner {
		if err := part.check(); err != nil {
			return err
		}
	}
	_, err := regexp.Compile(r.Regex)
	return err
}
