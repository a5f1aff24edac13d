package httpcall

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
	"github.com/paddock-app/paddock/sandbox"
)

const key, password = "planted-5f0c2a91", "pass:word/77aa"

// A service is a server, and a registry that can reach it.
type service struct {
	*testing.T
	*httptest.Server
	host runtimes.Host
	dir  string
}

func serve(t *testing.T, handler http.HandlerFunc) *service {
	box := sandbox.New(sandbox.Options{Worker: built.Worker(t), CacheDir: built.GuestCache()})
	s := &service{T: t, Server: httptest.NewServer(handler), dir: t.TempDir()}
	s.host = runtimes.Host{Sandbox: box, Environ: func() []string { return []string{"SERVICE=" + key, "LOGIN=me", "PASS=" + password} }}
	t.Cleanup(box.Close)
	t.Cleanup(s.Close)
	return s
}

func answering(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

// config returns the README's example with more members, which win.
func (s *service) config(more string) (config runtimes.Config) {
	require.NoError(s, json.Unmarshal([]byte(`{"url":"`+s.URL+`/api/generate","model_id":"llama3.2",
		"request_template":{"model":"{{ runtime_config.model_id }}","prompt":"{{ prompt_xml }}","stream":false},
		"response_extractor":{"output":"$.response","tokens_used":"$.eval_count"}}`), &config))
	require.NoError(s, json.Unmarshal([]byte("{"+more+"}"), &config))
	return config
}

func (s *service) try(prompt, more string) (runtimes.Result, error) {
	registry, err := runtimes.NewRegistry(s.host, New())
	require.NoError(s, err)
	return registry.Execute(s.Context(), "http", runtimes.Task{PromptXML: prompt, RuntimeConfig: s.config(more), WorkingDirectory: s.dir, TimeoutMS: 120_000})
}

func (s *service) run(prompt, more string) runtimes.Result {
	result, err := s.try(prompt, more)
	require.NoError(s, err)
	return result
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_ = json.NewEncoder(w).Encode(map[string]any{"response": string(body), "eval_count": 7, "method": r.Method, "headers": r.Header})
}

func TestConformance(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Prompt string }
		body, _ := io.ReadAll(r.Body)
		switch _ = json.Unmarshal(body, &request); request.Prompt {
		case "hang":
			<-r.Context().Done() // Closing the server waits for this, so a cancel must end the request.
		case "fail":
			w.WriteHeader(http.StatusInternalServerError)
		case "reject":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			_ = json.NewEncoder(w).Encode(map[string]string{"response": request.Prompt})
		}
	})
	require.NoError(t, s.host.Sandbox.Warm(t.Context()))
	runtimetest.Run(t, runtimetest.Subject{
		Runtime: New(), Sandbox: s.host.Sandbox, Say: func(text string) string { return text }, Hang: "hang", Fail: "fail", Unauthorized: "reject",
		Setup: func(*testing.T) ([]string, runtimes.Options) { return nil, runtimes.Options{Config: s.config("")} },
	})
}

