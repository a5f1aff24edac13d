package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/store/internal/fingerprint"
	"github.com/paddock-app/paddock/store/internal/pack"
)

// shapeless has no known shape, and is stored in clear unless the store knows it.
const shapeless = "q7Lw2x9ZpR4mT8vB5nK3"

func setKey(t *testing.T, s *Store, value string) {
	require.NoError(t, s.Known().LearnKey(t.Context(), "KEY", time.Now(), value))
	require.NoError(t, s.Scrub(t.Context()))
}

// everything returns the files of a store, and its blocks inflated. It closes the store.
func everything(t *testing.T, s *Store) string {
	var all bytes.Buffer
	blocks, err := query(t.Context(), s.db, single[[]byte], `SELECT data FROM block_data`)
	require.NoError(t, err)
	for _, block := range blocks {
		raw, err := pack.Inflate(nil, block)
		require.NoError(t, err)
		all.Write(raw)
	}
	// The store is still open, so the log counts too.
	require.NoError(t, filepath.WalkDir(filepath.Dir(s.Path()), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := os.ReadFile(path)
			all.Write(data)
		}
		return err
	}))
	require.NoError(t, s.Close())
	return all.String()
}

// plant writes the secret in every way that the store takes text.
func plant(h *home, secret string) {
	ctx, half := h.Context(), len(secret)/2
	input, _ := json.Marshal(object{"command": "ls", "description": secret})
	h.put(claudeFile("s"), h.prompt("imported "+secret)+h.line("assistant", object{"content": []object{
		{"type": "tool_use", "id": "t", "name": "Bash", "input": json.RawMessage(input)},
	}})+h.answer(strings.Repeat("filler ", 50000)))
	h.put(claudeFile("only-in-json"), h.line("assistant", object{"content": []object{
		{"type": "tool_use", "id": "u", "name": "Bash", "input": json.RawMessage(input)},
	}}))
	log := begin(h.T, h.Store, runtimes.RunStart{
		SessionID: "run", NativeID: "n", Label: secret, Model: secret,
		Input: runtimes.Input{Text: strings.Repeat("a ", 33) + secret + " and more"},
	},
		runtimes.ToolStarted{ID: "t", Name: "Bash", Input: input, Preview: runtimes.Preview{Command: "echo " + secret}},
		runtimes.ToolFinished{ID: "t", Output: secret},
	)
	if !h.Known().Holds(secret) { // A session that knows it never lets it through in pieces.
		log.Record(runtimes.Event{Body: runtimes.TextDelta{PartID: "p", Text: secret[:half]}})
		log.Save(log.State())
		log.Record(runtimes.Event{Body: runtimes.TextDelta{PartID: "p", Text: secret[half:]}})
	}
	log.Save(runtimes.SessionState{NativeID: "n", Standing: map[string]runtimes.OptionKind{"Bash(" + secret + ")": runtimes.AllowAlways}})
	require.NoError(h, log.Close())
	draft, _ := json.Marshal(object{"text": secret})
	require.NoError(h, h.SetSetting(ctx, "window.draft.run", string(draft)))
	require.NoError(h, h.SetSetting(ctx, "window.cleared", secret))
	require.NoError(h, h.SetSetting(ctx, "window.cleared", ""))
	h.sync()
	require.NoError(h, h.Rename(ctx, "claude:s", "named "+secret))
}

func requireGone(h *home, secret string) {
	require.Len(h, h.find(Search{Text: "imported [redacted]"}), 1)
	require.Equal(h, "user: imported [redacted]", h.said("claude:s")[0])
	require.Len(h, h.said("claude:s"), 3)
	require.False(h, h.Known().Owed())
	all := everything(h.T, h.Store)
	quoted, _ := json.Marshal(secret)
	for _, part := range []string{secret[:9], secret[len(secret)-9:], string(quoted[1:10])} {
		require.False(h, strings.Contains(all, part), "%q is still there", part)
	}
}

var secretsOfNoShape = []string{shapeless, `Zk3"9\x<7&Qw!p2-Lm8é`, "vT4 nw8q Zr61 kkP0\nb7Xc 93mE"}

