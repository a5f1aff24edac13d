package apis

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

const uploads = `
openapi: 3.0.0
info: {title: Uploads, version: "1"}
components:
  schemas:
    Upload:
      type: object
      additionalProperties: true
      properties:
        text: {type: string}
        code: {type: string, pattern: "^[a-z]+$"}
        numbers: {type: array, items: {type: integer}}
        unique: {type: array, uniqueItems: true}
        objects: {type: array, items: {type: object}}
paths:
  /json:
    post:
      operationId: json
      parameters: [{name: q, in: query, schema: {type: string}}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}}
  /form:
    post:
      operationId: form
      requestBody: {content: {application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/Upload"}}}}
  /parts:
    post:
      operationId: parts
      requestBody: {content: {multipart/form-data: {schema: {$ref: "#/components/schemas/Upload"}}}}
`

const requestSize = 32<<20 - 1024

func filled(opening, item, closing string) func() string {
	return func() string { return opening + strings.Repeat(item, requestSize/len(item)) + closing }
}

func manyKeys() string {
	doc := []byte(`{"":0`)
	for i := int64(0); len(doc) < requestSize; i++ {
		doc = append(strconv.AppendInt(append(doc, `,"_`...), i, 36), `":0`...)
	}
	return string(doc) + "}"
}

// BenchmarkLargestRequest reports the peak memory of "paddock serve", as a multiple of
// the one request that it gets.
func BenchmarkLargestRequest(b *testing.B) {
	api := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer api.Close()
	m := machine.Bare(b)
	m.Files(b, map[string]string{"uploads.yaml": uploads})
	m.Run(b, "apis", "add", "uploads", filepath.Join(m.Home, "uploads.yaml"), "--base-url", api.URL)
	m.Env = append(m.Env, "PADDOCK_TOKEN="+token)
	nested := strings.Repeat("[", 1000) + strings.Repeat("]", 1000) + ","
	for _, c := range []struct {
		name, route string
		body        func() string
		status      int
	}{
		{"text", "tools/json", filled(`{"text":"`, "a", `"}`), 200},
		{"escapes", "tools/json", filled(`{"text":"`, `\n`, `"}`), 200},
		{"numbers", "tools/json", filled(`{"numbers":[`, "1,", `1]}`), 200},
		{"objects", "tools/json", filled(`{"objects":[`, `{"":0},`, `{}]}`), 200},
		{"nested lists", "tools/json", filled(`{"other":[`, nested, `1]}`), 200},
		{"keys", "tools/json", manyKeys, 200},
		{"one name", "tools/json", filled(`{"`, "a", `":1}`), 200},
		{"form", "tools/form", filled(`{"text":"`, "ż", `"}`), 200},
		{"form of texts", "tools/form", filled(`{"other":["`, "ż", `"]}`), 400},
		{"multipart", "tools/parts", filled(`{"text":"`, "a", `"}`), 200},
		{"multipart list", "tools/parts", filled(`{"other":["`, "ż", `"]}`), 200},
		{"wrong type", "tools/json", filled(`{"numbers":"`, "a", `"}`), 400},
		{"wrong pattern", "tools/json", filled(`{"code":"`, "\x7f", `"}`), 400},
		{"one number", "tools/json", filled(`{"numbers":[`, "1", `]}`), 400},
		{"unique", "tools/json", filled(`{"unique":[`, "1,", `1]}`), 400},
		{"form of numbers", "tools/form", filled(`{"numbers":[`, "1,", `1]}`), 400},
		{"query", "tools/json", filled(`{"q":"`, "ż", `"}`), 400},
		{"turn of parts", "agent/turn", filled(`{"input":[`, "{},", `{}]}`), 400},
		{"turn with one name", "agent/turn", filled(`{"`, "a", `":1}`), 400},
	} {
		b.Run(c.name, func(b *testing.B) {
			body := c.body()
			for b.Loop() {
				b.ReportMetric(peakOf(b, m, c.route, body, c.status)*(1<<20)/float64(len(body)), "x-request")
			}
		})
	}
}

func peakOf(b *testing.B, m *machine.Machine, route, body string, status int) (mebibytes float64) {
	server := m.Command(machine.Paddock, "serve", "--api", "uploads")
	stdout, err := server.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, server.Start())
	defer func() { _, _ = server.Process.Signal(os.Interrupt), server.Wait() }()
	url, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(b, err)

	request, _ := http.NewRequest(http.MethodPost, strings.TrimSpace(url)+"/"+route, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(b, err)
	defer func() { _ = response.Body.Close() }()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 500))
	require.Equal(b, status, response.StatusCode, string(answer))
	return peak(b, server.Process.Pid)
}
