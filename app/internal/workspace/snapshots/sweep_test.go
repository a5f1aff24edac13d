package snapshots

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	. "github.com/paddock-app/paddock/app/internal/workspace/snapshots/snapshottest"
)

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return string(data)
}

func (f fixture) has(snapshot Snapshot, content string) bool {
	version := Version{Mode: objects.File, Hash: objects.HashOf([]byte(content)), Store: snapshot.ID.store()}
	_, err := f.Read(f.t.Context(), version)
	if err != nil {
		require.ErrorIs(f.t, err, ErrMissing)
	}
	return err == nil
}

func TestASnapshotOutlastsItsRepositoryAndThenDropsItsHistory(t *testing.T) {
	t.Setenv("GIT_DEFAULT_HASH", "sha1") // Only then can a pack be shared.
	for _, packed := range []bool{true, false} {
		f := setUp(t)
		files := many("first")
		folder := NewFolder(t).Write(Files{"old": "only in history"}).Commit().Write(Files{"old": Gone}).Write(files).Commit()
		if packed {
			folder.Git("gc", "-q")
		}
		first := f.take(folder, "first")
		require.Equal(t, packed, f.has(first, "only in history"), "the pack is shared")
		folder.Write(Files{"draft": "the second's own"})
		second := f.take(folder, "second")

		folder.Git("checkout", "-q", "--orphan", "fresh")
		folder.Git("rm", "-rqf", ".")
		folder.Git("gc", "-q", "--prune=now")
		folder.Write(Files{".git": Gone})
		require.Equal(t, files, f.filesOf(first))

		require.NoError(t, f.Release(t.Context(), "second"))
		require.False(t, f.has(first, "the second's own"))
		require.False(t, f.has(first, "only in history"))
		require.Equal(t, files, f.filesOf(first))
		_, err := f.Open(t.Context(), second.ID)
		require.ErrorIs(t, err, ErrMissing)
		require.Equal(t, Files{"draft": "the second's own"}, f.filesOf(f.take(folder, "third")), "it is stored again")

		require.NoError(t, f.Keep(t.Context(), first.ID, "heir"))
		require.NoError(t, f.Release(t.Context(), "first", "third"))
		require.Equal(t, files, f.filesOf(first))
		require.NoError(t, f.Release(t.Context(), "heir"))
		require.NoDirExists(t, f.store(first.ID.store()).Dir)
	}
}

func TestTheDiskLimitDropsTheOldestFirst(t *testing.T) {
	f := setUp(t)
	f.DiskLimit = 1_000_000
	pinned := f.take(NewFolder(t).Write(Files{"a": noise(100_000)}), "worktree")
	folders := []Folder{NewFolder(t), NewFolder(t)}
	var taken []Snapshot
	for i := range 12 {
		folder := folders[i%2].Write(Files{"a": noise(150_000)})
		snapshot, err := f.Capture(t.Context(), Scope{Dir: folder.Dir}, func(s Snapshot) error {
			return f.Put(Record{Owner: "session", Name: fmt.Sprint(i), At: time.Now().Add(time.Duration(i)), Snapshots: []ID{s.ID}})
		})
		require.NoError(t, err)
		taken = append(taken, snapshot)
		require.NoError(t, f.Trim(t.Context()))
		var size int64
		require.NoError(t, filepath.Walk(f.path(), func(_ string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() {
				size += info.Size()
			}
			return err
		}))
		require.LessOrEqual(t, size, f.DiskLimit)
	}
	left := ""
	for _, snapshot := range taken {
		if _, err := f.Open(t.Context(), snapshot.ID); err != nil {
			left += "-"
		} else if len(f.filesOf(snapshot)) == 1 {
			left += "+"
		}
	}
	require.Regexp(t, `^-{7,8}\+{4,5}$`, left)
	require.Len(t, f.filesOf(pinned), 1)
}

func TestAFolderThatIsTooLargeIsRefusedUnlessARunMadeItSo(t *testing.T) {
	f := setUp(t)
	f.DiskLimit = 200_000
	folder := NewFolder(t).Write(Files{"small": "1"})
	before := f.take(folder, "test")
	folder.Write(Files{"small": "2", "large": noise(150_000)})
	_, err := f.Take(t.Context(), folder.Dir, "test")
	require.ErrorIs(t, err, errNoRoom)

	after, err := f.Capture(t.Context(), Scope{Base: before}, func(Snapshot) error { return nil })
	require.NoError(t, err)
	files, skipped := f.content(after)
	require.Equal(t, Files{"small": "2"}, files)
	require.Equal(t, map[string]Reason{"large": TooLarge}, skipped)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = f.Take(ended, folder.Dir, "test")
	require.ErrorIs(t, err, context.Canceled)
}

func TestDamageIsNeverReadAsContent(t *testing.T) {
	f := setUp(t)
	folder := NewFolder(t).Write(Files{"a": "content"})
	snapshot := f.take(folder, "test")
	hash := objects.HashOf([]byte("content")).String()
	object := filepath.Join(f.store(snapshot.ID.store()).ObjectsDir(), hash[:2], hash[2:])
	require.NoError(t, os.WriteFile(object, []byte("garbage"), 0o600))
	require.False(t, f.has(snapshot, "content"))

	folder.Write(Files{"a": "later"})
	_, err := f.WriteOut(t.Context(), snapshot, folder.Dir)
	require.ErrorIs(t, err, ErrMissing)
	require.Equal(t, Files{"a": "later"}, folder.Read())
}
