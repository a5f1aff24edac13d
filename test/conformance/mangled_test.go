package conformance

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/runtimes"
)

// tap stands in for an agent. Until the file "replay" exists, it notes in "tape" each
// line that the real one writes (>) or is sent (<). Then it plays that file instead.
const tap = `case "$*" in *--version*|*--help*) exec "$0.real" "$@"; esac
[ -e "$HOME/replay" ] && exec bash -c 'while IFS= read -r line <&3; do
	case $line in "<") read -r -t 0.02 _;; *) printf "%s\n" "${line#>}";; esac; done' 3<"$HOME/replay"
while IFS= read -r line || [ -n "$line" ]; do echo "<" >> "$HOME/tape"; printf '%s\n' "$line"; done | "$0.real" "$@" |
while IFS= read -r line; do printf '>%s\n' "$line" >> "$HOME/tape"; printf '%s\n' "$line"; done`

var oddValues = []any{nil, "", -1, 1e300, true, []any{}, []any{nil}, map[string]any{}, "\x00", map[string]any{"type": nil}}

// mangle replaces one value somewhere in a JSON tree.
func mangle(random *rand.Rand, node any) any {
	object, _ := node.(map[string]any)
	list, _ := node.([]any)
	switch deeper := random.IntN(8) > 0; {
	case deeper && len(object) > 0:
		key := slices.Sorted(maps.Keys(object))[random.IntN(len(object))]
		object[key] = mangle(random, object[key])
	case deeper && len(list) > 0:
		i := random.IntN(len(list))
		list[i] = mangle(random, list[i])
	default:
		var fresh any
		_ = json.Unmarshal([]byte(quote(oddValues[random.IntN(len(oddValues))])), &fresh)
		return fresh
	}
	return node
}

// mangleTape drops, repeats, cuts or alters some of the agent's lines.
func mangleTape(random *rand.Rand, tape string) string {
	var lines []string
	for line := range strings.Lines(tape) {
		var tree any
		switch choice := random.IntN(30); {
		case json.Unmarshal([]byte(line[1:]), &tree) != nil || choice > 11:
			lines = append(lines, line)
		case choice > 2:
			lines = append(lines, ">"+quote(mangle(random, tree))+"\n")
		case choice == 2:
			lines = append(lines, line, line)
		case choice == 1:
			lines = append(lines, line[:1+random.IntN(len(line)-1)]+"\n")
		}
	}
	return strings.Join(lines, "")
}

// PADDOCK_TEST_ROUNDS makes this a longer search.
func TestAMangledStreamKeepsTheRules(t *testing.T) {
	rounds, _ := strconv.Atoi(os.Getenv("PADDOCK_TEST_ROUNDS"))
	each(t, append(allDrivers, driver{"gemini", "gemini", nil}), func(b bench) {
		require.NoError(b, os.Rename(filepath.Join(b.Bin, b.id), filepath.Join(b.Bin, b.id+".real")))
		b.Program(b, b.id, tap)
		opts, prompt := runtimes.Options{Trusted: true}, "[[sh echo hi]]"
		if b.config == nil {
			opts.OnPermission, prompt = allow, "[[escalate touch made]]"
		}
		b.run(opts, prompt)
		tape, err := os.ReadFile(filepath.Join(b.Home, "tape"))
		require.NoError(b, err)

		opts.Timeout = 5 * time.Second
		for seed := range uint64(max(rounds, built.Rounds(8, 25))) {
			replay := mangleTape(rand.New(rand.NewPCG(seed, 1)), string(tape))
			require.NoError(b, b.Write("replay", replay))
			_, result := b.try(b.open(opts), runtimes.Input{Text: prompt})
			require.NotContains(b, strings.Join(result.Errors, " "), "crashed", replay)
			_, err := json.Marshal(result)
			require.NoError(b, err, replay)
		}
	})
}