func TestAKnownKeyIsNeverWritten(t *testing.T) {
	for _, secret := range secretsOfNoShape {
		dir := t.TempDir()
		h := homeWith(t, open(t, dir), t.TempDir())
		require.False(t, h.Known().Holds(secret))
		setKey(t, open(t, dir), secret) // As another process would.
		require.NoError(t, h.SetSetting(t.Context(), "first", secret))
		plant(h, secret)
		err := ChangeSaved(t.Context(), h.Store, "agent", "a", func(*object) (*object, error) { return &object{"x": secret}, nil })
		require.ErrorIs(t, err, runtimes.ErrInvalid)
		requireGone(h, secret)
	}
}

func TestALearnedKeyIsTakenOutOfEverything(t *testing.T) {
	for _, secret := range secretsOfNoShape {
		h := newHome(t)
		plant(h, secret)
		ctx := t.Context()
		require.NoError(t, ChangeSaved(ctx, h.Store, "agent", "a", func(*object) (*object, error) { return &object{"x": secret}, nil }))
		require.NoError(t, ChangeSaved(ctx, h.Store, "code", "c", func(*[]byte) (*[]byte, error) { return new([]byte("// " + secret)), nil }))
		for _, name := range []string{"aider/11111111-0000-4000-8000-000000000000.md", "logs/paddock.log.1"} {
			path := filepath.Join(filepath.Dir(h.Path()), name)
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
			require.NoError(t, os.WriteFile(path, []byte("said "+secret), 0o600))
		}
		require.Contains(t, h.said("run"), "assistant: "+secret)
		indexed := `SELECT count(*) FROM filter`
		before, _ := query(ctx, h.db, single[int], indexed)

		setKey(t, h.Store, secret)
		after, _ := query(ctx, h.db, single[int], indexed)
		require.True(t, before[0] > 0 && after[0] == 0, "the filter must be rebuilt")
		require.Contains(t, h.said("run"), "assistant: [redacted]")
		session, err := h.Session(ctx, "run")
		require.NoError(t, err)
		require.Equal(t, strings.Repeat("a ", 33)+"[redacted]…", session.Title)
		code, err := ListSaved[[]byte](ctx, h.Store, "code")
		require.NoError(t, err)
		require.Equal(t, "// [redacted]", string(code[0].Value))
		changed, err := h.Redacted(ctx)
		require.NoError(t, err)
		require.Equal(t, []string{"agent a"}, changed)
		requireGone(h, secret)
	}
}

func TestAScrubThatWasCutOffIsFinishedWithoutTheValue(t *testing.T) {
	dir := t.TempDir()
	h := homeWith(t, open(t, dir), t.TempDir())
	plant(h, shapeless)
	require.NoError(t, h.Known().LearnKey(t.Context(), "KEY", time.Now(), shapeless))
	require.NoError(t, h.Close())

	h.Store = open(t, dir)
	require.True(t, h.Known().Owed())
	h.sync()
	requireGone(h, shapeless)
}

func TestARunsVariableIsTakenOutBeforeTheStoreCloses(t *testing.T) {
	dir := t.TempDir()
	h := homeWith(t, open(t, dir), t.TempDir())
	plant(h, shapeless)
	require.NoError(t, h.Known().Learn(t.Context(), []string{shapeless, "", "imported", "shop_development"}))
	require.False(t, h.Known().Holds("shop_development"))
	require.NoError(t, h.Close())

	h.Store = open(t, dir)
	requireGone(h, shapeless)
}

// Rows that move between pages leave copies that SQLite's secure_delete does not overwrite.
func TestNoCopyStaysInAnUnusedPartOfAPage(t *testing.T) {
	s, random := open(t, t.TempDir()), rand.New(rand.NewPCG(1, 1))
	for i := range 1500 {
		value := strings.Repeat("x", random.IntN(300)) + shapeless
		if i%3 == 0 {
			value = ""
		}
		require.NoError(t, s.SetSetting(t.Context(), fmt.Sprint(random.IntN(400)), value))
	}
	setKey(t, s, shapeless)
	require.False(t, strings.Contains(everything(t, s), shapeless))
}

func TestTheDatabaseAloneRecognisesNothing(t *testing.T) {
	dir := t.TempDir()
	s, storedAt := open(t, dir), time.Now()
	require.NoError(t, s.Known().LearnKey(t.Context(), "KEY", storedAt, shapeless))
	require.True(t, open(t, dir).Known().HasKey("KEY", storedAt))

	require.NoError(t, os.Remove(filepath.Join(dir, saltFile)))
	stolen := open(t, dir).Known()
	require.False(t, stolen.Holds(shapeless) || stolen.HasKey("KEY", storedAt))
}

