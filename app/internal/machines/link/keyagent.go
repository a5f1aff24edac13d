package link

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/internal/wait"
)

const keyAgentVariable = "SSH_AUTH_SOCK"

// maxSocketPath is the longest path by which a Unix socket can be reached.
const maxSocketPath = 107

// keepKeyAgentReachable is for users whose config forwards their key agent. Its socket ends
// with the connection, and a run does not. So runs get a link to the newest connection's.
func keepKeyAgentReachable(ctx context.Context, socket string) {
	dir, err := datadir.Create(os.Environ())
	host, _ := os.Hostname() // Machines may share a home.
	link := filepath.Join(dir, "ssh-agent."+host)
	if err != nil || len(link) > maxSocketPath || point(link, socket) != nil {
		return
	}
	_ = os.Setenv(keyAgentVariable, link)
	go func() {
		for wait.Sleep(ctx, time.Second) {
			if _, err := os.Stat(link); err != nil { // A newer connection has come and gone.
				_ = point(link, socket)
			}
		}
	}()
}

func point(link, target string) error {
	temporary := fmt.Sprintf("%s.%d", link, os.Getpid())
	if err := os.Symlink(target, temporary); err != nil {
		return err
	}
	return os.Rename(temporary, link)
}
