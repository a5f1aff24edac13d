package redact

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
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
	{"a MySQL driver's password", "app:sunshine@tcp(db)/shop", "app:[redacted]@tcp(db)/shop"},
	{"the same with a socket", `"app:s3cret@unix(/run/my.sock)/x"`, `"app:[redacted]@unix(/run/my.sock)/x"`},
	{"the same with no host", "DSN=app:s3cret@/shop?tls=true", "DSN=app:[redacted]@/shop?tls=true"},
	{"the same with an @ in it", "dsn: app:P@ssw0rd1@(db:3306)/x", "dsn: app:[redacted]@(db:3306)/x"},
	{"the same with a slash in it", "app:x7Kq/2mZ+p9w@tcp(db)/x", "app:[redacted]@tcp(db)/x"},
	{"the same with a colon in it", "app:x7Kq2m:Zp9w@tcp(db)/x", "app:[redacted]@tcp(db)/x"},
	{"a proxy's password", "curl -x bob:s3cret@10.0.0.2:3128", "curl -x bob:[redacted]@10.0.0.2:3128"},
	{"a password before a path", "bob:s3cret@db.example/shop", "bob:[redacted]@db.example/shop"},
	{"a password that is no mailbox", "bob:Winter2020!@db.example", "bob:[redacted]@db.example"},
	{"Oracle's password", "jdbc:oracle:thin:app/s3cret@db:1521/x", "jdbc:oracle:thin:app/[redacted]@db:1521/x"},
	{"a private key", "a\n" + pem + "\nb", "a\n[redacted]\nb"},
	{"a private key that is cut short", pem[:90] + " (cut)", "[redacted] (cut)"},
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
	r := New(planted, "ghp_ and; more", "app:s3cret@db")
	random := rand.New(rand.NewPCG(1, 2))
	texts := append(slices.Clone(ordinary), strings.Repeat("token:"+body, 9))
	for _, s := range samples {
		texts = append(texts, s.text)
	}
	for _, form := range slices.Concat(forms, untunedForms) {
		text, _ := plant(random, form)
		texts = append(texts, text)
	}
	for range built.Rounds(1000, 5000) {
		var text string
		for range 1 + random.IntN(4) {
			sample := texts[random.IntN(len(texts))]
			text += sample[:min(len(sample), random.IntN(2*len(sample)))] + []string{"", " ", "\n"}[random.IntN(3)]
		}
		stream, got := r.Stream(), ""
		for rest := text; rest != ""; {
			n := 1 + random.IntN(min(9, len(rest)))
			got, rest = got+stream.Write(rest[:n]), rest[n:]
		}
		require.Equal(t, r.String(text), got+stream.Flush(), "text: %q", text)
	}
}

func TestAKnownValueIsHiddenWhateverItsShapeOrPlace(t *testing.T) {
	for secret, cases := range map[string]map[string]string{
		"sunshine":         {"the sunshine state": "the [redacted] state"},
		"x7Kq2m":           {"pin x7Kq2m": "pin [redacted]"},
		"team-user-name":   {"https://team-user-name:s3cret@db": "https://[redacted]:[redacted]@db"},
		body + "; and so":  {"API_KEY=" + body + "; and so on": "API_KEY=[redacted] on"},
		"/opt/a b/$(c)\"d": {"x /opt/a b/$(c)\"d y": "x [redacted] y"},
	} {
		for text, want := range cases {
			require.Equal(t, want, New(secret).String(text))
		}
	}
	require.Equal(t, "API_KEY="+body, Only(planted).String("API_KEY="+body))
}

func TestAMaskGoesFirstEverywhere(t *testing.T) {
	r := New().With(func(text string, final bool) (clean, rest string) {
		if !final {
			end := strings.LastIndexByte(text, ' ') + 1
			text, rest = text[:end], text[end:]
		}
		return strings.ReplaceAll(text, "abc", Mark), rest
	})
	require.Equal(t, "x [redacted]", r.String("x abc"))
	require.Equal(t, "x [redacted]", r.Command("x abc"))
	require.Equal(t, `["[redacted]"]`, string(r.JSON([]byte(`["abc"]`))))
	stream := r.Stream()
	require.Equal(t, "x [redacted]", stream.Write("x a")+stream.Write("bc")+stream.Flush())
}

