package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/runtimes/transcript/transcripttest"
	"github.com/paddock-app/paddock/store/transfer"
	"github.com/paddock-app/paddock/store/usage"
)

// requireUsable reads what the faces show of a store.
func (h *home) requireUsable() {
	ctx := h.Context()
	var shown []any
	show := func(value any, err error) {
		h.Helper()
		require.NoError(h, err)
		shown = append(shown, value)
	}
	for _, session := range h.list() {
		show(session, nil)
		show(h.Conversation(ctx, session.ID))
		show(h.Runs(ctx, session.ID))
		show(h.Queue(ctx, session.ID))
		show(h.Picks(ctx, session.ID))
		u := h.usageOf(session.ID)
		require.GreaterOrEqual(h, min(u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens, u.Tokens()), int64(0), session.ID)
	}
	show(h.report(by(usage.ByDay)), nil)
	show(h.ToolUses(ctx, Filter{}))
	show(h.Quotas(ctx))
	show(h.Search(ctx, Search{Text: "e"}))
	_, err := json.Marshal(shown)
	require.NoError(h, err)
	require.GreaterOrEqual(h, h.spent().Tokens(), int64(0))
	require.Empty(h, must(h.Check(ctx)))
}

var (
	jsonValue  = regexp.MustCompile(`": ?("(?:[^"\\'\n]|\\[^'])*"|-?[\d.]+|true|false|null)`)
	oddInJSON  = []string{`null`, `-1`, `0`, `1e300`, `9223372036854775807`, `999999999999999`, `""`, `"\ud800"`, `[]`, `[null]`, `{}`, `true`}
	oddNumbers = []string{`-1`, `-99999`, `1e300`, `9223372036854775807`, `999999999999999`}
)

// spoil replaces some values in a file's JSON: by odd ones, and by others of the file, which
// makes ids repeat and refer to themselves. It also shuffles some lines of a log.
func spoil(random *rand.Rand, name, content, own string) string {
	values := jsonValue.FindAllStringSubmatch(content, -1)
	rarity := 3 + random.IntN(60)
	content = jsonValue.ReplaceAllStringFunc(content, func(member string) string {
		switch isNumber := strings.ContainsAny(member[len(member)-1:], "0123456789"); {
		case random.IntN(rarity) > 0:
			return member
		case isNumber:
			return `":` + oddNumbers[random.IntN(len(oddNumbers))]
		case random.IntN(2) == 0:
			return `":` + values[random.IntN(len(values))][1]
		default:
			odd := append(slices.Clone(oddInJSON), strings.NewReplacer("'", "", "\x00", "").Replace(own))
			return `":` + odd[random.IntN(len(odd))]
		}
	})
	lines := strings.SplitAfter(content, "\n")
	for filepath.Ext(name) != ".sql" && random.IntN(2) == 0 {
		lines[random.IntN(len(lines))] = lines[random.IntN(len(lines))]
	}
	return strings.Join(lines, "")
}

// FuzzEverySource imports a spoiled copy of a recording.
func FuzzEverySource(f *testing.F) {
	recordings, _ := filepath.Glob(filepath.Join("..", "runtimes", "sources", "testdata", "*", "*", "home"))
	for i := range recordings {
		for seed := range built.Rounds(1, 20) {
			f.Add(uint8(i), uint64(seed), `"9999-99-99T00:00:00Z"`)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, seed uint64, own string) {
		random := rand.New(rand.NewPCG(seed, uint64(which)))
		spoiled := transcripttest.Recording{Dir: t.TempDir()}
		original := recordings[int(which)%len(recordings)]
		t.Log(original)
		require.NoError(t, os.CopyFS(filepath.Join(spoiled.Dir, "home"), os.DirFS(original)))
		require.NoError(t, filepath.WalkDir(spoiled.Dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return os.WriteFile(path, []byte(spoil(random, path, string(readFile(t, path)), own)), 0o600)
		}))
		h := homeAt(t, spoiled.Unpack(t).Projects[0])
		h.from.Projects = []string{h.dir}
		h.put(claudeFile("sound"), h.prompt("unharmed"))
		h.sync()
		require.Equal(t, []string{"user: unharmed"}, h.said("claude:sound"))
		require.NotContains(t, fmt.Sprint(must(h.Coverage(t.Context()))), transcript.ErrCrashed.Error())
		h.requireUsable()
	})
}

