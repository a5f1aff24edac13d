package store

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFirstImportShowsTheNewestSessionsFirstAndEndsTheSame(t *testing.T) {
	plain := newHome(t)
	shared := plain.prompt("shared") + plain.answer("shared answer")
	plain.put(claudeFile("parent"), shared)
	for i := range 80 {
		plain.put(claudeFile(fmt.Sprint(i)), plain.prompt(fmt.Sprint("question ", i))+plain.answer("reply"))
	}
	plain.put(claudeFile("79/subagents/agent-1"), plain.prompt("task")+plain.answer("report"))
	plain.put(claudeFile("fork"), shared+plain.prompt("other way")+plain.answer("went"))
	plain.sync()

	h := homeAt(t, plain.dir)
	h.from.NewestFirst = true
	ctx, cancel := context.WithCancel(t.Context())
	_, err := h.Import(ctx, h.from, func(Progress) { cancel() })
	require.ErrorIs(t, err, context.Canceled)
	shown := h.list()
	require.Len(t, shown, 29)
	require.Equal(t, "claude:fork", shown[0].ID)
	require.Equal(t, []string{"user: question 78", "assistant: reply"}, h.said("claude:78"))
	require.NoError(t, h.Star(t.Context(), "claude:78", true))
	require.NoError(t, h.Delete(t.Context(), "claude:77"))

	h.sync()
	require.NoError(t, plain.Star(t.Context(), "claude:78", true))
	require.NoError(t, plain.Delete(t.Context(), "claude:77"))
	require.ElementsMatch(t, plain.list(), h.list())
	for _, session := range plain.list() {
		require.Equal(t, plain.said(session.ID), h.said(session.ID))
		require.Equal(t, plain.usageOf(session.ID), h.usageOf(session.ID))
		require.Equal(t, must(plain.Links(t.Context(), session.ID)), must(h.Links(t.Context(), session.ID)))
	}
	require.Len(t, h.find(Search{Text: "shared answer"}), 1)
	require.Zero(t, h.sync())
}
