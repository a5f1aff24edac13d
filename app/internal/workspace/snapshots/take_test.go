package snapshots

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/workspace/snapshots/objects"
	. "github.com/paddock-app/paddock/app/internal/workspace/snapshots/snapshottest"
	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/internal/git"
)

type fixture struct {
	Snapshots
	t    testing.TB
	home Folder
}

func setUp(t testing.TB) fixture {
	home := NewFolder(t)
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home.Dir)
	}
	return fixture{Snapshots: New(home.Path("data")), t: t, home: home}
}

func needsUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links, run bits or sh")
	}
}

func (f fixture) take(folder Folder, owner string) Snapshot {
	snapshot, err := f.Take(f.t.Context(), folder.Dir, owner)
	require.NoError(f.t, err)
	return snapshot
}

// content returns a snapshot's files, and why it skipped others.
func (f fixture) content(snapshot Snapshot) (Files, map[string]Reason) {
	diff, err := f.Files(snapshot)
	require.NoError(f.t, err)
	files, skipped := Files{}, map[string]Reason{}
	var versions []Version
	for _, change := range diff.Changes {
		versions = append(versions, change.New)
	}
	require.NoError(f.t, f.ReadEach(f.t.Context(), versions, func(i int, content []byte) error {
		files[diff.Changes[i].Path] = string(content)
		if versions[i].Mode == objects.Link {
			files[diff.Changes[i].Path] = Link + string(content)
		}
		return nil
	}))
	for _, file := range diff.Skipped {
		skipped[file.Path] = file.Reason
	}
	return files, skipped
}

func (f fixture) filesOf(snapshot Snapshot) Files {
	files, _ := f.content(snapshot)
	return files
}

// many returns enough files for a snapshot to borrow.
func many(text string) Files {
	files := Files{}
	for i := range borrowFiles {
		files[fmt.Sprintf("src/%d/%d.txt", i%7, i)] = fmt.Sprintln(text, i)
	}
	return files
}

func TestASnapshotIsByteExactAndLeavesTheRepositoryAlone(t *testing.T) {
	needsUnix(t)
	f := setUp(t)
	files := many("plain")
	maps.Copy(files, Files{
		".gitattributes": "*.crlf text eol=lf\n*.id ident\n*.big filter=upper\n",
		"a.crlf":         "one\r\ntwo\r\n", "b.id": "$Id: kept $\n", "c.big": "the same size\n",
		"run": "#!/bin/sh\n", "link": Link + "../nowhere", "empty": "", "binary": "\x00\xff\r\n",
		"-n": "1", "a\nb \"c\"\t*": "2", "\xff\xfe": "3", "git~1": "4", `back\slash`: "5", ":(top)é": "6",
	})
	folder := NewFolder(t).Write(files)
	folder.Git("init", "-q")
	folder.Git("config", "filter.upper.clean", "tr a-z A-Z")
	folder.Git("config", "core.autocrlf", "true")
	folder.Git("config", "core.protectNTFS", "false")
	folder.Commit().Git("gc", "-q")
	folder.Write(Files{"untracked": "new\r\n", ".gitignore": "ignored\n", "ignored": "x", ".git/index.lock": ""})
	mark := f.home.Path("ran")
	for _, key := range []string{"filter.upper.clean", "core.fsmonitor", "diff.external"} {
		folder.Git("config", key, "touch "+mark)
	}
	repository := folder.Sub(".git").Read()

	snapshot := f.take(folder, "test")
	want := folder.Read()
	delete(want, "ignored")
	got, skipped := f.content(snapshot)
	require.Equal(t, want, got)
	require.Equal(t, map[string]Reason{"ignored": Ignored}, skipped)
	require.Equal(t, repository, folder.Sub(".git").Read())
	require.NoFileExists(t, mark)
	require.Equal(t, folder.Git("rev-parse", "HEAD"), snapshot.Head)

	copied := NewFolder(t).Write(Files{"extra/file": "goes"})
	_, err := f.WriteOut(t.Context(), snapshot, copied.Dir)
	require.NoError(t, err)
	require.Equal(t, want, copied.Read())
	require.NoDirExists(t, copied.Path("extra"))
	for name, mode := range map[string]os.FileMode{"run": 0o700, "empty": 0o600} {
		info, err := os.Stat(copied.Path(name))
		require.NoError(t, err)
		require.Equal(t, mode, info.Mode(), name)
	}
}

