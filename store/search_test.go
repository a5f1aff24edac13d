package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestSearchEqualsAPlainScan(t *testing.T) {
	r, h := rand.New(rand.NewPCG(1, 2)), newHome(t)
	letters := []rune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJ_/.0123456789     éÉźŹ缓存数据")
	files, texts := make([]string, 12), map[int64][]rune{}
	for round := range 3 { // Blocks are indexed, merged and left unindexed.
		for range 900 >> (3 * round) {
			text := make([]rune, 20+r.IntN(10000>>r.IntN(3)))
			for i := range text {
				text[i] = letters[r.IntN(len(letters))]
			}
			files[r.IntN(len(files))] += h.answer(string(text))
			texts[h.clock.UnixMilli()] = text
		}
		for i, content := range files {
			h.put(claudeFile(fmt.Sprint(i)), content)
		}
		h.sync()
	}
	var times []int64
	lower := map[int64]string{}
	for at, text := range texts {
		times, lower[at] = append(times, at), strings.ToLower(string(text))
	}
	slices.Sort(times)
	slices.Reverse(times)

	for range 60 {
		text := texts[times[r.IntN(len(times))]]
		fragment := func() string { return string(text[r.IntN(len(text)-10):][:1+r.IntN(10)]) }
		phrase, word := fragment(), strings.TrimSpace(strings.Split(fragment(), " ")[0])
		search := Search{Text: `"` + strings.ToUpper(phrase) + `" ` + word, Filter: Filter{Limit: r.IntN(3) * 20}}
		var want, got []int64
		for _, at := range times {
			if strings.Contains(lower[at], strings.ToLower(phrase)) && strings.Contains(lower[at], strings.ToLower(word)) {
				want = append(want, at)
			}
		}
		found, err := h.Search(t.Context(), search)
		require.NoError(t, err)
		for _, hit := range found.Hits {
			got = append(got, hit.Timestamp.UnixMilli())
		}
		require.Equal(t, search.Limit > 0 && len(want) > search.Limit, found.More, search.Text)
		if found.More {
			want = want[:search.Limit]
		}
		require.Equal(t, want, got, search.Text)
	}
}

func TestHitsAreFilteredAndLeadToTheirMessages(t *testing.T) {
	h := newHome(t)
	h.put(claudeFile("s"), h.prompt("请检查缓存 in Źdźbło")+h.answer("the 缓存 is fine"))
	h.sync()
	record(t, h.Store, runtimes.RunStart{SessionID: "own", Dir: "/work/blog", Input: runtimes.Input{Text: "缓存?"}})

	for _, test := range []struct {
		Search
		hits int
	}{
		{Search{}, 3}, {Search{Role: runtimes.RoleUser}, 2}, {Search{Filter: Filter{Runtime: "claude"}}, 2},
		{Search{Filter: Filter{Project: "blog"}}, 1}, {Search{Filter: Filter{Project: "/work"}}, 3}, {Search{Filter: Filter{Project: "/work/b"}}, 0},
		{Search{Filter: Filter{Until: h.clock}}, 2}, {Search{Filter: Filter{Since: time.Now().Add(time.Hour)}}, 0},
	} {
		test.Text = "缓存"
		require.Len(t, h.find(test.Search), test.hits, "%+v", test.Search)
	}
	h.sync()
	for _, hit := range h.find(Search{Text: "缓存"}) {
		messages, err := h.Messages(t.Context(), hit.SessionID, Page{})
		require.NoError(t, err)
		require.Equal(t, hit.Snippet, messages[slices.IndexFunc(messages, func(m Message) bool { return m.ID == hit.MessageID })].Text)
	}
	require.Equal(t, [][2]int{{3, 5}, {9, 15}}, h.find(Search{Text: "źDŹBŁO 缓存"})[0].Marks)
}
