package history

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
	"github.com/paddock-app/paddock/runtimes/transcript"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/usage"
)

// A testHome is an empty home folder, with a history that also reads the source "notes".
type testHome struct {
	History
	t   testing.TB
	dir string
}

type noProjects struct{}

func (noProjects) List(context.Context) ([]saved.Project, error) { return nil, nil }

func (noProjects) Get(context.Context, string) (saved.Project, error) {
	return saved.Project{}, store.ErrNotFound
}

func newTestHome(t testing.TB) testHome {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	for _, entry := range os.Environ() { // Any of these may lead to a real history.
		name, _, _ := strings.Cut(entry, "=")
		if regexp.MustCompile(`_(HOME|DIR|DB|ROOT)$|APPDATA$`).MatchString(name) {
			t.Setenv(name, "")
		}
	}
	db, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	h := New(db, builtin.Registry(runtimes.Host{}), noProjects{})
	h.agents = append(h.agents, transcript.Agent{ID: "notes", Name: "Notes", Reader: notes{dir: dir}})
	return testHome{History: h, t: t, dir: dir}
}

// add appends to a file, and returns its path.
func (h testHome) add(name, text string) string {
	path := filepath.Join(h.dir, name)
	require.NoError(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	require.NoError(h.t, err)
	_, err = file.WriteString(text)
	require.NoError(h.t, err)
	require.NoError(h.t, file.Close())
	return path
}

func (h testHome) sync() {
	_, err := h.Sync(h.t.Context(), nil)
	require.NoError(h.t, err)
}

func (h testHome) listed(filter store.Filter) (ids []string) {
	sessions, err := h.List(h.t.Context(), filter)
	require.NoError(h.t, err)
	for _, session := range sessions {
		ids = append(ids, session.ID)
	}
	return ids
}

// notes is a source that is no runtime. Each line of its logs is a note.
type notes struct{ dir string }

type note struct {
	Dir, Text string
	At        int64
}

func (n note) line() string {
	doc, _ := json.Marshal(n)
	return string(doc) + "\n"
}

func (n notes) Patterns(transcript.Place) []transcript.Pattern {
	return []transcript.Pattern{{Dir: n.dir, Glob: "*.notes"}}
}

func (n notes) Sources(_ context.Context, place transcript.Place) ([]transcript.Source, error) {
	files, err := transcript.Files(n.Patterns(place)...)
	for i := range files {
		files[i].Name = strings.TrimSuffix(filepath.Base(files[i].Path), ".notes")
	}
	return files, err
}

func (notes) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	return transcript.ReadLog(ctx, source, cursor, transcript.Session{NativeID: source.Name}, &noteParser{})
}

type noteParser struct{}

func (*noteParser) Line(line []byte, b *transcript.Batch) error {
	n, err := transcript.Decode[note](line)
	if err != nil {
		return err
	}
	b.Dir = n.Dir
	b.Time(n.At)
	b.Step(b.NativeID, strconv.FormatInt(n.At, 10))
	b.Say(transcript.Prompt, n.Text)
	b.Bill(transcript.Usage{Output: 10})
	return nil
}

func TestASourceNeedNotBeARuntime(t *testing.T) {
	h, ctx := newTestHome(t), t.Context()
	h.add("a.notes", note{Dir: h.dir, Text: "Feed the horses", At: 1}.line())
	h.sync()
	require.Equal(t, []string{"notes:a"}, h.listed(store.Filter{Runtime: "notes"}))
	require.Contains(t, h.Agents(), Agent{ID: "notes", Name: "Notes"})
	_, err := h.registry.Lookup("notes")
	require.Error(t, err, "it is nothing to run")

	continuable, err := h.Continuable(ctx, store.Filter{}, h.dir)
	require.NoError(t, err)
	require.Empty(t, continuable)
	handoff, err := h.Handoff(ctx, "notes:a")
	require.NoError(t, err)
	require.Contains(t, handoff.Digest, "Feed the horses")

	exclusion, err := h.Exclude(ctx, "notes")
	require.NoError(t, err)
	require.Equal(t, Exclusion{Sessions: 1}, exclusion)
	h.add("b.notes", note{Text: "Later", At: 2}.line())
	h.sync()
	require.Len(t, h.listed(store.Filter{}), 1)
}

