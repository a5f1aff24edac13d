package redact

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var alphabets = map[string]string{
	"b62": alphanumeric, "b64": alphanumeric + "+/", "url": alphanumeric + "-_", "b32": capitals + "234567",
	"hex": digits + "abcdef", "b36": digits + strings.ToLower(capitals), "low": strings.ToLower(capitals),
	"alpha": alphanumeric[len(digits):], "digit": digits, "mild": alphanumeric + "!@#%^*",
	"punct": alphanumeric + "!@#$%^&*()-_=+;<>?", "django": digits + strings.ToLower(capitals) + "!@#$%^&*(-_=+)",
}

func generate(random *rand.Rand, kind string, n int) string {
	pick := func(choices string) string {
		all := strings.Split(choices, " ")
		return all[random.IntN(len(all))]
	}
	const nouns = "falcon river orange marble window tiger summer copper dragon meadow"
	switch kind {
	case "uuid":
		hex := generate(random, "hex", 32)
		return hex[:8] + "-" + hex[8:12] + "-4" + hex[13:16] + "-" + hex[16:20] + "-" + hex[20:]
	case "basic":
		return base64.StdEncoding.EncodeToString([]byte(pick(nouns) + ":" + generate(random, "b62", n)))
	case "human":
		return pick("Blue Winter s3cure Tr0ub Big") + pick(nouns) + strconv.Itoa(random.IntN(2030)) + pick("! # _x  ")
	case "phrase":
		phrase := pick(nouns)
		for range n - 1 {
			phrase += "-" + pick(nouns)
		}
		return phrase
	}
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabets[kind][random.IntN(len(alphabets[kind]))]
	}
	return string(out)
}

var (
	slot       = regexp.MustCompile(`<([a-z0-9]+) (\d+)>`)
	secretPart = regexp.MustCompile(`«(.*?)»`)
)

// plant fills in a form, and returns the text and the places of its secrets.
func plant(random *rand.Rand, form string) (text string, secrets []span) {
	rest := slot.ReplaceAllStringFunc(form, func(found string) string {
		parts := slot.FindStringSubmatch(found)
		n, _ := strconv.Atoi(parts[2])
		return generate(random, parts[1], n)
	})
	for {
		at := secretPart.FindStringSubmatchIndex(rest)
		if at == nil {
			return text + rest, secrets
		}
		text += rest[:at[0]]
		secrets = append(secrets, span{start: len(text), end: len(text) + at[3] - at[2]})
		text += rest[at[2]:at[3]]
		rest = rest[at[1]:]
	}
}

// hiddenShare counts a planting as hidden if at most two bytes of each secret show.
func hiddenShare(t *testing.T, forms []string) float64 {
	const each = 100
	random, hidden := rand.New(rand.NewPCG(3, 4)), 0
	for _, form := range forms {
		missed, example := 0, ""
		for range each {
			text, secrets := plant(random, form)
			shows := bytes.Repeat([]byte{1}, len(text))
			for _, found := range New().find(text + "\n") {
				clear(shows[found.start:found.end])
			}
			for _, secret := range secrets {
				if bytes.Count(shows[secret.start:secret.end], []byte{1}) > 2 {
					missed++
					example = New().String(text)
					break
				}
			}
		}
		hidden += each - missed
		if missed > 0 {
			t.Logf("missed %d of %d, such as %.150q", missed, each, example)
		}
	}
	share := float64(hidden) / float64(each*len(forms))
	t.Logf("hid %.1f%% of %d secrets in %d forms", 100*share, each*len(forms), len(forms))
	return share
}

func TestPlantedSecretsAreHidden(t *testing.T) {
	require.GreaterOrEqual(t, hiddenShare(t, forms), 0.95)
}

func TestSecretsInUntunedFormsAreHidden(t *testing.T) {
	require.GreaterOrEqual(t, hiddenShare(t, untunedForms), 0.94)
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range ordinary {
		assert.Equal(t, text, New().String(text))
	}
}

// BenchmarkRealText redacts the text files in the folders that PADDOCK_CORPUS lists. If
// PADDOCK_HITS names a file, each hit is written there, to be judged true or false.
func BenchmarkRealText(b *testing.B) {
	folders := filepath.SplitList(os.Getenv("PADDOCK_CORPUS"))
	if len(folders) == 0 {
		b.Skip("PADDOCK_CORPUS lists no folders")
	}
	var report bytes.Buffer
	var size, hits int
	for range b.N {
		report.Reset()
		size, hits = 0, 0
		b.StopTimer()
		for _, folder := range folders {
			require.NoError(b, eachText(folder, func(path, text string) {
				b.StartTimer()
				spans := New().find(text)
				b.StopTimer()
				size += len(text)
				end := 0
				for _, found := range spans {
					if found.start >= end {
						hits++
						before := text[max(0, found.start-50):found.start]
						fmt.Fprintf(&report, "%s\t%q\t%.80q\n", path, before, text[found.start:found.end])
					}
					end = max(end, found.end)
				}
			}))
		}
	}
	b.SetBytes(int64(size))
	b.ReportMetric(float64(size)/1e6, "MB")
	b.ReportMetric(float64(hits), "hits")
	if path := os.Getenv("PADDOCK_HITS"); path != "" {
		require.NoError(b, os.WriteFile(path, report.Bytes(), 0o600))
	}
}

func eachText(folder string, use func(path, text string)) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if info, err := entry.Info(); err != nil || info.Size() > 32<<20 {
			return err
		}
		data, err := os.ReadFile(path)
		if err == nil && utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
			use(path, string(data))
		}
		return err
	})
}
