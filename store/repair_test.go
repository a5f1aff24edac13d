package store

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

// noise does not compress.
func noise(seed uint64, size int) string {
	data := make([]byte, size/2)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return hex.EncodeToString(data)
}

// furnished has something of everything, and tables of several pages.
func furnished(t *testing.T) *home {
	h := newHome(t)
	for i := range 4 {
		h.put(claudeFile(fmt.Sprint("i", i)), h.prompt(fmt.Sprint("needle ", i))+h.answer(noise(uint64(i), 4000<<i)))
	}
	for i := range 3 {
		input := runtimes.Input{Text: fmt.Sprint("needle run ", i)}
		if i == 0 {
			input.Images = []runtimes.Image{{MediaType: "image/png", Data: []byte(noise(9, 20000))}}
		}
		record(t, h.Store, runtimes.RunStart{SessionID: fmt.Sprint("r", i), Input: input},
			runtimes.TextDelta{Text: noise(uint64(10+i), 5000<<i), PartID: "1"}, runtimes.Usage{InputTokens: 100, Model: "m"})
	}
	h.sync()
	require.NoError(t, h.Rename(t.Context(), "claude:i0", "Mine"))
	require.NoError(t, h.Link(t.Context(), "r1", "r0", Handoff))
	require.NoError(t, h.SetSetting(t.Context(), "default.timeout", "5m"))
	require.NoError(t, ChangeSaved(t.Context(), h.Store, "agent", "a",
		func(*string) (*string, error) { return new("x"), nil }))
	return h
}

// contents has what a user can see, by the session or the table that it is of.
func (h *home) contents() map[string]string {
	all := map[string]string{}
	for _, session := range h.list() {
		messages, err := h.Messages(h.Context(), session.ID, Page{})
		require.NoError(h, err)
		all[session.ID] = fmt.Sprintln(session.Title, session.Starred, session.Status, h.said(session.ID))
		for _, m := range messages {
			if m.ImageCount > 0 {
				images, err := h.Images(h.Context(), m.ID)
				require.NoError(h, err)
				all[session.ID] += fmt.Sprintf("%s", images)
			}
		}
		all["tokens of "+session.ID] = fmt.Sprint(h.usageOf(session.ID).Tokens())
	}
	for _, name := range []string{"links", "settings", "saved"} {
		var a, b string
		statement := map[string]string{
			"links":    `SELECT child, parent FROM links`,
			"settings": `SELECT name, value FROM settings WHERE name NOT GLOB 'secrets.*' ORDER BY 1`,
			"saved":    `SELECT name, doc FROM saved ORDER BY 1`,
		}[name]
		require.NoError(h, each(h.Context(), h.db, []any{&a, &b}, func() bool {
			all[name] += a + "=" + b + "\n"
			return true
		}, statement))
	}
	return all
}

// closedFile closes the store, and returns all of it.
func (h *home) closedFile() []byte {
	require.NoError(h, h.Close())
	data, err := os.ReadFile(h.Path())
	require.NoError(h, err)
	return data
}

func folderWith(t *testing.T, database []byte) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, fileName), database, 0o600))
	return dir
}

func withZeroedPage(file []byte, page int) []byte {
	file = slices.Clone(file)
	clear(file[page*pageSize:][:pageSize])
	return file
}

// repaired does what the command does, and says whether the store opened before.
func repaired(t *testing.T, dir string) (s *Store, report Repair) {
	s, err := Open(t.Context(), dir)
	if err != nil {
		require.True(t, IsDamage(err), err)
		report, err = RepairClosed(t.Context(), dir)
		require.NoError(t, err)
		return open(t, dir), report
	}
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	report, err = s.Repair(t.Context())
	require.NoError(t, err)
	return s, report
}

func TestAnyZeroedPageIsFoundSearchedAroundAndRepaired(t *testing.T) {
	whole := furnished(t)
	want := whole.contents()
	file := whole.closedFile()
	for page := range len(file) / pageSize {
		damaged := withZeroedPage(file, page)
		if bytes.Equal(damaged, file) {
			continue // It is free.
		}
		t.Run(fmt.Sprint("page ", page+1), func(t *testing.T) {
			t.Parallel()
			dir := folderWith(t, damaged)
			if s, err := Open(t.Context(), dir); err == nil {
				requireDamageShows(t, s)
				require.NoError(t, s.Close())
			}
			s, report := repaired(t, dir)
			require.FileExists(t, report.Kept)
			h := homeWith(t, s, whole.dir)
			requireLossesAreNamed(t, want, h.contents(), report)

			h.sync()
			problems, err := s.Check(t.Context())
			require.NoError(t, err)
			require.Empty(t, problems)
			require.Len(t, h.list(), 7)
			got := h.contents()
			for _, id := range []string{"claude:i1", "claude:i2", "claude:i3"} {
				require.True(t, want[id] == got[id], "%s is not back whole", id)
				require.Equal(t, "11", got["tokens of "+id])
			}
		})
	}
}