func TestJSONTakesAKeyAsContext(t *testing.T) {
	for doc, hidden := range map[string]bool{
		`{"api_key": "@"}`: true, `{"env":{"DB_PASSWORD":"@"}}`: true, `{"Authorization":["Token @"]}`: true,
		`[{"name":"SERVICE_TOKEN","value":"@"}]`: true, `["login","--token","@"]`: true, `{"cookie":"sid=@"}`: true,
		`{"id":"@"}`: false, `{"cache_key":"@"}`: false, `{"token":{"id":"@"}}`: false, `{"token":1,"@":2}`: false,
		`[{"token":null},"@"]`: false, `{"type":"password","id":"@"}`: false, `{"secret_file":"@"}`: false,
	} {
		want := body
		if hidden {
			want = Mark
		}
		got := New().JSON([]byte(strings.ReplaceAll(doc, "@", body)))
		require.Equal(t, strings.ReplaceAll(doc, "@", want), string(got))
	}
}

func TestStreamDoesNotDelayOrdinaryText(t *testing.T) {
	for _, text := range []string{"Plain words, ", "kumquat", "two apples"} {
		require.Equal(t, text, New(planted).Stream().Write(text))
	}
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

func TestIsLiteralLetsOrdinarySettingsPass(t *testing.T) {
	for setting, want := range map[string]bool{
		"SORT_KEY=created_at": false, "PARTITION_KEY=tenant_id": false, "CACHE_KEY=node-modules-linux-x64-v2": false,
		"THEME_KEY=solarized-dark": false, "STRIPE_PUBLISHABLE_KEY=pk_" + body: false, "KEY=customer_name": false,
		"TOKEN_URL=https://example.com/token": false, "SSH_PRIVATE_KEY=~/.ssh/id_ed25519": false,
		"GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/sa.json": false, "PWD=/x": false, "MAX_TOKENS=100000000": false,
		"MAPS_KEY=" + body: true, "PGPASSWORD=sunshine": true, "API_KEY=pa$SW0RD-abc": true, "DB_PASS=$ecret-123": true,
		"AWS_SECRET_ACCESS_KEY=/" + body: true, "GITHUB_TOKEN_WORK=" + body: true, "apiKey=some-long-words": true,
	} {
		name, value, _ := strings.Cut(setting, "=")
		require.Equal(t, want, IsLiteral(name, value), setting)
	}
}

func TestIsNameRefusesAKeyInItsPlace(t *testing.T) {
	for name, want := range map[string]bool{
		"ANTHROPIC_API_KEY": true, "my_key2": true, "K8S_S3_E2E_TOKEN": true, "ghp_" + body: false, body: false,
	} {
		require.Equal(t, want, IsName(name), name)
	}
}

func TestFromEnvLeavesOutWhatOrdinaryTextHas(t *testing.T) {
	secrets := FromEnv([]string{
		"ANTHROPIC_API_KEY=" + body, "db_password=b=c", "APP_SECRET=correct-horse-battery", "PIN_PASSWORD=x7kq2mzp",
		"MONKEY=x", "MAX_TOKENS=9", "SSH_KEY=" + t.TempDir(), "POSTGRES_PASSWORD=postgres", "A_TOKEN=changeme",
		"B_SECRET=production", "C_PASSWORD=Keycloak", "D_PASSWORD=postgres16", "E_PASSWORD=12345678", "SORT_KEY=created_at",
		"CACHE_KEY=node-modules-linux-x64-v2", "OPENAI_API_KEY=not-needed", "PWD=work",
		"G_PASSWORD=my-project", "F_PASSWORD=sunshine",
	})
	require.Equal(t, []string{body, "b=c", "correct-horse-battery", "x7kq2mzp"}, secrets)
	require.Equal(t, "postgresql.conf, image: postgres:16, sunshine, F_PASSWORD=[redacted]",
		New(secrets...).String("postgresql.conf, image: postgres:16, sunshine, F_PASSWORD=sunshine"))
}

func FuzzStreamEqualsString(f *testing.F) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, form := range forms {
		text, _ := plant(random, form)
		f.Add(text, uint8(len(text)/2))
	}
	r := New(planted)
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		stream, got := r.Stream(), ""
		for piece := range slices.Chunk([]byte(text), int(size)+1) {
			got += stream.Write(string(piece))
		}
		require.Equal(t, r.String(text), got+stream.Flush())
		r.Command(text)
		r.JSON([]byte(text))
		IsLiteral(text, text)
	})
}
