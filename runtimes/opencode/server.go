package opencode

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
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

// A server is the HTTP API of one process of opencode. Without a password, any local
// program could run commands through it.
type server struct {
	agent          agentcli.Agent
	dir            string
	port, password string
	client         http.Client
	gate           *gate
	mcpServers     map[string]runtimes.MCPServer
	// checkedMCP is set once a run has asked how the MCP servers started.
	checkedMCP bool
}

func (b Brand) newServer(ctx context.Context, dir string) (*server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
	if err != nil {
		return nil, fmt.Errorf("find a free port for %s: %w", b.Agent.Name, err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	direct := &http.Transport{DisableKeepAlives: true, DisableCompression: true, ResponseHeaderTimeout: patience}
	s := &server{agent: b.Agent, dir: dir, port: port, password: rand.Text(), client: http.Client{Transport: direct}}
	return s, listener.Close()
}

func (s *server) open(ctx context.Context, method, path string, body agentcli.Object) (io.ReadCloser, error) {
	var doc []byte
	if body != nil {
		doc, _ = json.Marshal(body)
	}
	address := "http://" + net.JoinHostPort(loopback, s.port) + path
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(doc))
	if err != nil {
		return nil, err
	}
	query := request.URL.Query()
	query.Set("directory", s.dir)
	request.URL.RawQuery = query.Encode()
	request.SetBasicAuth(serverUser, s.password)
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("%s answered %s with %s", s.agent.Name, path, response.Status)
	}
	return response.Body, nil
}

func (s *server) call(ctx context.Context, method, path string, body agentcli.Object, result any) error {
	response, err := s.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	doc, err := io.ReadAll(response)
	_ = response.Close()
	agentcli.Decode(doc, result)
	return err
}