func TestOnlyChangedFilesAreReadAndNoEditIsMissed(t *testing.T) {
	f := setUp(t)
	folder := NewFolder(t).Write(Files{"edited": "before", "same": "same"})
	info, err := os.Stat(folder.Path("edited"))
	require.NoError(t, err)
	var first Snapshot
	require.Eventually(t, func() bool {
		first = f.take(folder, "test")
		return len(loadHashCache(f.store(first.ID.store()), first).hashes) == 2
	}, time.Minute, 20*time.Millisecond)

	require.NoError(t, os.WriteFile(folder.Path("edited"), []byte("after!"), 0o600))
	require.NoError(t, os.Chtimes(folder.Path("edited"), info.ModTime(), info.ModTime()))
	store := f.store(first.ID.store())
	root, err := f.list(t.Context(), git.Git{}, store, first, objects.Hash{})
	require.NoError(t, err)
	unread, _ := (&reading{known: loadHashCache(store, first)}).unread(root)
	require.Len(t, unread, 1)
	require.Equal(t, Files{"edited": "after!", "same": "same"}, f.filesOf(f.take(folder, "test")))

	for i := range 20 { // Within one tick of the clock.
		text := fmt.Sprintf("%06d", i)
		require.NoError(t, os.WriteFile(folder.Path("edited"), []byte(text), 0o600))
		require.Equal(t, text, f.filesOf(f.take(folder, "test"))["edited"])
	}
}

func TestNestedRepositoriesAndSubmodulesAreFiles(t *testing.T) {
	f := setUp(t)
	library := NewFolder(t).Write(Files{"lib.go": "lib", ".gitignore": "*.o\n"}).Commit()
	folder := NewFolder(t).Write(Files{".gitignore": "*.log\nvendor/\n"}).Commit()
	folder.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "-f", library.Dir, "vendor/lib")
	folder.Write(Files{"vendor/lib/new.log": "new", "vendor/lib/x.o": "", "vendor/other": "", "fake/.git/x": "", "fake/a.log": ""})
	folder.Sub("nested").Write(Files{"kept.log": "nested"}).Commit()

	got, skipped := f.content(f.take(folder, "test"))
	require.ElementsMatch(t, []string{
		".gitignore", ".gitmodules", "vendor/lib/.gitignore", "vendor/lib/lib.go", "vendor/lib/new.log", "nested/kept.log",
	}, slices.Collect(maps.Keys(got)))
	require.Equal(t, map[string]Reason{"vendor/lib/x.o": Ignored, "vendor/other": Ignored, "fake/a.log": Ignored}, skipped)
	require.FileExists(t, folder.Path("nested/.git/HEAD"))
}

func TestASubfolderHasOnlyItsFilesByTheRepositorysPathsAndRules(t *testing.T) {
	f := setUp(t)
	folder := NewFolder(t).Write(Files{
		".gitignore": "*.log\nscratch/\n", "apps/web/a": "a", "apps/web/x.log": "", "apps/api/b": "b", "lib/c": "c", "scratch/d": "d",
	}).Commit()
	require.Equal(t, Files{"apps/web/a": "a"}, f.filesOf(f.take(folder.Sub("apps/web"), "test")))
	require.Equal(t, Files{"scratch/d": "d"}, f.filesOf(f.take(folder.Sub("scratch"), "test")))

	scope := Scope{Dir: folder.Path("apps/web"), ExtraDirs: []string{folder.Path("lib"), f.home.Dir}}
	snapshot, err := f.Capture(t.Context(), scope, func(Snapshot) error { return nil })
	require.NoError(t, err)
	require.Equal(t, Files{"apps/web/a": "a", "lib/c": "c"}, f.filesOf(snapshot))
}

