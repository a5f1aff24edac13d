package apicall

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

const testKey = "key-0123456789abcdef"

// A dialect is how one provider writes a stream. Each reply counts 100 tokens of
// input, 1,000 read from the cache, and 50 of output of which 20 are reasoning.
type dialect struct {
	id, model                string
	start                    string
	text, thought, end       string // Formats that take one JSON string.
	finished, cut, refused   string
	overloaded               string
	rejectStatus             int
	rejection                string
	keyHeader, keyValue      string
	path, modelsPath, models string
}

func sse(name, data string) string { return "event: " + name + "\ndata: " + data + "\n\n" }
func data(doc string) string       { return "data: " + doc + "\n\n" }

var (
	anthropicDialect = dialect{
		id: "anthropic", model: "claude-sonnet-4-5", path: "/v1/messages", keyHeader: "Authorization", keyValue: "Bearer " + testKey,
		start:    sse("message_start", `{"type":"message_start","message":{"id":"r1","usage":{"input_tokens":100,"cache_read_input_tokens":1000,"output_tokens":1}}}`),
		text:     sse("content_block_delta", `{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":%s}}`),
		thought:  sse("content_block_delta", `{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":%s}}`),
		end:      sse("message_delta", `{"type":"message_delta","delta":{"stop_reason":%s},"usage":{"output_tokens":50,"output_tokens_details":{"thinking_tokens":20}}}`) + sse("message_stop", `{"type":"message_stop"}`),
		finished: "end_turn", cut: "max_tokens", refused: "refusal",
		overloaded:   sse("error", `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
		rejectStatus: 401, rejection: `{"type":"error","error":{"type":"authentication_error","message":"bad key ` + testKey + `"}}`,
		modelsPath: "/v1/models", models: `{"data":[{"id":"m1","display_name":"One","capabilities":{"effort":{"low":{"supported":true},"max":{"supported":false}}}}],"has_more":false}`,
	}
	openaiDialect = dialect{
		id: "openai", model: "gpt-5", path: "/responses", keyHeader: "Authorization", keyValue: "Bearer " + testKey,
		start:   data(`{"type":"response.created","response":{"id":"r1","error":null,"usage":null}}`),
		text:    data(`{"type":"response.output_text.delta","delta":%s}`),
		thought: data(`{"type":"response.reasoning_summary_text.delta","delta":%s}`),
		end: data(`{"type":"response.incomplete","response":{"incomplete_details":{"reason":%s},"usage":{"input_tokens":1100,` +
			`"output_tokens":50,"input_tokens_details":{"cached_tokens":1000},"output_tokens_details":{"reasoning_tokens":20}}}}`),
		finished: "completed", cut: "max_output_tokens", refused: "content_filter",
		overloaded:   data(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Overloaded"}}}`),
		rejectStatus: 401, rejection: `{"error":{"code":"invalid_api_key","message":"bad key ` + testKey + `"}}`,
		modelsPath: "/models", models: `{"object":"list","data":[{"id":"m1"}]}`,
	}
	compatDialect = dialect{
		id: "openai-compat", model: "gpt-5", path: "/chat/completions", keyHeader: "Authorization", keyValue: "Bearer " + testKey,
		start:   ": keep-alive\n\n" + data(`{"id":"r1","choices":[{"delta":{"role":"assistant","content":""}}]}`),
		text:    data(`{"choices":[{"delta":{"content":%s,"reasoning":null},"finish_reason":null}],"usage":null}`),
		thought: data(`{"choices":[{"delta":{"reasoning":%s}}]}`),
		end: data(`{"choices":[{"delta":{},"finish_reason":%s}]}`) +
			data(`{"choices":[],"usage":{"prompt_tokens":1100,"completion_tokens":50,"prompt_tokens_details":{"cached_tokens":1000},"completion_tokens_details":{"reasoning_tokens":20}}}`) + data("[DONE]"),
		finished: "stop", cut: "length", refused: "content_filter",
		overloaded:   data(`{"error":{"type":"server_error","message":"Overloaded"}}`),
		rejectStatus: 401, rejection: `{"error":"bad key ` + testKey + `"}`,
		modelsPath: "/models", models: `{"object":"list","data":[{"id":"m1"}]}`,
	}
	geminiDialect = dialect{
		id: "gemini", model: "gemini-2.5-pro", path: "/v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse", keyHeader: "X-Goog-Api-Key", keyValue: testKey,
		text:     data(`{"candidates":[{"content":{"role":"model","parts":[{"text":%s}]}}]}`),
		thought:  data(`{"candidates":[{"content":{"role":"model","parts":[{"text":%s,"thought":true}]}}]}`),
		end:      data(`{"responseId":"r1","candidates":[{"finishReason":%s}],"usageMetadata":{"promptTokenCount":1100,"cachedContentTokenCount":1000,"candidatesTokenCount":30,"thoughtsTokenCount":20}}`),
		finished: "STOP", cut: "MAX_TOKENS", refused: "SAFETY",
		overloaded:   data(`{"error":{"code":503,"message":"Overloaded","status":"UNAVAILABLE"}}`),
		rejectStatus: 400, rejection: `{"error":{"code":400,"message":"bad key ` + testKey + `","status":"INVALID_ARGUMENT","details":[{"reason":"API_KEY_INVALID"}]}}`,
		modelsPath: "/v1beta/models", models: `{"models":[{"name":"models/m1","displayName":"One","supportedGenerationMethods":["generateContent"]},{"name":"models/e1","supportedGenerationMethods":["embedContent"]}]}`,
	}
)

