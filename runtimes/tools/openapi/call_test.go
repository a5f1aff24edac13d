package openapi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/tools"
	. "github.com/paddock-app/paddock/runtimes/tools/openapi"
)

const key = "planted key/+value"

// An upstream is an API that remembers its latest request.
type upstream struct {
	*testing.T
	catalog *tools.Catalog
	answer  http.HandlerFunc
	last    *http.Request
	body    string
	// mu is the test's, except during a call. A dropped connection orders nothing for the race detector.
	mu sync.Mutex
}

func serve(t *testing.T, d *Document, config Config) *upstream {
	u := &upstream{T: t, answer: func(http.ResponseWriter, *http.Request) {}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		u.mu.Lock()
		u.last, u.body = r, string(body)
		answer := u.answer
		u.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	u.mu.Lock()
	t.Cleanup(u.mu.Unlock)
	config.BaseURL = server.URL + "/v1/"
	var err error
	u.catalog, err = tools.New(tools.Options{Secret: func(context.Context, tools.Secret) (string, error) { return key, nil }}, selection(t, d, config).Tools...)
	require.NoError(t, err)
	return u
}

func (u *upstream) call(name, args string) tools.Response {
	u.last = nil
	u.mu.Unlock()
	defer u.mu.Lock()
	return u.catalog.Call(u.Context(), "", name, []byte(args))
}

// sent makes a call, and returns its request in one line.
func (u *upstream) sent(name, args string) string {
	require.Nil(u, u.call(name, args).Error)
	return strings.TrimSpace(fmt.Sprintln(u.last.Method, u.last.RequestURI, u.last.Header.Get("Content-Type"), u.body))
}

func TestArgumentsBecomeRequests(t *testing.T) {
	u := serve(t, load(t, "testdata/stable.yaml"), Config{})
	require.Equal(t, "GET /v1/horses?colour=a%20b&colour=c%26d&ids=1,9007199254740993&filter%5Bage%5D%5Bgt%5D=3",
		u.sent("horses_list", `{"colour": ["a b", "c&d"], "ids": [1, 9007199254740993], "filter": {"age": {"gt": 3}}}`))
	require.Equal(t, "2", u.last.Header.Get("X-Version"))
	require.Equal(t, `POST /v1/horses application/json {"coat":null,"name":"<a>"}`, u.sent("addHorse", `{"name": "<a>", "coat": null}`))
	require.Equal(t, `PUT /v1/horses/old application/json {"name":"new"}`, u.sent("replaceHorse", `{"name": "old", "body": {"name": "new"}}`))
	require.Equal(t, "POST /v1/feed application/x-www-form-urlencoded bales=2&kind=a%3Db", u.sent("orderFeed", `{"kind": "a=b", "bales": 2}`))
	require.Equal(t, "PUT /v1/feed application/json [1.50]", u.sent("setRations", `{"body": [1.50]}`))
	require.Equal(t, "PUT /v1/papers text/plain é", u.sent("setNote", `{"body": "é"}`))
	require.Contains(t, u.sent("filePapers", `{"file": "./a.txt", "title": "t"}`), "name=\"file\"; filename=\"file\"\r\nContent-Type: application/octet-stream\r\n\r\n./a.txt\r\n")
	for name, args := range map[string]string{"setRations": `{"body": [0]}`, "addHorse": `{"name": "a", "X-Yard": "b"}`, "delete_horses_name": `{"name": ".."}`} {
		require.Equal(t, tools.CodeInvalidArguments, u.call(name, args).Error.Code)
		require.Nil(t, u.last)
	}

	u = serve(t, load(t, "testdata/swagger.yaml"), Config{})
	require.Equal(t, "GET /v1/horses?ids=1,2&coats=a%7Cb&tags=c&tags=d", u.sent("list", `{"ids": [1, 2], "coats": ["a", "b"], "tags": ["c", "d"]}`))
	require.Equal(t, `POST /v1/horses application/json {"name":"a"}`, u.sent("add", `{"name": "a"}`))
	require.Equal(t, "POST /v1/feed application/x-www-form-urlencoded kind=hay", u.sent("order", `{"kind": "hay"}`))
	require.Contains(t, u.sent("upload", `{"file": "text"}`), `filename="file"`)
	require.Equal(t, tools.CodeInvalidArguments, u.call("list", `{"api_key": "mine"}`).Error.Code)

	unstated, err := Parse(strings.NewReader("swagger: 2.0\npaths: {/a: {post: {operationId: t, parameters: [{in: body}]}}}"))
	require.NoError(t, err)
	require.Equal(t, "POST /v1/a application/json 1", serve(t, unstated, Config{}).sent("t", `{"body": 1}`))
}

func TestStyles(t *testing.T) {
	for declared, want := range map[string][2]string{
		"in: path":                                    {"/a,b", "/x,1,y,2"},
		"in: path, explode: true":                     {"/a,b", "/x=1,y=2"},
		"in: path, style: label":                      {"/.a,b", "/.x,1,y,2"},
		"in: path, style: label, explode: true":       {"/.a.b", "/.x=1.y=2"},
		"in: path, style: matrix":                     {"/;v=a,b", "/;v=x,1,y,2"},
		"in: path, style: matrix, explode: true":      {"/;v=a;v=b", "/;x=1;y=2"},
		"in: query":                                   {"/?v=a&v=b", "/?x=1&y=2"},
		"in: query, explode: false":                   {"/?v=a,b", "/?v=x,1,y,2"},
		"in: query, style: spaceDelimited":            {"/?v=a%20b", "/?v=x%201%20y%202"},
		"in: query, content: {application/json: {} }": {"/?v=%5B%22a%22%2C%22b%22%5D", "/?v=%7B%22x%22%3A1%2C%22y%22%3A2%7D"},
	} {
		path := "/"
		if strings.Contains(declared, "path") {
			path = "/{v}"
		}
		u := serve(t, withPaths(t, `{"`+path+`": {get: {operationId: t, parameters: [{name: v, `+declared+`}]}}}`), Config{})
		require.Equal(t, [2]string{"GET /v1" + want[0], "GET /v1" + want[1]}, [2]string{u.sent("t", `{"v": ["a", "b"]}`), u.sent("t", `{"v": {"x": 1, "y": 2}}`)}, declared)
	}
}

func TestClashingNamesAndOddPaths(t *testing.T) {
	u := serve(t, withPaths(t, `{"/é {id}?op=get#again": {post: {operationId: t, requestBody: {content: {"*/*": {}}},
  parameters: [{name: id, in: query}, {name: body, in: query}, {name: op, in: query}]}}}`), Config{Auth: &Auth{Type: "query", Name: "key", Env: "KEY"}})
	require.Equal(t, "POST /v1/%C3%A9%20a%2Fb?op=get&id=2&body=3&key=planted%20key%2F%2Bvalue application/json 4", u.sent("t", `{"id": "a/b", "id_query": 2, "body_query": 3, "body": 4}`))
	for _, reserved := range []string{"key", "op", "_method"} {
		require.Equal(t, tools.CodeInvalidArguments, u.call("t", `{"id": "a", "id_query": {"`+reserved+`": "x"}}`).Error.Code)
	}
}

func TestABodyDoesNotChangeTheMethod(t *testing.T) {
	const field, form = `{"_method": "DELETE"}`, "application/x-www-form-urlencoded"
	for _, c := range [][2]string{{"application/json", field}, {"multipart/form-data", field}, {form, field}, {form, `"a=1&_method=DELETE"`}, {form, `{"a": ` + field + `}`}} {
		u := serve(t, withPaths(t, `{/a: {post: {operationId: t, requestBody: {content: {`+c[0]+`: {}}}}}}`), Config{})
		require.Contains(t, u.call("t", `{"body": `+c[1]+`}`).String(), "would change the method", c)
		require.Nil(t, u.last)
		require.Contains(t, u.sent("t", `{"body": {"text": "_method=DELETE"}}`), "POST")
	}
}

func TestAPathArgumentStaysOneSegment(t *testing.T) {
	u, r := serve(t, load(t, "testdata/stable.yaml"), Config{}), rand.New(rand.NewPCG(3, 4))
	pieces := []string{"../", "admin", "?", "#", "/", "\\", "%2F", "%", " ", "\r\n", "{name}", "é", ";", "@", "+"}
	for range 200 {
		name := pieces[r.IntN(len(pieces))] + pieces[r.IntN(len(pieces))] + pieces[r.IntN(len(pieces))]
		args, _ := json.Marshal(map[string]string{"name": name})
		segment := strings.TrimPrefix(u.sent("delete_horses_name", string(args)), "DELETE /v1/horses/")
		require.False(t, strings.ContainsAny(segment, `/\?#;`), segment)
		decoded, _ := url.PathUnescape(segment)
		require.Equal(t, name, decoded)
	}
}

func TestCredentialsAreSentAndNeverComeBack(t *testing.T) {
	for echoed, config := range map[string]Config{
		"Bearer [redacted]": {Auth: &Auth{Type: "Bearer", Env: "KEY"}},
		"Basic [redacted]":  {Auth: &Auth{Type: "basic", UserEnv: "USER", PassEnv: "KEY"}},
		"[redacted]":        {Auth: &Auth{Type: "header", Name: "X-Key", Env: "KEY"}},
		"k=[redacted]":      {Auth: &Auth{Type: "query", Name: "k", Env: "KEY"}},
		"id [redacted]":     {Headers: map[string]string{"X-Key": "id ${KEY}"}},
	} {
		other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a call followed a redirect to another host") }))
		t.Cleanup(other.Close)
		u := serve(t, load(t, "testdata/stable.yaml"), config)
		u.answer = func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/moved" {
				http.Redirect(w, r, "/moved", http.StatusFound)
			} else {
				_, _ = fmt.Fprint(w, r.Header.Get("Authorization")+r.Header.Get("X-Key")+r.URL.RawQuery)
			}
		}
		result := string(u.call("horses_list", "").Result)
		require.Contains(t, []string{`"` + echoed + `"`, `"[redacted]"`}, result)

		u.answer = func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		}
		require.Contains(t, u.call("horses_list", "").Error.Message, "redirects to "+other.URL)
		u.answer = func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
		require.Regexp(t, `^The call to [\d.:]+ failed: [^?]+$`, u.call("horses_list", "").Error.Message)
	}
}

