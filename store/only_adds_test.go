package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/claude"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// mortal stops after some batches. What it leaves in the store is what a kill would.
type mortal struct {
	transcript.Reader
	batches atomic.Int64
}

func (m *mortal) Read(ctx context.Context, s transcript.Source, cursor []byte) iter.Seq2[*transcript.Batch, error] {
	return func(yield func(*transcript.Batch, error) bool) {
		for batch, err := range m.Reader.Read(ctx, s, cursor) {
			if m.batches.Add(-1) < 0 {
				batch, err = nil, errors.New("killed")
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// A mistreatment does to the files of one session what users, agents and disks do.
type mistreatment struct {
	*home
	random *rand.Rand
	agent  *mortal
	// files has the content by path, and versions all that any file has had.
	files    map[string]string
	versions []string
	// lines has each message's time by its line, and owed those that a whole import has seen.
	lines map[string]time.Time
	owed  map[time.Time]bool
}

func (m *mistreatment) turn() string {
	text := "again" // Equal texts must not be taken for one message.
	if m.random.IntN(5) == 0 {
		text = strings.Repeat("long answer ", 45000) // Two fill a batch.
	}
	prompt := m.prompt("continue")
	m.lines[prompt] = m.clock
	answer := m.answer(text)
	m.lines[answer] = m.clock
	return prompt + answer
}

var lineID = regexp.MustCompile(`"(uuid|id)":"`)

// withNewIDs is an agent's migration of its files.
func (m *mistreatment) withNewIDs(content string) (changed string) {
	for line := range strings.Lines(content) {
		if at, whole := m.lines[line]; whole {
			line = lineID.ReplaceAllString(line, "${0}x")
			m.lines[line] = at
			changed += line
		}
	}
	return changed
}

func (m *mistreatment) change(step int) {
	paths := append(slices.Sorted(maps.Keys(m.files)), claudeFile("s"))
	path := paths[m.random.IntN(len(paths))]
	content := m.files[path]
	cut := m.random.IntN(len(content) + 1)
	switch m.random.IntN(14) {
	case 0:
		content = ""
	case 1:
		content = strings.Repeat("\x00", len(content))
	case 2:
		content = content[cut:]
	case 3:
		content = content[:cut]
	case 4:
		content = m.versions[m.random.IntN(len(m.versions))]
	case 5:
		path = "other/" + claudeFile("s")
	case 6:
		m.remove(path)
		path = fmt.Sprintf(".claude/projects/moved-%d/s.jsonl", step)
	case 7:
		m.remove(path)
		return
	case 8:
		content = m.withNewIDs(content)
	default:
		content += "\n" + m.turn() + m.turn()
	}
	m.files[path] = content
	m.versions = append(m.versions, content)
	m.put(path, content)
}

func (m *mistreatment) remove(path string) {
	require.NoError(m, os.RemoveAll(filepath.Join(m.dir, path)))
	delete(m.files, path)
}

func (m *mistreatment) importAndCheck(killed bool) {
	m.agent.batches.Store(1 << 30)
	if killed {
		m.agent.batches.Store(m.random.Int64N(3))
	}
	_, err := m.Import(m.Context(), m.from, nil)
	require.NoError(m, err)
	messages, err := m.Conversation(m.Context(), "claude:s")
	require.NoError(m, err)
	stored := map[time.Time]bool{}
	var answers int64
	for _, message := range messages {
		require.False(m, stored[message.Timestamp], "doubled: %s", message.Timestamp)
		stored[message.Timestamp] = true
		if message.Role == runtimes.RoleAssistant {
			answers++
		}
	}
	require.Equal(m, 11*answers, m.spent().Tokens())
	for _, content := range m.files {
		for line := range strings.Lines(content) {
			if at, whole := m.lines[line]; whole && !killed {
				m.owed[at] = true
			}
		}
	}
	for at := range m.owed {
		require.True(m, stored[at], "lost: %s", at)
	}
	maps.Copy(m.owed, stored)
}

func TestNothingThatHappensToASourceLosesOrDoublesAnything(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &mistreatment{
				home: newHome(t), random: rand.New(rand.NewPCG(seed, 0)),
				agent: &mortal{Reader: transcript.Of(claude.New())},
				files: map[string]string{}, versions: []string{""},
				lines: map[string]time.Time{}, owed: map[time.Time]bool{},
			}
			m.from.Agents = onlyAgent(m.agent)
			m.from.Others = []string{filepath.Join(m.dir, "other")}
			for step := range 40 {
				m.change(step)
				if m.random.IntN(4) > 0 {
					m.importAndCheck(m.random.IntN(3) == 0)
				}
			}
			m.importAndCheck(false)
			require.NotEmpty(t, m.owed)
			require.Zero(t, m.sync())
		})
	}
}
