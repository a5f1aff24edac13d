// Package corpus fills a home folder with made-up transcripts of Claude Code and
// Codex, and tallies what is in them as it writes.
package corpus

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Planted are words that occur nowhere but where a Corpus counts them.
var Planted = []string{"wombatjinx", "kayakwaltz", "数据库", "żółwik"}

// A Corpus is the same for the same calls, but for its times, which lie in the
// 60 days before it was made.
type Corpus struct {
	Sessions, Bytes int
	// Tokens are by model, and Hits count the messages with each planted word.
	Tokens map[string]int64
	Hits   map[string]int
	// Words are the vocabulary, the commonest first.
	Words []string

	// Dir, if set, is the folder of the next sessions. Edits are made in each of their turns.
	Dir   string
	Edits []Edit

	home   string
	random *rand.Rand
	zipf   *rand.Zipf
	now    time.Time
}

// An Edit adds a line to a file, after another.
type Edit struct{ Path, After, Line string }

// New starts an empty corpus.
func New(home string) *Corpus {
	c := &Corpus{Tokens: map[string]int64{}, Hits: map[string]int{}, home: home, random: rand.New(rand.NewPCG(7, 7))}
	c.Words = strings.Fields("the to of and in is for that if err return nil func test file")
	for len(c.Words) < 100_000 {
		var word []byte
		for range 2 + c.random.IntN(4) {
			word = append(word, "bdfglmnprstv"[c.random.IntN(12)], "aeiou"[c.random.IntN(5)])
		}
		c.Words = append(c.Words, string(word))
	}
	c.zipf = rand.NewZipf(c.random, 1.01, 1, uint64(len(c.Words)-1))
	return c
}

// Fill adds sessions of ordinary length until there are that many bytes.
func (c *Corpus) Fill(bytes int) (err error) {
	for err == nil && c.Bytes < bytes {
		_, err = c.Add(c.around(5), 6)
	}
	return err
}

// Add writes a session with that many prompts, and that many commands after each.
// Every third session is Codex's. It returns the id that an import gives it.
func (c *Corpus) Add(prompts, commands int) (string, error) {
	c.Sessions++
	c.now = time.Now().AddDate(0, 0, -60).Add(time.Duration(c.random.Int64N(int64(59 * 24 * time.Hour))))
	s := session{Corpus: c, id: c.id(), dir: "/home/dev/" + []string{"shop", "blog", "infra", "后端"}[c.random.IntN(4)]}
	s.dir = cmp.Or(c.Dir, s.dir)
	runtime := "claude"
	name := ".claude/projects/p/" + s.id + ".jsonl"
	write := s.claude
	if c.Sessions%3 == 0 {
		runtime = "codex"
		name = c.now.Format(".codex/sessions/2006/01/02/rollout-2006-01-02T15-04-05-") + s.id + ".jsonl"
		write = s.codex
	}
	path := filepath.Join(c.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	s.out = bufio.NewWriter(file)
	write(prompts, commands)
	return runtime + ":" + s.id, errors.Join(s.out.Flush(), file.Close())
}

func (c *Corpus) id() string {
	return fmt.Sprintf("%08x-0000-4000-8000-%012x", c.random.Uint32(), c.random.Uint64()>>16)
}

// around has a long tail above the median.
func (c *Corpus) around(median int) int {
	return 1 + int(float64(median)*math.Exp(c.random.NormFloat64()))
}

func (c *Corpus) text(words int) string {
	var text strings.Builder
	for i := range c.around(words) {
		text.WriteString(c.Words[c.zipf.Uint64()])
		text.WriteByte(" \n"[i%12/11])
	}
	if n := c.random.IntN(2000); n < len(Planted) {
		c.Hits[Planted[n]]++
		text.WriteString(Planted[n])
	}
	return text.String()
}

type object = map[string]any

type session struct {
	*Corpus
	id, dir string
	out     *bufio.Writer
}

func (s *session) write(line object) {
	s.now = s.now.Add(time.Second)
	line["timestamp"] = s.now.UTC().Format("2006-01-02T15:04:05.000Z")
	doc, _ := json.Marshal(line)
	n, _ := s.out.Write(append(doc, '\n')) // Flush has any error.
	s.Bytes += n
}

func (s *session) bill(model string) (input, cached, output int) {
	input = s.around(1000)
	cached = s.around(20000)
	output = s.around(200)
	s.Tokens[model] += int64(input + cached + output)
	return input, cached, output
}
