package prices

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// publishedTable has made-up models and rates, in the publisher's format.
const publishedTable = `[
{"id": "elsewhere", "models": [{"id": 7}]},
{"id": "anthropic", "models": [
	{"id": "claude-sonnet-4-5", "match": {"equals": "claude-sonnet-4-5"}, "prices": {"input_mtok": 7, "output_mtok": 70}},
	{"id": "long", "match": {"and": [{"starts_with": "long"}, {"regex": "^(?!.*-tts)"}]}, "prices": {
		"input_mtok": {"base": 1, "tiers": [{"start": 2000000, "price": 2}]}, "output_mtok": 10, "cache_read_mtok": 0.5}}]},
{"id": "openai", "models": [
	{"id": "dated", "match": {"equals": "dated"}, "prices": [{"prices": {"input_mtok": 4, "output_mtok": 8}},
		{"constraint": {"start_date": "2020-06-01"}, "prices": {"input_mtok": 3, "output_mtok": 6}}]},
	{"id": "nightly", "match": {"equals": "nightly"}, "prices": [{"prices": {"input_mtok": 4, "output_mtok": 8}},
		{"constraint": {"start_time": "01:00:00Z", "end_time": "05:00:00Z"}, "prices": {"input_mtok": 1, "output_mtok": 1}}]}]},
{"id": "google", "models": [{"id": "g", "match": {"contains": "gem-x"}, "prices": {"input_mtok": 1, "output_mtok": 2}}]}]`

func updateFrom(t *testing.T, dir string, status int, body string) (int, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, body)
	}))
	defer server.Close()
	return Update(t.Context(), dir, server.URL)
}

// priceIn returns nil for a model with no price.
func priceIn(t *testing.T, dir, model string, when time.Time) *Price {
	book, err := OpenBook(dir)
	require.NoError(t, err)
	return book.On(model, when.UnixMilli())
}

func TestAnUpdateAddsAndChangesPrices(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	require.Nil(t, priceIn(t, dir, "long", now))
	before := Version(dir)
	models, err := updateFrom(t, dir, http.StatusOK, publishedTable)
	require.NoError(t, err)
	require.Equal(t, 5, models)
	require.NotEqual(t, before, Version(dir))

	for model, want := range map[string]float64{"claude-sonnet-4-5": 7, "long-1": 1, "dated": 3, "gpt-4o": 2.5} {
		require.InDelta(t, want, *priceIn(t, dir, model, now).Input, 1e-9, model)
	}
	require.InDelta(t, 4, *priceIn(t, dir, "dated", time.Date(2020, 5, 31, 0, 0, 0, 0, time.UTC)).Input, 1e-9)
	require.InDelta(t, 6+10+0.5, priceIn(t, dir, "long", now).Cost(Tokens{Input: 3e6, Output: 1e6, CacheRead: 1e6}), 1e-9)
	require.Nil(t, priceIn(t, dir, "long-tts", now))
	require.Nil(t, priceIn(t, dir, "nightly", now))
}

func TestAFailedUpdateKeepsTheOldTable(t *testing.T) {
	dir := t.TempDir()
	_, err := updateFrom(t, dir, http.StatusOK, publishedTable)
	require.NoError(t, err)
	before := Version(dir)
	broken := func(good, bad string) string { return strings.Replace(publishedTable, good, bad, 1) }
	for body, want := range map[string]string{
		"<html>Sign in</html>": "no price table",
		publishedTable[:400]:   "no price table",
		"[]":                   "no prices for anthropic",
		broken(`"input_mtok": 7`, `"input_mtok": -7`):             "negative",
		broken(`"input_mtok": 7`, `"input_mtok": "7"`):            "no price table",
		broken(`"base": 1`, `"from": 1`):                          "required",
		broken(`{"equals": "dated"}`, `{"glob": "d*"}`):           "unknown kind",
		broken(`{"equals": "dated"}`, `{"or": [{"regex": "("}]}`): "regexp",
		broken("2020-06-01", "June"):                              "not a date",
	} {
		_, err := updateFrom(t, dir, http.StatusOK, body)
		require.ErrorContains(t, err, want)
	}
	_, err = updateFrom(t, dir, http.StatusServiceUnavailable, publishedTable)
	require.ErrorContains(t, err, "status 503")
	require.Equal(t, before, Version(dir))
	require.NotNil(t, priceIn(t, dir, "long", time.Now()))
}

func TestADamagedOrOutdatedDownloadIsPassedOver(t *testing.T) {
	dir := t.TempDir()
	_, err := updateFrom(t, dir, http.StatusOK, publishedTable)
	require.NoError(t, err)
	path := filepath.Join(dir, downloadedFile)
	doc, err := os.ReadFile(path)
	require.NoError(t, err)
	outdated := strings.Replace(string(doc), downloaded(dir).Source.Date, "2001-01-01", 1) + "\n"
	for _, content := range []string{outdated, string(doc[:len(doc)/2])} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		require.InDelta(t, 3, *priceIn(t, dir, "claude-sonnet-4-5", time.Now()).Input, 1e-9)
	}
}

func TestSettingAPriceKeepsTheOthers(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, userFile)
	const written = `{"Mine": {"input": 1, "output": 1},
		"tiered": {"input": 1, "output": 1, "tiers": [{"above": 9, "input": 2, "output": 2}]}}`
	require.NoError(t, os.WriteFile(path, []byte("\ufeff"+written), 0o600))
	var setting sync.WaitGroup
	errs := make([]error, 4)
	for i, model := range []string{"mine", "a", "b", "c"} {
		setting.Go(func() { errs[i] = Set(dir, model, Rates{Input: new(5.0), Output: new(0.0)}) })
	}
	setting.Wait()
	require.Equal(t, make([]error, 4), errs)
	require.NoError(t, Unset(dir, "B"))
	require.ErrorIs(t, Unset(dir, "b"), ErrNotSet)

	list, err := List(dir)
	require.NoError(t, err)
	var own []string
	for _, p := range list[:5] {
		own = append(own, fmt.Sprint(p.Source, " ", p.Model, " ", *p.Input, " ", p.Tiered))
	}
	require.Equal(t, []string{"user a 5 false", "user c 5 false", "user mine 5 false", "user tiered 1 true"}, own[:4])
	require.Contains(t, own[4], "built-in")

	require.NoError(t, os.WriteFile(path, []byte(`{"half":`), 0o600))
	require.ErrorContains(t, Set(dir, "a", Rates{Input: new(1.0), Output: new(1.0)}), "not valid JSON")
	kept, _ := os.ReadFile(path)
	require.Equal(t, `{"half":`, string(kept))
}
