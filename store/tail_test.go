package store

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/runtimes/sources"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A longChat is a session that its agent goes on writing. Message n is at second n, and is a
// prompt if n is even.
type longChat interface {
	// write adds a message, or replaces it.
	write(n int, text string)
	// undo takes back the messages from n on.
	undo(n int)
}

func atSecond(n int) time.Time { return time.Date(2026, 3, 1, 12, 0, n, 0, time.UTC) }

type geminiChat struct {
	testing.TB
	file *os.File
}

func newGeminiChat(t testing.TB, home string) longChat {
	path := filepath.Join(home, ".gemini/tmp/p/chats/session-s.jsonl")
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	c := geminiChat{t, must(os.Create(path))}
	t.Cleanup(func() { require.NoError(t, c.file.Close()) })
	must(fmt.Fprintln(c.file, `{"sessionId":"s"}`))
	return c
}

func (c geminiChat) write(n int, text string) {
	kind := []string{`"user"`, fmt.Sprintf(`"gemini","tokens":{"input":10,"output":%d}`, len(text))}[n%2]
	must(fmt.Fprintf(c.file, `{"id":"%d","timestamp":%q,"type":%s,"content":%q}`+"\n"+`{"$set":{"lastUpdated":"x"}}`+"\n",
		n, atSecond(n).Format(time.RFC3339), kind, text))
}

func (c geminiChat) undo(n int) { must(fmt.Fprintf(c.file, `{"$rewindTo":"%d"}`+"\n", n)) }

type opencodeChat struct {
	db     *sql.DB
	second bool
}

func newOpencodeChat(t testing.TB, home string, second bool) longChat {
	path := filepath.Join(home, opencodeDatabase)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	c := opencodeChat{must(sql.Open("sqlite3", path+"?_synchronous=off&_journal_mode=memory")), second}
	t.Cleanup(func() { require.NoError(t, c.db.Close()) })
	must(c.db.Exec(`
		CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated);
		CREATE TABLE session_v2 (id, parent_id, directory, title, time_created, time_updated);
		CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);
		CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, time_updated, data);
		CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
		CREATE INDEX by_session ON message (session_id, time_created, id);
		CREATE INDEX by_message ON part (message_id, id);
		CREATE INDEX by_seq ON session_message (session_id, seq);
		INSERT INTO session VALUES ('s', NULL, '/work', 'T', 1, 1);
		INSERT INTO session_v2 VALUES ('s', NULL, '/work', 'T', 1, 1);`))
	return c
}

const touchSession = `UPDATE session SET time_updated = max(time_updated + 1, 1900000000000);`

func (c opencodeChat) write(n int, text string) {
	at, role := atSecond(n).UnixMilli(), []string{"user", "assistant"}[n%2]
	facts := fmt.Sprintf(`"role":%q,"time":{"created":%d},"tokens":{"input":10,"output":%d}`, role, at, len(text))
	part := fmt.Sprintf(`{"type":"text","text":%q}`, text)
	if c.second {
		must(c.db.Exec(`INSERT OR REPLACE INTO session_message VALUES (?1, 's', ?2, ?1, ?3, ?3, ?4);`+touchSession,
			n, role, at, fmt.Sprintf(`{%s,"text":%q,"content":[%s]}`, facts, text, part)))
		return
	}
	must(c.db.Exec(`INSERT OR REPLACE INTO message VALUES (?1, 's', ?2, ?2, ?3)`, n, at, "{"+facts+"}"))
	must(c.db.Exec(`INSERT OR REPLACE INTO part VALUES (?1, ?1, ?2, ?3);`+touchSession, n, at, part))
}

func (c opencodeChat) undo(n int) {
	for _, table := range []string{"message", "session_message"} {
		must(c.db.Exec(`DELETE FROM `+table+` WHERE time_created >= ?;`+touchSession, atSecond(n).UnixMilli()))
	}
}

