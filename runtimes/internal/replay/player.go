// Package replay tests an adapter against recordings of its agent, with no set-up. The
// test's own program stands in for the agent.
//
// A recording has one JSON object on each line:
//
//	{"args": [...]}    the agent must have been started with these among its arguments
//	{"hear": {...}}    it waits for a line, which must hold at least these members
//	{"say": {...}}     it prints this line
//	{"print": "..."}   it prints this text
//	{"write": {...}}   it writes files, by their paths relative to the home folder
//	{"exit": 1}        it exits; else it does so at the end of its input
//
// In what it hears, a string such as "$prompt" matches any value, and stands for that value
// from then on. $DIR and $HOME, in any string, are the working folder and the home folder.
package replay

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-app/paddock/internal/lines"
)

// recordingVariable names the recording that this process plays.
const recordingVariable = "PADDOCK_REPLAY"

// Main is a package's TestMain.
func Main(m *testing.M) {
	path := os.Getenv(recordingVariable)
	if path == "" {
		m.Run()
		return
	}
	status, err := play(path)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(path), err)
		status = 1
	}
	os.Exit(status)
}

type step struct {
	Args  []string          `json:"args"`
	Hear  any               `json:"hear"`
	Say   json.RawMessage   `json:"say"`
	Print string            `json:"print"`
	Write map[string]string `json:"write"`
	Exit  *int              `json:"exit"`
}

type player struct {
	input *bufio.Reader
	// values holds the JSON of what each "$name" has matched.
	values map[string]string
}

func play(path string) (status int, _ error) {
	recording, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer recording.Close()
	p := player{input: bufio.NewReader(os.Stdin), values: map[string]string{}}
	number := 0
	for line, err := range lines.All(recording, lines.Limit) {
		number++
		var next step
		if err == nil {
			err = json.Unmarshal(p.fill(line), &next)
		}
		if err == nil && next.Exit != nil {
			return *next.Exit, nil
		}
		if err == nil {
			err = p.take(next)
		}
		if err != nil {
			return 0, fmt.Errorf("line %d: %w", number, err)
		}
	}
	_, err = io.Copy(io.Discard, p.input)
	return 0, err
}

var placeholder = regexp.MustCompile(`^\$[a-z]\w*$`)

func (p player) fill(line []byte) []byte {
	var pairs []string
	for name, variable := range map[string]string{"$DIR": "PWD", "$HOME": "HOME"} {
		pairs = append(pairs, name, strings.Trim(encode(os.Getenv(variable)), `"`))
	}
	for name, value := range p.values {
		pairs = append(pairs, encode(name), value)
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(line)))
}

func (p player) take(next step) error {
	for _, arg := range next.Args {
		if !slices.Contains(os.Args[1:], arg) {
			return fmt.Errorf("the arguments %q lack %s", os.Args[1:], arg)
		}
	}
	for name, content := range next.Write {
		path := filepath.Join(os.Getenv("HOME"), name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // WriteFile tells.
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	if next.Hear != nil {
		return p.hear(next.Hear)
	}
	if next.Say != nil {
		_, err := fmt.Fprintf(os.Stdout, "%s\n", next.Say)
		return err
	}
	_, err := os.Stdout.WriteString(next.Print)
	return err
}

func (p player) hear(want any) error {
	line, _ := p.input.ReadBytes('\n')
	var got any
	if json.Unmarshal(line, &got) != nil || !p.matches(want, got) {
		return fmt.Errorf("expected %s, but heard %.2000q", encode(want), line)
	}
	return nil
}

func (p player) matches(want, got any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && p.matches(value, members[key])
		}
		return ok
	case []any:
		items, _ := got.([]any)
		return slices.EqualFunc(want, items, p.matches)
	case string:
		if placeholder.MatchString(want) && got != nil {
			p.values[want] = encode(got)
			return true
		}
	}
	return reflect.DeepEqual(want, got)
}

func encode(value any) string {
	doc, _ := json.Marshal(value)
	return string(doc)
}