func requireDamageShows(t *testing.T, s *Store) {
	found, err := s.Search(t.Context(), Search{Text: "needle", Role: runtimes.RoleUser})
	require.NoError(t, err)
	require.True(t, len(found.Hits) == 7 || found.Damaged, "%d hits, and no word of damage", len(found.Hits))
	problems, err := s.Check(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, problems)
	health, err := s.QuickCheck(t.Context())
	require.NoError(t, err)
	require.Equal(t, Damaged, health)
}

func requireLossesAreNamed(t *testing.T, want, got map[string]string, report Repair) {
	for name := range want {
		if got[name] == want[name] {
			continue
		}
		switch {
		case strings.HasPrefix(name, "tokens of "):
			require.NotEmpty(t, report.Lost, name)
		case tableContents[name] != "":
			require.Contains(t, report.Lost, tableContents[name])
		default:
			named := slices.ContainsFunc(report.Incomplete, func(session Named) bool { return session.ID == name })
			require.True(t, named, "%s has changed, and the report is %+v", name, report)
		}
	}
}

func rootOf(h *home, name string) (page int) {
	require.NoError(h, h.db.QueryRow(`SELECT rootpage - 1 FROM sqlite_schema WHERE name = ?`, name).Scan(&page))
	return page
}

func TestTheRowsBelowADamagedPageAreSaved(t *testing.T) {
	h := furnished(t)
	want := h.contents()
	roots := []int{0, rootOf(h, "block_data"), rootOf(h, "chunks"), rootOf(h, "sessions_by_update")}
	file := h.closedFile()
	for _, page := range roots {
		s, report := repaired(t, folderWith(t, withZeroedPage(file, page)))
		require.Empty(t, report.Incomplete)
		require.Equal(t, want, homeWith(t, s, h.dir).contents(), "page %d", page+1)
	}
}

func TestDamageInAnEmptyTableLocksNothingOut(t *testing.T) {
	h := furnished(t)
	want, page := h.contents(), rootOf(h, "process_trees")
	damaged := homeWith(t, open(t, folderWith(t, withZeroedPage(h.closedFile(), page))), h.dir)
	require.Equal(t, want, damaged.contents())
	require.Len(t, damaged.find(Search{Text: "needle", Role: runtimes.RoleUser}), 7)
}

func TestASearchLosesOnlyTheDamagedBlock(t *testing.T) {
	h := furnished(t)
	_, err := h.db.Exec(`UPDATE block_data SET data = x'00' WHERE block = (SELECT min(key) FROM blocks)`)
	require.NoError(t, err)
	found, err := h.Search(t.Context(), Search{Text: "needle", Role: runtimes.RoleUser})
	require.NoError(t, err)
	require.True(t, found.Damaged)
	require.Len(t, found.Hits, 6)
}

func TestARepairIsSeenByAnotherPaddockAndWaitsForNoRun(t *testing.T) {
	h := furnished(t)
	other := homeWith(t, open(t, filepath.Dir(h.Path())), h.dir)
	log := begin(t, other.Store, runtimes.RunStart{SessionID: "live"}, runtimes.Done{Status: runtimes.StatusCompleted})
	require.NoError(t, log.Close())
	log = begin(t, other.Store, runtimes.RunStart{SessionID: "live"})
	_, err := h.Repair(t.Context())
	require.ErrorIs(t, err, runtimes.ErrInvalid)
	log.Record(runtimes.Event{Body: runtimes.Done{Status: runtimes.StatusCompleted}})
	require.NoError(t, log.Close())

	want := other.contents()
	_, err = h.Repair(t.Context())
	require.NoError(t, err)
	require.Equal(t, want, other.contents())
	record(t, other.Store, runtimes.RunStart{SessionID: "after"})
	require.Len(t, h.list(), 9)
}

func TestAnyGarbageIsRepaired(t *testing.T) {
	h := furnished(t)
	file := h.closedFile()
	for seed := range uint64(15) {
		random := rand.New(rand.NewPCG(seed, 0))
		damaged := slices.Clone(file)
		for range 1 + random.IntN(12) {
			at := pageSize*(1+random.IntN(len(file)/pageSize-1)) + random.IntN(2)*(pageSize-300) + random.IntN(40)
			for i := range random.IntN(200) {
				damaged[at+i] = byte(random.Uint32())
			}
		}
		if seed%5 == 0 {
			damaged = damaged[:1+random.IntN(len(damaged))]
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, _ := repaired(t, folderWith(t, damaged))
			after := homeWith(t, s, h.dir)
			after.sync()
			after.contents()
			problems, err := s.Check(t.Context())
			require.NoError(t, err)
			require.Empty(t, problems)
		})
	}
}
