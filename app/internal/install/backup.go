package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/paddock-app/paddock/internal/datadir"
)

// folderName is that of the folder, in the data folder, for installs that are under way.
const folderName = "installing"

// A backup holds the files of one agent while they are being replaced. Its lock lets one
// install of that agent run at a time, and shows whether its owner is alive.
type backup struct {
	dir  string
	env  []string
	lock *flock.Flock
}

// A manifest is written last, so a backup that has one is complete.
type manifest struct {
	// Launcher starts the agent.
	Launcher string
	// Paths are saved under their index.
	Paths []string
}

var errBusy = errors.New("is being installed already: wait for that to end")

func claim(env []string, command string) (*backup, error) {
	data, err := datadir.Create(env)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(data, folderName, command)
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	b := &backup{dir: dir, env: env, lock: flock.New(dir + ".lock")}
	locked, err := b.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%s %w", command, errBusy)
	}
	return b, err
}

func (b *backup) release() { _ = b.lock.Unlock() }

func (b *backup) clear() error {
	if err := os.RemoveAll(b.manifestPath()); err != nil { // First, so that half of it is never restored.
		return err
	}
	return os.RemoveAll(b.dir)
}

func (b *backup) manifestPath() string { return filepath.Join(b.dir, "manifest.json") }

func (b *backup) entry(i int) string { return filepath.Join(b.dir, strconv.Itoa(i)) }

func (b *backup) read() (m manifest, complete bool) {
	doc, _ := os.ReadFile(b.manifestPath())
	return m, json.Unmarshal(doc, &m) == nil
}

// save keeps those of the paths that exist.
func (b *backup) save(ctx context.Context, launcher string, paths []string) error {
	m := manifest{Launcher: launcher}
	program, _ := filepath.EvalSymlinks(launcher)
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return err
	}
	for _, path := range paths {
		if !exists(path) || slices.Contains(m.Paths, path) {
			continue
		}
		if err := copyTree(ctx, path, b.entry(len(m.Paths)), program); err != nil {
			return fmt.Errorf("can't keep a copy of the old version: %w", err)
		}
		m.Paths = append(m.Paths, path)
	}
	doc, _ := json.Marshal(m)
	return os.WriteFile(b.manifestPath(), doc, 0o600)
}

// restore puts the saved files back, if there are any. It can be repeated after a kill.
func (b *backup) restore() error {
	m, _ := b.read()
	for i, path := range m.Paths {
		// A copy beside it is on the same disk, and so can be moved in one step.
		beside := filepath.Join(filepath.Dir(path), ".paddock-old-"+filepath.Base(path))
		err := errors.Join(os.RemoveAll(beside), makeParent(path))
		if err == nil {
			err = copyTree(context.Background(), b.entry(i), beside, "")
		}
		if err == nil {
			err = replace(beside, path)
		}
		_ = os.RemoveAll(beside)
		if err != nil {
			return err
		}
	}
	return b.clear()
}

// resume ends an install whose Paddock was killed. An agent that starts is left alone: the
// install may have finished, or the user may have repaired it since.
func (b *backup) resume(ctx context.Context) error {
	m, complete := b.read()
	if !complete || starts(ctx, m.Launcher, b.env) == nil {
		return b.clear()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return b.restore()
}

// Recover puts back each agent that a killed install left broken. It costs one listing of
// a folder when there is none. What fails is tried again at the next call.
func Recover(ctx context.Context, env []string) {
	entries, _ := os.ReadDir(datadir.Join(env, folderName))
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if old, err := claim(env, entry.Name()); err == nil {
			_ = old.resume(ctx)
			old.release()
		}
	}
}