var oddInSQL = []any{nil, -1, 0, 1, 2, int64(1) << 62, 1e300, "", "text", "{}", "[]", "null", `[{"a":1}]`, []byte{}, []byte{0xff, 0, 1}}

// FuzzRestore restores a backup in which a program has changed one value. That is either
// refused with no trace, or leaves a store that works.
func FuzzRestore(f *testing.F) {
	for seed := range built.Rounds(6, 400) {
		f.Add(uint64(seed), []byte("\x00odd"))
	}
	f.Add(uint64(7964212027870061171), []byte{}) // It leaves a source without a name.
	var sound []byte
	f.Fuzz(func(t *testing.T, seed uint64, own []byte) {
		if sound == nil {
			sound = readFile(t, furnished(t).backup())
		}
		path := filepath.Join(t.TempDir(), "backup.db")
		require.NoError(t, os.WriteFile(path, sound, 0o600))
		changeOneValue(t, path, rand.New(rand.NewPCG(seed, 0)), own)

		h := newHome(t)
		h.say("Mine")
		before := h.contents()
		if _, err := h.Restore(t.Context(), path, allThings); err != nil {
			require.Equal(t, before, h.contents())
			require.ErrorAs(t, err, new(*FileError), "the error must blame the backup, and not this store")
		}
		require.Equal(t, before["s"], h.contents()["s"])
		require.NoError(t, h.Index(t.Context(), nil))
		h.requireUsable()
	})
}

// FuzzReceive spoils another machine's first reply. What is here stays as it is, and the store works.
func FuzzReceive(f *testing.F) {
	for seed := range built.Rounds(3, 200) {
		f.Add(uint64(seed), `"odd"`)
	}
	f.Fuzz(func(t *testing.T, seed uint64, own string) {
		near, far := newHome(t), laterHome(t)
		near.put(claudeFile(globalID(7)), near.prompt("mine")+near.answer("ok"))
		near.sync()
		before := near.history()
		delete(before, "links")
		parent := far.prompt("theirs") + far.answer("one")
		far.put(claudeFile(globalID(1)), parent)
		far.put(claudeFile(globalID(2)), parent+far.prompt("fork")+far.answer("two"))
		far.runIn(globalID(3), "run", runtimes.ToolStarted{ID: "c", Name: "Bash", Input: []byte(`{"command":"ls"}`)})
		far.sync()

		w := &wire{far: far}
		w.tamper = func(excerpts []transfer.Excerpt) error {
			if w.fetches == 1 {
				doc := spoil(rand.New(rand.NewPCG(seed, 0)), "reply", string(must(json.Marshal(excerpts))), own)
				var spoiled []transfer.Excerpt
				_ = json.Unmarshal([]byte(doc), &spoiled) // A value of the wrong type is left empty.
				copy(excerpts, spoiled)
			}
			return nil
		}
		for range 2 {
			_, err := near.Receive(t.Context(), w, near.intake("box"))
			require.NoError(t, err)
		}
		require.NoError(t, near.Index(t.Context(), nil))
		require.Subset(t, near.history(), before)
		near.requireUsable()
	})
}

func changeOneValue(t *testing.T, path string, random *rand.Rand, own []byte) {
	db, err := sql.Open("sqlite3", path+"?_sync=off")
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	tables := must(readSchema(context.Background(), db))
	values := append(slices.Clone(oddInSQL), own, string(own))
	for {
		table := tables[random.IntN(len(tables))]
		column := quoted(table.columns[random.IntN(len(table.columns))].name)
		value := values[random.IntN(len(values))]
		statement := fmt.Sprintf(`UPDATE %s SET %s = ? WHERE %[2]s IS (SELECT %[2]s FROM %[1]s LIMIT 1 OFFSET %[3]d)`,
			quoted(table.name), column, random.IntN(3))
		// The schema refuses some values, and some tables are empty.
		if result, err := db.ExecContext(t.Context(), statement, value); err == nil && must(result.RowsAffected()) > 0 {
			t.Log(statement, value)
			return
		}
	}
}
