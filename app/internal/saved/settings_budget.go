package saved

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// SettingBudget names the setting for the monthly budget.
const SettingBudget = "monthly_budget"

var dollars = lazyregexp.New(`(?i)^\$? ?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?(?:\$|usd)?$`)

// ParseBudget reads an amount of US dollars as people type it.
func ParseBudget(text string) (float64, error) {
	if found := dollars().FindStringSubmatch(text); found != nil {
		amount, err := strconv.ParseFloat(strings.ReplaceAll(found[1], ",", ""), 64)
		if err == nil && amount > 0 {
			return amount, nil
		}
	}
	return 0, fmt.Errorf("%.40q is not an amount of US dollars above 0: write one such as 200 or 49.50", text)
}
