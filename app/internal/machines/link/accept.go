package link

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
)

// Accept is the far side of [Dial], and the first thing for "paddock far-side" to call. It
// gives this process the environment of the user's terminal, since ssh and wsl.exe give a
// command only the system's. Then it greets the near side, and returns the stream.
func Accept(ctx context.Context) io.ReadWriteCloser {
	forwarded := os.Getenv(keyAgentVariable)
	for _, entry := range locate.LoginEnviron(ctx, os.Environ()) {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
	if forwarded != "" && os.Getenv(keyAgentVariable) == forwarded {
		keepKeyAgentReachable(ctx, forwarded)
	}
	fmt.Printf("\n%sready\n", marker)
	return struct {
		io.Reader
		io.WriteCloser
	}{Reader: os.Stdin, WriteCloser: os.Stdout}
}
