package acpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/paddock-app/paddock/internal/lines"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// These requests are served only for an agent with [Quirks.ClientWrites].

// ACP's error codes.
const (
	codeAuthRequired = -32000
	codeNotFound     = -32002
	codeInternal     = -32603
)

type fileRequest struct {
	Path, Content string
	Line, Limit   int
}

func fileError(err error) *agentcli.RPCError {
	if errors.Is(err, fs.ErrNotExist) {
		return &agentcli.RPCError{Code: codeNotFound, Message: err.Error()}
	}
	return &agentcli.RPCError{Code: codeInternal, Message: err.Error()}
}

// readFile does what the agent could do itself, and has already decided to.
func (c *client) readFile(params json.RawMessage) func(context.Context) any {
	request := agentcli.As[fileRequest](params)
	return func(context.Context) any {
		text, err := readExactly(request.Path)
		if errors.Is(err, fs.ErrNotExist) && c.StartsEmpty != nil && c.StartsEmpty(request.Path) {
			err = nil
		}
		if err != nil {
			return fileError(err)
		}
		rows := strings.SplitAfter(text, "\n")
		rows = rows[min(max(request.Line-1, 0), len(rows)):]
		if request.Limit > 0 {
			rows = rows[:min(request.Limit, len(rows))]
		}
		return agentcli.Object{"content": strings.Join(rows, "")}
	}
}

// readExactly refuses a file that JSON would alter, since the agent may write it back.
func readExactly(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > lines.Limit {
		return "", fmt.Errorf("%s is not an ordinary file of up to %d MiB", path, lines.Limit>>20)
	}
	content, err := os.ReadFile(path)
	if err == nil && !utf8.Valid(content) {
		err = fmt.Errorf("%s is not text in UTF-8", path)
	}
	return string(content), err
}

// writeFile asks for permission, unless the agent has asked for this edit itself.
func (c *client) writeFile(params json.RawMessage) func(context.Context) any {
	request := agentcli.As[fileRequest](params)
	if !filepath.IsAbs(request.Path) {
		return func(context.Context) any { return fileError(errors.New("the path is not absolute")) }
	}
	path := filepath.Clean(request.Path)
	call := c.editOf(path)
	call.Paths = []string{path}
	call.Summary = agentcli.ShortPath(c.turn.Dir, path)
	call.Diff = agentcli.Diff(call.Summary, agentcli.ReadForDiff(c.turn.Dir, path), request.Content)
	if c.Tool != nil {
		c.Tool(&call)
	}
	return func(ctx context.Context) any {
		if !call.Permitted && !c.permit(ctx, call) {
			return fileError(errors.New("permission to write this file was denied"))
		}
		if err := os.WriteFile(path, []byte(request.Content), 0o666); err != nil { //nolint:gosec // As the agent would.
			return fileError(err)
		}
		return agentcli.Object{}
	}
}

// editOf returns a copy of the call that is editing a file, or a call that stands for it.
func (c *client) editOf(path string) Call {
	for _, call := range c.calls {
		if call.edits() && slices.Contains(call.Paths, path) {
			edit := *c.onTool(update{ToolCallID: call.ID}, true)
			c.locked(func() { edit.Permitted = c.allowed[edit.ID] == path })
			return edit
		}
	}
	c.strayWrites++
	return Call{ID: "write-" + strconv.Itoa(c.strayWrites), Kind: KindEdit}
}
