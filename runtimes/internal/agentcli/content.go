package agentcli

import (
	"cmp"
	"strings"
)

// Content is a block of a message or of a tool's result. MCP, ACP and the Messages
// API spell these alike.
type Content struct {
	Type, Text, URI string
	Resource        struct{ Text, URI string }
}

// String returns the block's text, else its address, else its type in brackets.
func (c Content) String() string {
	if c.Type == "text" || c.Type == "" {
		return c.Text
	}
	return cmp.Or(c.Text, c.Resource.Text, c.Resource.URI, c.URI, "["+c.Type+"]")
}

// TextOf puts each block on a line of its own.
func TextOf(blocks []Content) string {
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		texts[i] = block.String()
	}
	return strings.Join(texts, "\n")
}
