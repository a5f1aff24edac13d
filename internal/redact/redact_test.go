package redact

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const planted = "hunter2-hunter2"

var (
	body = strings.Repeat("aB3", 12)
	pem  = "-----BEGIN RSA PRIVATE KEY-----\n" + body + "\n" + body + "\n-----END RSA PRIVATE KEY-----"
)

var samples = []struct{ name, text, want string }{
	{"a known value", "x" + planted + "y", "x[redacted]y"},
	{"an Anthropic key", "key=sk-ant-api03-" + body + ";", "key=[redacted];"},
	{"a key beside Chinese text", "密钥ghp_" + body + "。", "密钥[redacted]。"},
	{"a bearer token", "Authorization: Bearer " + body, "Authorization: Bearer [redacted]"},
	{"a web token", "eyJ" + body + ".eyJ" + body + "." + body + " ", "[redacted] "},
	{"a URL's password", "postgres://app:s3cret@db/x", "postgres://app:[redacted]@db/x"},
	{"a private key", "a\n" + pem + "\nb", "a\n[redacted]\nb"},
	{"a private key that is cut short", pem[:110] + " (cut)", "[redacted] (cut)"},
	{"a certificate stays", "-----BEGIN CERTIFICATE-----\n" + body, ""},
	{"a port stays", "http://localhost:8080/a@b", ""},
	{"a placeholder stays", "https://user:${TOKEN}@host", ""},
	{"the middle of a word stays", "task-" + body, ""},
	{"a hyphenated name stays", "sk-folding-cube-animation-class", ""},
	{"a short value stays", "short", ""},
}

func TestString(t *testing.T) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			if s.want == "" {
				s.want = s.text
			}
			require.Equal(t, s.want, New(planted, "short").String(s.text))
		})
	}
}

func TestStreamEqualsStringHoweverTextIsSplit(t *testing.T) {
	r := New(planted)
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text string
		for range 1 + random.IntN(3) {
			sample := samples[random.IntN(len(samples))].text
			text += sample[:min(len(sample), random.IntN(2*len(sample)))] + []string{"", " "}[random.IntN(2)]
		}
		stream, got := r.Stream(), ""
		for rest := text; rest != ""; {
			n := 1 + random.IntN(min(9, len(rest)))
			got, rest = got+stream.Write(rest[:n]), rest[n:]
		}
		require.Equal(t, r.String(text), got+stream.Flush(), "text: %q", text)
	}
}

func TestStreamDoesNotDelayOrdinaryText(t *testing.T) {
	require.Equal(t, "Plain words, ", New(planted).Stream().Write("Plain words, "))
}

func TestJSONSeesThroughEscapesAndKeepsTheRest(t *testing.T) {
	doc := `{"z":12345678901234567890,"a":"x\nghp_` + body + `","q":"pa\"ss\\word"}`
	require.Equal(t, `{"z":12345678901234567890,"a":"x\n[redacted]","q":"[redacted]"}`,
		string(New(`pa"ss\word`).JSON([]byte(doc))))
}

func TestIsLiteralTellsASecretFromAPointerToOne(t *testing.T) {
	for value, want := range map[string]bool{
		planted: true, "Bearer " + body: true, "$OTHER_KEY": false, "Bearer ${TOKEN}": false, "$(pass show api)": false,
		"{env:API_KEY}": false, "OTHER_API_KEY": false, "short": false,
	} {
		require.Equal(t, want, IsLiteral("api_key", value), value)
	}
	require.False(t, IsLiteral("model", planted))
	require.True(t, IsLiteral("model", "ghp_"+body))
}

func TestFromEnv(t *testing.T) {
	require.Equal(t, []string{"a", "b=c"}, FromEnv([]string{
		"ANTHROPIC_API_KEY=a", "db_password=b=c", "MONKEY=x", "MAX_TOKENS=9", "SSH_KEY=" + t.TempDir(),
	}))
}