func TestASavedHostHeaderIsSent(t *testing.T) {
	u := serve(t, load(t, "testdata/stable.yaml"), Config{Headers: map[string]string{"host": "stable.example"}})
	u.sent("horses_list", "{}")
	require.Equal(t, "stable.example", u.last.Host)
}

func TestASecretAlsoGoesToTheHostInAHostHeader(t *testing.T) {
	d := load(t, "testdata/stable.yaml")
	config := Config{Auth: &Auth{Type: "bearer", Env: "KEY"}, Headers: map[string]string{"host": "other.example"}}
	require.Equal(t, []tools.Secret{
		{Name: "KEY", URL: "https://eu.stable.example/v1"}, {Name: "KEY", URL: "https://other.example/v1"},
	}, selection(t, d, config).Secrets)

	config.Headers["host"] = "${ELSEWHERE}"
	_, err := d.Select(config, nil)
	require.ErrorContains(t, err, "Host takes a host's name")
}

func TestResponses(t *testing.T) {
	u := serve(t, load(t, "testdata/stable.yaml"), Config{})
	for _, c := range []struct {
		status                int
		mediaType, body, want string
	}{
		{200, "application/json", "\ufeff{\"id\": 9007199254740993}", `{"ok":true,"result":{"id":9007199254740993},"status":200,"truncated":false}`},
		{204, "", "", `"ok":true,"result":null`},
		{200, "text/plain; charset=ISO-8859-1", "caf\xe9", `"result":"café"`},
		{200, "application/json", "{broken", `"result":"{broken"`},
		{200, "image/png", "\x89PNG\x00", `"result":{"bytes":5,"mediaType":"image/png"}`},
		{200, "text/plain", strings.Repeat("a", 200_000), `a…","status":200,"truncated":true`},
		{200, "text/plain", strings.Repeat("a", 32<<20+1), "limit of 32 MiB"},
		{401, "", "", `"code":"unauthorized"`},
		{422, "application/problem+json", `{"title":"No"}`, `"result":{"title":"No"},"status":422,"truncated":false,"error":{"code":"upstream_error"`},
		{400, "", "", "required headers X-Yard"},
	} {
		u.answer = func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.mediaType)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}
		require.Contains(t, u.call("addHorse", `{"name": "a"}`).String(), c.want)
	}
}