func TestImportedSessionsGoByTheirRepository(t *testing.T) {
	h, ctx := newTestHome(t), t.Context()
	shop := filepath.Join(h.dir, "shop")
	worktree := filepath.Join(h.dir, "fix")
	h.add("shop/.git/HEAD", "ref: refs/heads/main\n")
	record := filepath.Dir(h.add("shop/.git/worktrees/fix/gitdir", filepath.Join(worktree, ".git")))
	h.add("fix/.git", "gitdir: "+record)
	web := filepath.Dir(h.add("shop/web/index.html", ""))
	for i, dir := range []string{worktree, web, shop, h.dir} {
		h.add(strconv.Itoa(i)+".notes", note{Dir: dir, Text: "Hello", At: int64(10 - i)}.line())
	}
	h.sync()

	t.Chdir(web)
	for _, project := range []string{".", "shop", shop, worktree} {
		require.Equal(t, []string{"notes:0", "notes:1", "notes:2"}, h.listed(store.Filter{Project: project}), project)
	}
	require.Equal(t, []string{"notes:1"}, h.listed(store.Filter{Project: web}))

	_, err := h.Exclude(ctx, shop)
	require.NoError(t, err)
	h.add("4.notes", note{Dir: worktree, Text: "Private", At: 20}.line())
	h.sync()
	require.Len(t, h.listed(store.Filter{}), 4, "a worktree is excluded with its repository")
	require.NoError(t, h.Include(ctx, shop))
	h.sync()

	require.NoError(t, os.RemoveAll(worktree))
	h.add("0.notes", note{Dir: worktree, Text: "The worktree is gone", At: 30}.line())
	h.sync()
	report, err := h.Usage(ctx, store.Filter{}, usage.ByProject)
	require.NoError(t, err)
	require.Equal(t, shop, report.Rows[0].Key)
	require.EqualValues(t, 50, report.Rows[0].OutputTokens)
}

func TestAnOutlineThatIsFollowedEqualsOneReadAnew(t *testing.T) {
	h, ctx := newTestHome(t), t.Context()
	random := rand.New(rand.NewPCG(1, 2))
	h.add("a.notes", note{Text: "First", At: 1}.line())
	h.sync()
	log, err := h.store.Begin(ctx, runtimes.RunStart{SessionID: "notes:a", RuntimeID: "notes"})
	require.NoError(t, err)
	defer log.Close()

	reader := h.NewReader()
	var held []Entry
	var version, sent int
	for n := range 150 {
		id := strconv.Itoa(n)
		bodies := [][]runtimes.Body{
			{runtimes.TextDelta{Text: id, PartID: strconv.Itoa(n / 8)}},
			{runtimes.Notice{Code: runtimes.NoticeRetrying, Message: id}},
			{runtimes.ToolStarted{ID: id, Name: "Bash"}, runtimes.ToolFinished{ID: id, Output: "output " + id}},
			{runtimes.ToolStarted{ID: id}, runtimes.PermissionDenied{ID: id}, runtimes.ToolFinished{ID: id}},
		}
		for _, body := range bodies[random.IntN(len(bodies))] {
			log.Record(runtimes.Event{Body: body})
		}
		log.Save(log.State())
		if n%40 == 0 {
			h.add("a.notes", note{Text: strings.Repeat("long ", 5000), At: int64(2 + n)}.line())
			h.sync()
		}
		change, err := reader.Outline(ctx, "notes:a", version)
		require.NoError(t, err)
		version = change.Version
		held = append(held[:change.Kept:change.Kept], change.Entries...)
		if n%40 != 0 {
			sent = max(sent, len(change.Entries))
		}
		anew, err := h.NewReader().Outline(ctx, "notes:a", 0)
		require.NoError(t, err)
		require.Equal(t, anew.Entries, held)
	}
	require.Less(t, sent, 10, "only the end of the outline is sent again")

	whole, err := h.Show(ctx, "notes:a", store.Page{})
	require.NoError(t, err)
	for _, entry := range held {
		step, err := reader.Step(ctx, entry)
		require.NoError(t, err)
		require.Contains(t, whole.Messages, step.Message)
		require.Len(t, step.Message.Text, entry.Size)
		if step.Message.Kind == store.KindToolCall {
			require.Equal(t, step.Message.CallID, step.Outcome.CallID)
			require.Equal(t, step.Message.ToolName == "", step.Outcome.Kind == store.KindDenial)
		}
	}
}

