package store

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

func TestSearchFindsTitlesAndNames(t *testing.T) {
	h := newHome(t)
	h.put(claudeFile("named"), h.prompt("first things"))
	h.put(claudeFile("titled"), h.prompt("second")+`{"type":"custom-title","customTitle":"Größe of the pool"}`+"\n")
	h.put(claudeFile("plain"), h.prompt("drain the pool")+h.answer("the pool is dry"))
	h.sync()
	named, err := h.Session(t.Context(), "named")
	require.NoError(t, err)
	require.NoError(t, h.Rename(t.Context(), named.ID, "Pool party"))
	found := func(search Search) (hits []string) {
		for _, hit := range h.find(search) {
			hits = append(hits, fmt.Sprint(hit.InTitle, " ", hit.Snippet))
		}
		return hits
	}

	all := []string{"true Pool party", "false the pool is dry", "false drain the pool", "true Größe of the pool"}
	require.Equal(t, all, found(Search{Text: "pool"}))
	require.Equal(t, all[:2], found(Search{Text: "pool", Filter: Filter{Limit: 2}}))
	require.Equal(t, all[2:3], found(Search{Text: "pool", Role: runtimes.RoleUser}))
	require.Empty(t, found(Search{Text: "party", Filter: Filter{Runtime: "codex"}}))
	require.Equal(t, [][2]int{{0, 5}}, h.find(Search{Text: "GRÖßE"})[0].Marks)
}

func TestAWindowsFolderIsOneProjectInAnyCase(t *testing.T) {
	h := newHome(t)
	for i, dir := range []string{`C:\\Src\\Übung[1]`, `c:\\src\\übung[1]\\sub`, `/src/Übung[1]`, `\\\\wsl$\\u\\Übung[1]`} {
		h.put(claudeFile(fmt.Sprint(i)), strings.Replace(h.prompt("hello"), "/work/shop", dir, 1))
	}
	h.sync()
	for project, want := range map[string]int{
		`c:\SRC\ÜBUNG[1]`: 2, "C:/src": 2, "übung[1]": 1, "Übung[1]": 3, "/src/übung[1]": 0, "/src": 1, "Übung1": 0, "*": 0,
	} {
		count, err := h.Count(t.Context(), Filter{Project: project})
		require.NoError(t, err)
		require.Equal(t, want, count, project)
	}

	other := homeAt(t, h.dir)
	other.from.Excluded = []string{`C:\SRC`, "/SRC"}
	other.sync()
	require.Len(t, other.list(), 2)
}
