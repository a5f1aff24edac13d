package apis

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

type object = map[string]any

// A browser is a WebDriver session of Chromium.
type browser struct {
	*testing.T
	url string
}

func openBrowser(t *testing.T) *browser {
	args := strings.Fields("--headless --window-size=900,1200 --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --disable-dev-shm-usage")
	args = append(args, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	options := object{"binary": need(t, "chromium"), "args": args}
	b := &browser{t, listening(t, need(t, "chromedriver")) + "/session"}
	created := b.post("", object{"capabilities": object{"alwaysMatch": object{"goog:chromeOptions": options, "timeouts": object{"implicit": 30_000}}}})
	b.url += "/" + created.(object)["sessionId"].(string)
	t.Cleanup(func() { b.do(http.MethodDelete, "", nil) })
	return b
}

func (b *browser) post(path string, body object) any { return b.do(http.MethodPost, path, body) }

func (b *browser) do(method, path string, body object) any {
	var doc []byte
	if body != nil {
		doc, _ = json.Marshal(body)
	}
	request, _ := http.NewRequest(method, b.url+path, bytes.NewReader(doc))
	response, err := http.DefaultClient.Do(request)
	require.NoError(b, err)
	defer func() { _ = response.Body.Close() }()
	var answer struct{ Value any }
	require.NoError(b, json.NewDecoder(response.Body).Decode(&answer))
	require.Equal(b, http.StatusOK, response.StatusCode, "%v", answer.Value)
	return answer.Value
}

// act waits for an element, and does a WebDriver command to it.
func (b *browser) act(xpath, command string, body object) {
	for _, id := range b.post("/element", object{"using": "xpath", "value": xpath}).(object) {
		b.post("/element/"+id.(string)+"/"+command, body)
	}
}

func (b *browser) click(label string) {
	b.act(`//button[.="`+label+`" and not(@disabled)]`, "click", object{})
}

func (b *browser) say(text string) {
	b.act("//textarea", "value", object{"text": text})
	b.click("Send")
}

func (b *browser) screenshot(name string) {
	image, err := base64.StdEncoding.DecodeString(b.do(http.MethodGet, "/screenshot", nil).(string))
	require.NoError(b, err)
	folder := filepath.Join(machine.Checkout(), "build", "screenshots")
	require.NoError(b, os.MkdirAll(folder, 0o755))
	require.NoError(b, os.WriteFile(filepath.Join(folder, name+".png"), image, 0o644))
}

// sees waits until the latest message's text matches.
func (b *browser) sees(pattern string) {
	b.Helper()
	require.EventuallyWithT(b, func(c *assert.CollectT) {
		text := b.post("/execute/sync", object{"script": `return [...document.querySelectorAll("article")].at(-1)?.innerText ?? ""`, "args": []any{}})
		assert.Regexp(c, "(?s)"+pattern, text)
	}, 30*time.Second, 50*time.Millisecond)
}
