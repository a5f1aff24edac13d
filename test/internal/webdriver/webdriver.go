// Package webdriver is as much of a W3C WebDriver client as the tests need.
package webdriver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"
)

// A Session is one driven window.
type Session struct{ url string }

var client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

func post(url string, body, result any) error {
	doc, _ := json.Marshal(body)
	response, err := client.Post(url, "application/json", bytes.NewReader(doc))
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, answer.Value)
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(answer.Value, result)
}

type object = map[string]any

// Open has the driver at the given address start a WebKitGTK program.
func Open(driver, program string) (*Session, error) {
	return open(driver, object{"webkitgtk:browserOptions": object{"binary": program, "args": []string{}}})
}

// OpenChromium has ChromeDriver start a browser that reaches only loopback, and
// shows a page in it.
func OpenChromium(driver, page string, args ...string) (*Session, error) {
	args = append(args, "--disable-gpu", "--disable-quic", "--disable-component-update", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // It refuses to start as root otherwise.
	}
	options := object{"args": args, "excludeSwitches": []string{"enable-automation"}}
	s, err := open(driver, object{"goog:chromeOptions": options})
	if err != nil {
		return nil, err
	}
	return s, s.Visit(page)
}

func open(driver string, capabilities object) (*Session, error) {
	var created struct{ SessionID string }
	err := post(driver+"/session", object{"capabilities": object{"alwaysMatch": capabilities}}, &created)
	return &Session{driver + "/session/" + created.SessionID}, err
}

// Visit loads a page.
func (s *Session) Visit(page string) error { return post(s.url+"/url", object{"url": page}, nil) }

// Script runs the body of a function in the page, and awaits what it returns.
func (s *Session) Script(result any, body string, args ...any) error {
	return post(s.url+"/execute/sync", object{"script": body, "args": append([]any{}, args...)}, result)
}

// An Element is a reference that a script has returned.
type Element struct {
	ID string `json:"element-6066-11e4-a52e-4f735466cecf"`
}

// Click clicks an element with the pointer.
func (s *Session) Click(e Element) error {
	return post(s.url+"/element/"+e.ID+"/click", object{}, nil)
}

// Enter is that key, in the text for Type.
const Enter = "\ue007"

// Type sends keys to an element, or a path to a file input.
func (s *Session) Type(e Element, keys string) error {
	return post(s.url+"/element/"+e.ID+"/value", object{"text": keys}, nil)
}