// BenchmarkFollowOutline is one look at a running session of 20,000 messages.
func BenchmarkFollowOutline(b *testing.B) {
	h := newTestHome(b)
	log, err := h.store.Begin(b.Context(), runtimes.RunStart{SessionID: "s", RuntimeID: "notes"})
	require.NoError(b, err)
	defer log.Close()
	for n := range 20_000 {
		log.Record(runtimes.Event{Body: runtimes.TextDelta{Text: strings.Repeat("text ", 200), PartID: fmt.Sprint(n)}})
	}
	log.Save(log.State())
	for _, anew := range []bool{true, false} {
		b.Run(fmt.Sprint("anew=", anew), func(b *testing.B) {
			reader := h.NewReader()
			outline, _ := reader.Outline(b.Context(), "s", 0)
			for b.Loop() {
				if anew {
					outline.Version = 0
				}
				outline, err = reader.Outline(b.Context(), "s", outline.Version)
				require.NoError(b, err)
			}
		})
	}
}

// rollout adds a line with Codex's limits to a file, which was last written at that time.
func (h testHome) rollout(name string, at time.Time, limitID string, windows string) {
	const format = `{"timestamp":%q,"type":"event_msg","payload":{"type":"token_count","rate_limits":{"limit_id":%q,%s}}}`
	line := fmt.Sprintf(format, at.UTC().Format(time.RFC3339Nano), limitID, windows)
	path := h.add(".codex/sessions/2026/01/01/rollout-"+name+".jsonl", line+"\n")
	require.NoError(h.t, os.Chtimes(path, at, at))
}

func loggedWindow(slot string, minutes int, percent float64, resets time.Time) string {
	return fmt.Sprintf(`%q:{"window_minutes":%d,"used_percent":%v,"resets_at":%d}`, slot, minutes, percent, resets.Unix())
}

// percents has the windows as "minutes=percent".
func (h testHome) percents() (windows []string) {
	quotas, err := h.Quotas(h.t.Context(), "")
	require.NoError(h.t, err)
	for _, quota := range quotas {
		for _, window := range quota.Windows {
			percent, _ := json.Marshal(window.UsedPercent)
			windows = append(windows, fmt.Sprintf("%s %d=%s", quota.Runtime, window.Minutes, percent))
			require.Equal(h.t, window.UsedPercent != nil && *window.UsedPercent >= 80, window.NearLimit)
		}
	}
	return windows
}

func TestTheLatestQuotaCountsUntilItsReset(t *testing.T) {
	h, now := newTestHome(t), time.Now()
	require.Empty(t, h.percents())

	nextWeek := now.Add(100 * time.Hour)
	h.rollout("a", now.Add(-9*time.Hour), "codex", loggedWindow("primary", 10080, 5, nextWeek))
	h.rollout("b", now.Add(-6*time.Hour), "codex",
		loggedWindow("primary", 300, 97, now.Add(-time.Hour))+","+loggedWindow("secondary", 10080, 81.5, nextWeek))
	h.rollout("b", now.Add(-5*time.Hour), "one_model", loggedWindow("primary", 10080, 1, nextWeek))
	h.rollout("c", now.Add(-time.Hour), "codex", `"primary":null`) // With an API key.
	h.add(".codex/sessions/2026/01/01/rollout-c.jsonl", `{"timestamp":"`)
	require.Equal(t, []string{"codex 300=null", "codex 10080=81.5"}, h.percents())

	log, err := h.store.Begin(t.Context(), runtimes.RunStart{SessionID: "s", RuntimeID: "codex"})
	require.NoError(t, err)
	log.Record(runtimes.Event{Body: runtimes.Quota{Windows: []runtimes.QuotaWindow{{Minutes: 300, UsedPercent: 3}}}})
	require.NoError(t, log.Close())
	require.Equal(t, []string{"codex 300=3", "codex 10080=81.5"}, h.percents())

	h.rollout("a", now.Add(time.Minute), "codex", loggedWindow("primary", 300, 4, now.Add(time.Hour)))
	require.Equal(t, "codex 300=4", h.percents()[0])

	_, err = h.Exclude(t.Context(), "codex")
	require.NoError(t, err)
	require.Equal(t, []string{"codex 300=3"}, h.percents(), "its files are no longer read")

	withoutReset := transcript.QuotaWindow{Minutes: 300, UsedPercent: 50, SeenAt: now}
	require.Nil(t, useOf(withoutReset, now.Add(5*time.Hour)).UsedPercent)
}

// BenchmarkQuotas has 10,000 of Codex's sessions to look through.
func BenchmarkQuotas(b *testing.B) {
	h, now := newTestHome(b), time.Now()
	for n := range 10_000 {
		h.rollout(strconv.Itoa(n), now.Add(-time.Duration(n)*time.Minute), "codex", loggedWindow("primary", 300, 4, now))
	}
	for b.Loop() {
		require.Len(b, h.percents(), 1)
	}
}