func TestIgnoredFilesStayOutUnlessTrackedOrIncluded(t *testing.T) {
	f := setUp(t)
	f.home.Write(Files{".gitconfig": "[core]\n\texcludesFile = ~/everywhere\n", "everywhere": "*.swp\n"})
	folder := NewFolder(t).Write(Files{"dist/tracked.js": "1", "old.log": "2"}).Commit().Write(Files{
		".gitignore": "\ufeffdist/\r\n*.log\r\n.env\r\nnode_modules\r\nprivate/\r\n", ".git/info/exclude": "mine\n",
		".worktreeinclude": "\ufeff.env\t\r\n\r\n  node_modules/own/\r\n",
		".env":             "3", "private/.env": "4", "node_modules/own/a": "5",
		"dist/built.js": "", "new.log": "", "mine": "", "a.swp": "", "private/key": "", "node_modules/other/a": "",
	})
	got, skipped := f.content(f.take(folder, "test"))
	require.ElementsMatch(t, []string{
		".gitignore", ".worktreeinclude", "dist/tracked.js", "old.log", ".env", "private/.env", "node_modules/own/a",
	}, slices.Collect(maps.Keys(got)))
	require.Subset(t, slices.Collect(maps.Keys(skipped)), []string{"dist/built.js", "new.log", "mine", "a.swp", "private/key"})

	folder.Git("add", "-f", "new.log")
	require.Contains(t, f.filesOf(f.take(folder, "test")), "new.log")
}

func TestASnapshotHasWhatGitLists(t *testing.T) {
	f := setUp(t)
	names := []string{"a", "b", "out", "x.log", "keep.log", "1.c"}
	patterns := []string{
		"*.log", "!keep.log", "out/", "/out", "out/*", "!out/a", "**/b", "a/**/x.log", "[[:digit:]].c", "*", "!*/", "?", "!a", "b/**",
	}
	for seed := range uint64(built.Rounds(6, 200)) {
		random := rand.New(rand.NewPCG(seed, 1))
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		files := Files{}
		for range 25 {
			files[filepath.Join(pick(names[:3]), pick(names[:3]), pick(names[3:]))] = ""
			files[filepath.Join(pick(names[:3]), pick(names[3:]))] = ""
		}
		folder := NewFolder(t).Write(Files{"out/a/1.c": ""}).Commit().Write(files)
		for _, name := range []string{".gitignore", "a/.gitignore", ".git/info/exclude"} {
			folder.Write(Files{name: pick(patterns) + "\n" + pick(patterns) + "\n"})
		}
		want := strings.Fields(folder.Git("ls-files", "--cached", "--others", "--exclude-standard"))
		require.ElementsMatch(t, want, slices.Collect(maps.Keys(f.filesOf(f.take(folder, "test")))), "seed %d", seed)
	}
}

func TestTheHomeFolderAndTheDataFolderAreNeverRecorded(t *testing.T) {
	f := setUp(t)
	f.home.Write(Files{"secret": "s", "project/a": "a"}).Commit()
	for _, dir := range []string{f.home.Dir, filepath.Dir(f.home.Dir)} {
		_, err := f.Take(t.Context(), dir, "test")
		require.ErrorIs(t, err, ErrHome)
	}
	require.Equal(t, Files{"a": "a"}, f.filesOf(f.take(f.home.Sub("project"), "test")))

	folder := NewFolder(t).Write(Files{"a": "a", "data/paddock.db": "", "data/worktrees/one/b": "b"})
	f.Snapshots = New(folder.Path("data"))
	require.Equal(t, Files{"a": "a"}, f.filesOf(f.take(folder, "test")))
	require.Equal(t, Files{"b": "b"}, f.filesOf(f.take(folder.Sub("data/worktrees/one"), "test")))
}

func TestAFileThatOutgrowsTheLimitIsSkippedAndNotDeleted(t *testing.T) {
	f := setUp(t)
	folder := NewFolder(t).Write(Files{"grows": "small"})
	before := f.take(folder, "test")
	require.NoError(t, os.Truncate(folder.Path("grows"), MaxFileSize+1))
	after := f.take(folder, "test")
	for _, pair := range [][2]Snapshot{{before, after}, {after, before}} {
		diff, err := f.Diff(pair[0], pair[1])
		require.NoError(t, err)
		require.Equal(t, Diff{Skipped: []Skipped{{Path: "grows", Reason: TooLarge}}}, diff)
	}
}

func TestSnapshotsOfOneFolderCanBeTakenAndReleasedAtOnce(t *testing.T) {
	f := setUp(t)
	files := many("shared")
	folder := NewFolder(t).Write(files).Commit()
	var all sync.WaitGroup
	for i := range 4 {
		all.Go(func() {
			for range 2 {
				owner := fmt.Sprint("owner ", i)
				assert.Equal(t, files, f.filesOf(f.take(folder, owner)))
				assert.NoError(t, f.Release(t.Context(), owner))
			}
		})
	}
	all.Wait()
	require.Zero(t, f.Size())
}
