package opencode

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

const (
	loopback   = "127.0.0.1"
	serverUser = "opencode"
	// patience bounds a wait for an answer that opencode has at hand.
	patience = 30 * time.Second
)

// A server is the HTTP API of one run's opencode. Without a password, any local
// program could run commands through it.
type server struct {
	turn           *runtimes.Turn
	port, password string
	client         http.Client
	gate           *gate
}

func newServer(ctx context.Context, turn *runtimes.Turn) (*server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
	if err != nil {
		return nil, fmt.Errorf("find a free port for opencode: %w", err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	direct := &http.Transport{DisableKeepAlives: true, DisableCompression: true, ResponseHeaderTimeout: patience}
	s := &server{turn: turn, port: port, password: rand.Text(), client: http.Client{Transport: direct}}
	return s, listener.Close()
}

func (s *server) open(ctx context.Context, method, path, body string) (io.ReadCloser, error) {
	address := "http://" + net.JoinHostPort(loopback, s.port) + path + "?directory=" + url.QueryEscape(s.turn.Dir)
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewBufferString(body))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(serverUser, s.password)
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("opencode answered %s with %s", path, response.Status)
	}
	return response.Body, nil
}

func (s *server) call(ctx context.Context, method, path, body string, result any) error {
	response, err := s.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	doc, err := io.ReadAll(response)
	_ = response.Close()
	agentcli.Decode(doc, result)
	return err
}

// sessionDir returns the folder in which a session began, or "".
func (s *server) sessionDir(ctx context.Context, id string) string {
	var session struct{ Directory string }
	_ = s.call(ctx, http.MethodGet, "/session/"+url.PathEscape(id), "", &session) // The resume reports an unknown id.
	return session.Directory
}