func eachDialect(t *testing.T, test func(*testing.T, dialect)) {
	for _, d := range []dialect{anthropicDialect, openaiDialect, compatDialect, geminiDialect} {
		t.Run(d.id, func(t *testing.T) { test(t, d) })
	}
}

func fill(format, text string) string {
	doc, _ := json.Marshal(text)
	if text == openaiDialect.finished { // Responses has another event for a good end.
		format = strings.Replace(format, "response.incomplete", "response.completed", 1)
	}
	return fmt.Sprintf(format, doc)
}

func (d dialect) say(text string) string {
	return d.start + fill(d.text, text) + fill(d.end, d.finished)
}

func stream(events string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, events)
		w.(http.Flusher).Flush()
	}
}

func respond(status int, retryAfter, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var command = regexp.MustCompile(`<<(\w+) ?(.*?)>>`)

// obey carries out the last <<command>> in a conversation.
func (d dialect) obey(w http.ResponseWriter, r *http.Request) {
	var body struct{ Messages, Contents, Input []any }
	_ = json.NewDecoder(r.Body).Decode(&body)
	commands := command.FindAllStringSubmatch(fmt.Sprint(body), -1)
	switch last := commands[len(commands)-1]; last[1] {
	case "say":
		stream(d.say(last[2]))(w, r)
	case "recall":
		stream(d.say(commands[0][2]))(w, r)
	case "think":
		stream(d.start+fill(d.thought, "Pondering.")+fill(d.text, "Done.")+fill(d.end, d.finished))(w, r)
	case "hang":
		stream(d.start+fill(d.text, "Working. "))(w, r)
		<-r.Context().Done()
	case "reject":
		respond(d.rejectStatus, "", d.rejection)(w, r)
	default:
		respond(400, "", `{"error":{"message":"no such command"}}`)(w, r)
	}
}

type received struct {
	uri, body string
	header    http.Header
}

// A server answers with its handlers in turn, and repeats the last.
type server struct {
	*httptest.Server
	mu   sync.Mutex
	seen []received
}

func unstarted(t *testing.T, handlers ...http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		s.mu.Lock()
		handler := handlers[min(len(s.seen), len(handlers)-1)]
		s.seen = append(s.seen, received{r.RequestURI, string(body), r.Header})
		s.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func serve(t *testing.T, handlers ...http.HandlerFunc) *server {
	s := unstarted(t, handlers...)
	s.Start()
	return s
}

func (s *server) requests() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

// A trial is a run's input.
type trial struct {
	runtimes.Options
	input   runtimes.Input
	environ []string
}

func (d dialect) trial(url string, more runtimes.Config) trial {
	config := runtimes.Config{"provider": d.id, "model_id": d.model, "base_url": url, "api_key_env": "TEST_KEY"}
	maps.Copy(config, more)
	return trial{Options: runtimes.Options{Config: config}, environ: []string{"TEST_KEY=" + testKey}}
}

func (c trial) registry(t *testing.T) *runtimes.Registry {
	registry, err := runtimes.NewRegistry(runtimes.Host{Environ: func() []string { return c.environ }}, New())
	require.NoError(t, err)
	return registry
}

func (c trial) start(t *testing.T) (*runtimes.Run, error) {
	session, err := c.registry(t).Open(t.Context(), "api-call", c.Options)
	if err != nil {
		return nil, err
	}
	t.Cleanup(session.Close)
	c.input.Text = cmp.Or(c.input.Text, "hi")
	return session.Run(t.Context(), c.input)
}

func (c trial) run(t *testing.T) (runtimes.Result, []runtimes.Notice) {
	run, err := c.start(t)
	require.NoError(t, err)
	events := slices.Collect(run.Events())
	require.NoError(t, runtimetest.CheckEvents(events))
	doc, _ := json.Marshal([]any{events, run.Wait()})
	require.NotContains(t, string(doc), testKey)
	return run.Wait(), runtimetest.Bodies[runtimes.Notice](events)
}