func TestAReplacedKeyStaysHiddenAndARemovedOneDoesNot(t *testing.T) {
	s := open(t, t.TempDir())
	const newer = "H2vv81LqZm40TtbX7c"
	setKey(t, s, shapeless)
	setKey(t, s, newer)
	require.True(t, s.Known().Holds(shapeless) && s.Known().Holds(newer))
	require.NoError(t, s.Known().ForgetKey(t.Context(), "KEY"))
	require.False(t, s.Known().Holds(newer))
}

func TestAVariableIsHiddenFromTheLastRunThatHadIt(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	learn := func(values ...string) {
		require.NoError(t, s.known.learnVariables(ctx, values))
		require.NoError(t, s.Scrub(ctx))
	}
	wait := func(days time.Duration) {
		require.NoError(t, s.known.change(ctx, func(list *printList, _ *fingerprint.Hasher) {
			for i, e := range list.Entries {
				list.Entries[i].LearnedAt = e.LearnedAt.Add(-days * 24 * time.Hour)
			}
		}))
	}
	others := func(batch string) (values []string) {
		for i := range maxVariables - 1 {
			values = append(values, fmt.Sprint("Xk4vB8", batch, "Qz7Lm2Rt9w", i))
		}
		return values
	}
	learn(shapeless)
	wait(29)
	learn(others("a")...)
	require.NoError(t, s.known.learnVariables(ctx, []string{shapeless}))
	require.False(t, s.known.Owed(), "The history is not searched for it again.")
	learn(others("b")...)
	wait(29)
	require.True(t, s.known.Holds(shapeless))
	wait(2)
	require.False(t, s.known.Holds(shapeless))
}

func TestARuleCanBeRevokedBesideOneThatHoldsAVariable(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	withSecret := "Bash(login " + shapeless + ")"
	for _, rule := range []string{withSecret, "Bash(rm *)"} {
		require.NoError(t, s.AddProjectGrant(ctx, "/shop", rule))
	}
	require.NoError(t, s.known.learnVariables(ctx, []string{shapeless}))
	require.NoError(t, s.Scrub(ctx))

	require.NoError(t, s.RemoveGrant(ctx, Grant{Dir: "/shop", Rule: "Bash(rm *)"}))
	require.NoError(t, s.AddProjectGrant(ctx, "/shop", "Bash(ls)"))
	require.ErrorIs(t, s.AddProjectGrant(ctx, "/shop", "Bash(echo "+shapeless+")"), runtimes.ErrInvalid)
	var rules []string
	for _, grant := range must(s.ProjectGrants(ctx)) {
		rules = append(rules, grant.Rule)
	}
	require.Equal(t, []string{withSecret, "Bash(ls)"}, rules)
}

func TestAKeyIsTakenOutOfARunsEffortAndUsage(t *testing.T) {
	s := open(t, t.TempDir())
	record(t, s, runtimes.RunStart{SessionID: "s", Effort: shapeless}, runtimes.Usage{InputTokens: 1, Model: shapeless})
	setKey(t, s, shapeless)
	require.False(t, strings.Contains(everything(t, s), shapeless))
}

func TestAKeyIsTakenOutOfAToolsName(t *testing.T) {
	h := newHome(t)
	h.put(claudeFile("s"), h.prompt("Go")+h.line("assistant", object{"content": []object{
		{"type": "tool_use", "id": "t", "name": "login " + shapeless, "input": object{"path": "a"}},
	}}))
	h.sync()
	setKey(t, h.Store, shapeless)
	require.False(t, strings.Contains(everything(t, h.Store), shapeless))
}

func TestAKeyNameThatDiffersOnlyInCaseIsFound(t *testing.T) {
	vault := newHome(t).Vault()
	require.NoError(t, vault.change(t.Context(), "SHOP_KEY", func(key *Key) { key.StoredAt = time.Now() }))
	require.ErrorContains(t, vault.checkCase(t.Context(), "shop_key"), "the same name as the key SHOP_KEY")
	require.NoError(t, vault.checkCase(t.Context(), "SHOP_KEY"))
	require.NoError(t, vault.checkCase(t.Context(), "OTHER_KEY"))
}