var longChats = map[string]func(t testing.TB, home string) longChat{
	"gemini":     newGeminiChat,
	"opencode":   func(t testing.TB, home string) longChat { return newOpencodeChat(t, home, false) },
	"opencode-2": func(t testing.TB, home string) longChat { return newOpencodeChat(t, home, true) },
}

// A tailCounter counts the reads that did not begin at the start. With forgets set, there are none.
type tailCounter struct {
	transcript.Reader
	forgets bool
	tails   *int
}

func (r tailCounter) Read(ctx context.Context, source transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	if r.forgets {
		cursor = nil
	}
	return func(yield func(*transcript.Batch, error) bool) {
		r.Reader.Read(ctx, source, cursor)(func(batch *transcript.Batch, err error) bool {
			if err == nil && batch.Since != 0 {
				*r.tails++
			}
			return yield(batch, err)
		})
	}
}

// A growingChat is changed at random near its end, as an agent changes one.
type growingChat struct {
	longChat
	random    *rand.Rand
	texts     []string
	firstKept int
}

func (c *growingChat) add(count int) {
	for range count {
		n := len(c.texts)
		c.texts = append(c.texts, fmt.Sprint("text ", n, strings.Repeat(" pad", c.random.IntN(100))))
		c.write(n, c.texts[n])
	}
}

func (c *growingChat) change() {
	last := len(c.texts) - 1
	switch c.random.IntN(6) {
	case 0:
		c.undo((last - c.random.IntN(90)) &^ 1)
		c.firstKept = len(c.texts)
		c.add(2 + len(c.texts)%2)
	case 1, 2:
		if n := max(c.firstKept, last-c.random.IntN(40)); n%2 == 1 {
			c.texts[n] += " and more"
			c.write(n, c.texts[n])
		}
	default:
		c.add(1 + c.random.IntN(80))
	}
}

func TestReadingOnlyTheTailEqualsReadingTheWhole(t *testing.T) {
	for name, open := range longChats {
		rounds, tails := built.Rounds(1, 10), 0
		for seed := range uint64(rounds) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				r := rand.New(rand.NewPCG(seed, 1))
				quick := newHome(t)
				whole := homeAt(t, quick.dir)
				for _, h := range []*home{quick, whole} {
					for i, agent := range h.from.Agents {
						h.from.Agents[i].Reader = tailCounter{agent.Reader, h == whole, &tails}
					}
				}
				chat := &growingChat{longChat: open(t, quick.dir), random: r}
				chat.add(400)
				id := strings.TrimSuffix(name, "-2") + ":s"
				for step := range 15 {
					if step > 0 { // What opencode takes back before the first import is gone.
						chat.change()
					}
					quick.sync()
					whole.sync()
					require.Equal(t, must(whole.Messages(t.Context(), id, Page{})), must(quick.Messages(t.Context(), id, Page{})))
					require.Equal(t, whole.spent(), quick.spent())
				}
				require.Equal(t, whole.list(), quick.list())
				require.Len(t, quick.said(id), len(chat.texts))
			})
		}
		require.Greater(t, tails, 2*rounds, "%s: too few reads began at the tail to prove anything", name)
	}
}

func BenchmarkOneMoreMessage(b *testing.B) {
	for name, open := range longChats {
		b.Run(name, func(b *testing.B) {
			dir, n := b.TempDir(), 0
			chat, text := open(b, dir), strings.Repeat("Some words of an answer. ", 40)
			for ; n < 20_000; n++ {
				chat.write(n, fmt.Sprint(n, text))
			}
			s := must(Open(b.Context(), b.TempDir()))
			defer s.Close()
			from := Sources{Agents: sources.All(), Homes: transcript.Homes{Environ: transcript.HomeAt(dir).Environ}}
			sync := func() {
				require.Equal(b, 1, must(s.Import(b.Context(), from, nil)))
				require.NoError(b, s.Index(b.Context(), nil))
			}
			sync()
			for ; b.Loop(); n++ {
				chat.write(n, fmt.Sprint(n, text))
				sync()
			}
		})
	}
}