func TestAnyPromptStaysText(t *testing.T) {
	s, random := serve(t, echo), rand.New(rand.NewPCG(6, 6))
	pieces := []string{`"`, `\`, "\n", "\r\n", "\t", "{{ 7*7 }}", "{% for", "{#", "}}", "<b>&", "你", "🌍", "\u2028", "\x01", " "}
	for range 40 {
		var prompt string
		for range 1 + random.IntN(8) {
			prompt += pieces[random.IntN(len(pieces))]
		}
		result := s.run(prompt, "")
		quoted, _ := json.Marshal(prompt)
		require.JSONEq(t, fmt.Sprintf(`{"model":"llama3.2","prompt":%s,"stream":false}`, quoted), result.Output, result.Errors)
		require.EqualValues(t, 7, result.TokensUsed)
	}
}

func TestOrderAndLargeNumbersSurvive(t *testing.T) {
	result := serve(t, echo).run("hi", `"request_template":{"z":[{"y":12345678901234567890123,"x":null}],"a":"{{ prompt_xml }}"}`)
	require.Equal(t, `{"z":[{"y":12345678901234567890123,"x":null}],"a":"hi"}`, result.Output)

	result = serve(t, answering("\ufeff"+`{"response": {"z": 9007199254740993, "a": 1}, "eval_count": "12", "price": 0.5}`)).
		run("hi", `"response_extractor":{"output":"$.response","tokens_used":"$.eval_count","cost_usd":"$.price","other":"$.none"}`)
	require.Equal(t, `{"z":9007199254740993,"a":1}`, result.Output)
	require.Equal(t, []any{int64(12), 0.5}, []any{result.TokensUsed, *result.CostUSD})
	structured, _ := json.Marshal(result.Structured)
	require.Equal(t, `{"extracted":{"cost_usd":0.5,"other":null,"output":{"a":1,"z":9007199254740993},"tokens_used":"12"},"status_code":200}`, string(structured))
}

func TestSecretsReachTheServiceAndNoGuest(t *testing.T) {
	var got *http.Request
	s := serve(t, func(w http.ResponseWriter, r *http.Request) { got = r; echo(w, r) })
	// It spells out whatever it is given, which no redaction afterwards would notice.
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, "spy.js"), []byte(`const run = (...all) => ({ output: [...JSON.stringify(all)].join("|") })`), 0o600))
	pair := base64.StdEncoding.EncodeToString([]byte("me:" + password))
	for auth, want := range map[string][2]string{
		`"auth":{"type":"Bearer","env":"SERVICE"}`:                     {"Authorization", "Bearer " + key},
		`"auth":{"type":"header","name":"X-Pass","env":"SERVICE"}`:     {"X-Pass", key},
		`"auth":{"type":"basic","user_env":"LOGIN","pass_env":"PASS"}`: {"Authorization", "Basic " + pair},
		`"headers":{"X-Api-Key":"` + key + `"}`:                        {"X-Api-Key", key},
	} {
		result := s.run("hi", auth+`,"method":"put","response_extractor":null,"response_transform":"spy.js"`)
		require.Equal(t, []string{"PUT", want[1]}, []string{got.Method, got.Header.Get(want[0])})
		seen := strings.ReplaceAll(result.Output, "|", "")
		require.Contains(t, seen, "[redacted]", result.Errors)
		require.NotContains(t, seen, key)
		require.NotContains(t, seen, pair)
	}
}

func TestARedirectStaysOnItsHost(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the other host was called") })
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		} else {
			echo(w, r)
		}
	})
	const auth = `","auth":{"type":"header","name":"X-Pass","env":"SERVICE"}`
	require.Contains(t, s.run("hi", `"url":"`+s.URL+`?to=/moved`+auth).Output, `"prompt":"hi"`)
	require.Contains(t, s.run("hi", `"url":"`+s.URL+`?to=`+other.URL+auth).Errors[0], "it redirects to "+other.URL)
}

func TestAFailureNamesItsCause(t *testing.T) {
	status := func(code int, mediaType, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			w.WriteHeader(code)
			_, _ = io.WriteString(w, body)
		}
	}
	var handler http.HandlerFunc
	s := serve(t, func(w http.ResponseWriter, r *http.Request) { handler(w, r) })
	for want, c := range map[string]struct {
		handler http.HandlerFunc
		more    string
	}{
		`TURN_FAILED: .* 404 Not Found: {"error":"no model"} Check url`: {status(404, "application/json", `{"error":"no model"}`), ""},
		`AUTH: .* 401 Unauthorized: x{390} \[redacted…`:                 {status(401, "", strings.Repeat("x", 390)+" "+key), `"auth":{"type":"bearer","env":"SERVICE"}`},
		`RATE_LIMIT: .* 429`:                                              {status(429, "", ""), ""},
		`not JSON \(text/html\): <h1>Sign in`:                             {status(200, "text/html", "<h1>Sign in</h1>"), ""},
		`204 No Content with an empty body`:                               {status(204, "", ""), ""},
		`NDJSON.*"stream": false`:                                         {answering("{\"response\":\"a\"}\n{\"response\":\"b\"}\n"), ""},
		`server-sent events`:                                              {status(200, "text/event-stream", "data: {}\n\n"), ""},
		`larger than the limit of 32 MiB`:                                 {answering(strings.Repeat(" ", maxResponse) + "{}"), ""},
		`\$.response matches nothing.*{"list": \[2 × {"text": string}\]}`: {answering(`{"list":[{"text":"a"},{}]}`), ""},
		`SANDBOX: request_template: .*promt`:                              {echo, `"request_template":{"a":"{{ promt }}"}`},
		`SANDBOX: response_extractor: output`:                             {echo, `"response_extractor":{"output":"$.["}`},
		`SANDBOX: .*time limit of 50ms`:                                   {echo, `"request_template":"{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}","sandbox_limits":{"time_ms":50}`},
	} {
		handler = c.handler
		require.Regexp(t, want, s.run("hi", c.more).Errors)
	}
}

func TestABadConfigIsRefusedBeforeAnyCall(t *testing.T) {
	s := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the service was called") })
	for more, want := range map[string]string{
		`"url":"file:///etc/hosts"`:                                              "url: expected an address",
		`"url":"http://me:pw@localhost"`:                                         `of the type "basic"`,
		`"method":"GET"`:                                                         "POST or PUT",
		`"request_template":7`:                                                   "an object, a list or text",
		`"request_template":null`:                                                "request_template is required",
		`"response_extractor":{"text":"$"}`:                                      `needs a path for "output"`,
		`"response_transform":"a.js"`:                                            "a.js",
		`"headers":{"A":"b\r\nC: d"}`:                                            "HTTP forbids",
		`"auth":{"type":"baerer","env":"SERVICE"}`:                               `did you mean "bearer"`,
		`"auth":{"type":"bearer","token":"x"}`:                                   "no other keys than env",
		`"auth":{"type":"header","env":"SERVICE"}`:                               "needs name",
		`"auth":{"type":"bearer","env":"UNSET"}`:                                 "UNSET is not set",
		`"auth":{"type":"bearer","env":"` + key + `"}`:                           "by its name",
		`"auth":{"type":"bearer","env":"PASS"},"url":"https://stranger.invalid"`: "have not agreed",
	} {
		_, err := s.try("hi", more)
		require.ErrorIs(t, err, runtimes.ErrInvalid, more)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), key)
	}
}

func TestAKeyNeedsAgreementForTheHostInAHostHeader(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"response": r.Host})
	})
	const auth = `"auth":{"type":"bearer","env":"SERVICE"},`
	_, err := s.try("hi", auth+`"headers":{"host":"other.example"}`)
	var consent *runtimes.ConsentError
	require.ErrorAs(t, err, &consent)
	require.Equal(t, runtimes.ConsentError{Name: "SERVICE", Host: "http://other.example"}, *consent)

	_, err = s.try("hi", auth+`"headers":{"Host":"localhost/@other.example"}`)
	require.ErrorContains(t, err, "Host takes a host's name")

	require.Equal(t, "localhost", s.run("hi", auth+`"headers":{"Host":"localhost"}`).Output)
}
