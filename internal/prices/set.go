package prices

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/paddock-app/paddock/internal/userfile"
)

// ErrNotSet means that the user has no price of their own for a model.
var ErrNotSet = errors.New("you have set no price for that model")

// written returns the rates that are given, by their keys in the user's file.
func (r Rates) written() map[string]*float64 {
	rates := map[string]*float64{
		"input": r.Input, "output": r.Output,
		"cache_read": r.CacheRead, "cache_write": r.CacheWrite, "cache_write_1h": r.CacheWrite1h,
	}
	maps.DeleteFunc(rates, func(_ string, rate *float64) bool { return rate == nil })
	return rates
}

// Check says why the rates are no price.
func (r Rates) Check() error {
	if r.Input == nil || r.Output == nil {
		return errors.New("a price needs the rates for input and output, in US dollars for a million tokens")
	}
	for _, rate := range r.written() {
		if *rate < 0 || math.IsNaN(*rate) || math.IsInf(*rate, 0) {
			return fmt.Errorf("%v is not a rate: give a number that is 0 or more", *rate)
		}
	}
	return nil
}

// Set writes a model's price to the user's file in a data folder. The rates must pass Check.
func Set(dir, model string, rates Rates) error {
	price, err := json.Marshal(rates.written())
	if err != nil {
		return err
	}
	return replaceOwn(dir, model, price)
}

// Unset takes a model's price out of the user's file.
func Unset(dir, model string) error { return replaceOwn(dir, model, nil) }

// replaceOwn keeps the other models' prices, and leaves a file that is not JSON as it is.
func replaceOwn(dir, model string, price json.RawMessage) error {
	path := filepath.Join(dir, userFile)
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	var written map[string]json.RawMessage
	if err := userfile.Load(path, &written); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	kept := map[string]json.RawMessage{}
	for other, price := range written {
		if canonical(other) != canonical(model) {
			kept[other] = price
		}
	}
	if price != nil {
		kept[model] = price
	} else if len(kept) == len(written) {
		return ErrNotSet
	}
	doc, err := json.MarshalIndent(kept, "", "  ")
	if err != nil {
		return err
	}
	return replaceFile(path, append(doc, '\n'))
}
