package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/internal/prices"
)

func (c *cli) prices() *cobra.Command {
	list := listing(c, &cobra.Command{
		Use: "list", Short: "List today's prices, in US dollars for a million tokens", Args: takes(0, 0),
		Example: "  paddock prices list",
	}, func(_ context.Context, s *service.Services, _ []string) ([]prices.ModelPrice, error) {
		return s.Prices.List()
	}, c.showPrices)

	type updated struct {
		Models int `json:"models"`
	}
	update := listing(c, &cobra.Command{
		Use: "update", Short: "Download the current price table", Args: takes(0, 0), Example: "  paddock prices update",
		Long: "Download the current price table from Pydantic's genai-prices, or from PADDOCK_PRICES_URL.\n\n" +
			"On any failure the old table stays. Your own prices are never changed.",
	}, func(ctx context.Context, s *service.Services, _ []string) (updated, error) {
		models, err := s.Prices.Update(ctx)
		return updated{Models: models}, err
	}, func(result updated) { c.out.line(fmt.Sprintf("Downloaded a table of %d models.", result.Models)) })

	return group("prices", "Show, set and update the prices used to estimate costs", list, c.pricesSet(), update)
}

func (c *cli) pricesSet() *cobra.Command {
	cmd := &cobra.Command{
		Use: "set MODEL", Short: "Give a model a price of your own", Args: takes(1, 1),
		Long: "Give a model a price of your own, in US dollars for a million tokens.\n\n" +
			"It wins over the table, also for past requests. Cached tokens without a rate cost what input does.",
		Example: "  paddock prices set my-model --input 3 --output 15 --cache-read 0.3",
	}
	flags := cmd.Flags()
	remove := flags.Bool("remove", false, "take your price away")
	rate := func(name, tokens string) func() *float64 {
		value := flags.Float64(name, 0, "`USD` for a million "+tokens)
		cmd.MarkFlagsMutuallyExclusive("remove", name)
		return func() *float64 {
			if !flags.Changed(name) {
				return nil
			}
			return value
		}
	}
	input := rate("input", "input tokens")
	output := rate("output", "output tokens")
	cacheRead := rate("cache-read", "tokens read from the cache")
	cacheWrite := rate("cache-write", "tokens written to the cache")
	cacheWrite1h := rate("cache-write-1h", "tokens written to the cache for an hour")
	cmd.MarkFlagsOneRequired("input", "remove")
	cmd.MarkFlagsRequiredTogether("input", "output")

	cmd.RunE = c.with(func(_ context.Context, s *service.Services, args []string) error {
		if *remove {
			return s.Prices.Unset(args[0])
		}
		return s.Prices.Set(args[0], prices.Rates{
			Input: input(), Output: output(),
			CacheRead: cacheRead(), CacheWrite: cacheWrite(), CacheWrite1h: cacheWrite1h(),
		})
	})
	return cmd
}

func (c *cli) showPrices(list []prices.ModelPrice) {
	rate := func(usd *float64) string {
		if usd == nil {
			return ""
		}
		return strconv.FormatFloat(*usd, 'f', -1, 64)
	}
	var rows [][]string
	for _, p := range list {
		source := strings.TrimSpace(p.Source + " " + printable(p.Date))
		if p.Tiered {
			source += ", tiered"
		}
		rows = append(rows, []string{
			printable(p.Model), rate(p.Input), rate(p.Output), rate(p.CacheRead), rate(p.CacheWrite), source,
		})
	}
	c.tableOr("No prices.", []string{"model", "input", "output", "cache read", "cache write", "source"}, rows)
}
