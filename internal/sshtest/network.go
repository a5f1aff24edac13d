package sshtest

import (
	"context"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"sync/atomic"
)

// A mode is what happens to a new connection.
type mode int

const (
	served mode = iota
	refused
	hung
)

type connection struct {
	net.Conn
	hung atomic.Bool
}

// Cut closes every open connection. New ones still work.
func (s *Server) Cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.open {
		_ = c.Close()
	}
}

// Refuse closes every connection, and each new one until Resume.
func (s *Server) Refuse() {
	s.setMode(refused)
	s.Cut()
}

// Hang makes every connection silent without closing it, as a laptop's sleep does. New
// ones are silent too, until Resume.
func (s *Server) Hang() { s.setMode(hung) }

// Resume serves new connections again. Those that hung stay silent.
func (s *Server) Resume() { s.setMode(served) }

// Connections returns how many connections have been made.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connections
}

func (s *Server) setMode(m mode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mode = m
	if m == hung {
		for c := range s.open {
			c.hung.Store(true)
		}
	}
}

func (s *Server) close() {
	_ = s.listener.Close()
	s.Refuse()
	s.serving.Wait()
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.serving.Go(func() { s.serve(&connection{Conn: conn}) })
	}
}

// serve gives a connection an sshd of its own, as inetd does. It is in no process tree,
// since what it leaves running must outlive it.
func (s *Server) serve(c *connection) {
	defer func() { _ = c.Close() }()
	if !s.admit(c) {
		return
	}
	defer s.release(c)
	config := filepath.Join(s.dir, "sshd_config")
	cmd := exec.CommandContext(context.Background(), sshd, "-i", "-e", "-f", config) //nolint:forbidigo // See above.
	cmd.Env = []string{}
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if inputErr != nil || outputErr != nil || cmd.Start() != nil {
		return
	}
	s.serving.Go(func() {
		c.copy(c, output)
		_ = output.Close()
		if !c.hung.Load() {
			_ = c.Close()
		}
	})
	c.copy(input, c)
	_ = input.Close()
	_ = cmd.Wait()
}

func (s *Server) admit(c *connection) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.connections++
	if s.mode == refused {
		return false
	}
	c.hung.Store(s.mode == hung)
	s.open[c] = struct{}{}
	return true
}

func (s *Server) release(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, c)
}

// copy drops what arrives once the connection hangs.
func (c *connection) copy(to io.Writer, from io.Reader) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if c.hung.Load() {
			continue
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
