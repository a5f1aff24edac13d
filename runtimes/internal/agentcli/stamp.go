package agentcli

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/runtimes"
)

// stampDepth is how many levels of a folder a stamp covers.
const stampDepth = 4

// FileStamp returns a text that changes when one of the files does, or one in the folders.
// They need not exist.
func FileStamp(paths ...string) string {
	hash := sha256.New()
	for _, path := range paths {
		writeStamp(hash, path, stampDepth)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func writeStamp(w io.Writer, path string, depth int) {
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	if !info.IsDir() {
		_, _ = fmt.Fprintln(w, path, info.Size(), info.ModTime().UnixNano(), info.Mode())
		return
	}
	if depth == 0 || info.Name() == ".git" || info.Name() == "node_modules" {
		return
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		writeStamp(w, filepath.Join(path, entry.Name()), depth-1)
	}
}

// Stamp is a FileStamp of the agent's program and of the settings that it reads at its
// start. It is "", at no cost, for a turn that keeps no process.
func (a Agent) Stamp(ctx context.Context, turn *runtimes.Turn, settings ...string) string {
	if !turn.WantsWarm() {
		return ""
	}
	return a.programStamp(ctx, turn.Setup) + FileStamp(settings...)
}

func (a Agent) programStamp(ctx context.Context, setup runtimes.Setup) string {
	program, err := locate.Choose(ctx, a.query(setup), setup.Environ)
	if err != nil {
		return ""
	}
	return FileStamp(program.Path, program.Target())
}

// CachedCommands returns what list returned before, unless the setup, the program or one of
// the files and folders from which the commands come has changed since.
func (a Agent) CachedCommands(
	ctx context.Context, setup runtimes.Setup, trusted bool, sources []string, list func() ([]runtimes.Command, error),
) ([]runtimes.Command, error) {
	stamp := a.programStamp(ctx, setup) + FileStamp(sources...)
	environ := cache.Stable(setup.Environ)
	entry := cache.For(setup.Environ, "commands", a.Name, setup.Config, setup.Dir, trusted, environ, stamp)
	var commands []runtimes.Command
	if !cache.WantsFresh(ctx) && entry.Get(24*time.Hour, &commands) {
		return commands, nil
	}
	commands, err := list()
	if err == nil {
		entry.Put(commands)
	}
	return commands, err
}
