package filesearch

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newFolder(t testing.TB, paths ...string) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	dir := t.TempDir()
	for _, path := range paths {
		write(t, dir, path, "")
	}
	return dir
}

func write(t testing.TB, dir, path, text string) {
	path = filepath.Join(dir, path)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// filesOf returns the files of a listing, without its folders.
func filesOf(l listing) (paths []string) {
	for _, f := range slices.Concat(l.files...) {
		if !strings.HasSuffix(f.path, "/") {
			paths = append(paths, f.path)
		}
	}
	return paths
}

func TestRanksAsAnEditorDoes(t *testing.T) {
	dir := newFolder(t, "main.go", "cmd/tool/main.go", "domain.go", "maintenance.md", "m/a/i/n.txt", ".env.example",
		"src/chat/ChatView.tsx", "src/chat/parts/view.ts", "src/archive.ts", "docs/Überblick 日本語.md")
	var finder Finder
	for query, want := range map[string][]string{
		"main":       {"main.go", "cmd/tool/main.go", "maintenance.md", "domain.go", "m/a/i/n.txt"},
		"cv":         {"src/chat/ChatView.tsx", "src/archive.ts"},
		"tool main":  {"cmd/tool/main.go"},
		"src/chat/":  {"src/chat/", "src/chat/parts/", "src/chat/ChatView.tsx", "src/chat/parts/view.ts"},
		`.\src\arch`: {"src/archive.ts"},
		"über本":      {"docs/Überblick 日本語.md"},
		".env":       {".env.example"},
		"":           {"cmd/", "docs/", "domain.go"},
		"zzz":        {},
	} {
		got, err := finder.Search(t.Context(), dir, query, max(len(want), 1))
		require.NoError(t, err)
		assert.Equal(t, want, got, query)
	}
	_, err := finder.Search(t.Context(), filepath.Join(dir, "gone"), "x", 5)
	require.ErrorContains(t, err, "gone")
}

func TestFindsExactlyThePathsWithTheLettersInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(n int) (s string) {
		letters := []rune("abAB_.é日İ")
		for range 1 + random.IntN(n) {
			s += string(letters[random.IntN(len(letters))])
		}
		return s
	}
	for range 3000 {
		prefix := text(5) + "/"
		path, query := prefix+text(8), text(4)
		wanted := []rune(fold(query))
		for _, r := range fold(path) {
			if len(wanted) > 0 && wanted[0] == r {
				wanted = wanted[1:]
			}
		}
		got := rank([][]file{{newFile(path, len(prefix))}}, query, 1)
		require.Equal(t, len(wanted) == 0, len(got) == 1, "%q in %q", query, path)
	}
}

func TestIgnoresWhatGitIgnores(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := newFolder(t)
	for _, folder := range []string{"", "a/", "a/b/", "a/b/out/", "out/", "b/a/"} {
		for _, name := range []string{"x.log", "keep.log", "y.go", "{a,b}", "#c", "!d", "e f"} {
			write(t, dir, folder+name, "")
		}
	}
	git := func(in string, args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir = filepath.Join(dir, in)
		cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "XDG_CONFIG_HOME=" + os.Getenv("XDG_CONFIG_HOME")}
		out, err := cmd.Output()
		require.NoError(t, err)
		return string(out)
	}
	git("", "init")
	patterns := []string{"*.log", "!keep.log", "out/", "/out", "out/*", "out/**", "**/out", "b/**/y.go", "/*.go", "y.go/",
		"{a,b}", `\#c`, "#c", `\!d`, "e f  ", "[xy].*", "[!x].*", "?.go", "!*.go", "a/b/x.log", "!out/", "x.log\r", "[", "b/"}
	random := rand.New(rand.NewPCG(3, 4))
	previous := map[string]listing{}
	for range 40 {
		var rules []string
		for _, path := range []string{".gitignore", "a/.gitignore", ".git/info/exclude"} {
			text := ""
			for range random.IntN(4) {
				text += patterns[random.IntN(len(patterns))] + "\n"
			}
			write(t, dir, path, text)
			rules = append(rules, text)
		}
		for _, in := range []string{"", "a"} {
			got, err := list(filepath.Join(dir, in), previous[in])
			require.NoError(t, err)
			previous[in] = got
			want := strings.FieldsFunc(git(in, "ls-files", "-oz", "--exclude-standard"), func(r rune) bool { return r == 0 })
			require.ElementsMatch(t, want, filesOf(got), "in %q with %q", in, rules)
		}
	}
}

func TestSeesChangesInAPlainFolder(t *testing.T) {
	dir := newFolder(t, "src/old.go", "src/deep/x.tmp", "built/y.go")
	write(t, dir, ".gitignore", "\ufeffbuilt\r\n")
	longAgo := time.Now().Add(-time.Hour)
	for _, folder := range []string{"", "src", "src/deep"} {
		require.NoError(t, os.Chtimes(filepath.Join(dir, folder), longAgo, longAgo))
	}
	first, err := list(dir, listing{})
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{".gitignore", "src/old.go", "src/deep/x.tmp"}, filesOf(first))

	require.NoError(t, os.Rename(filepath.Join(dir, "src/old.go"), filepath.Join(dir, "src/new.go")))
	second, err := list(dir, first)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{".gitignore", "src/new.go", "src/deep/x.tmp"}, filesOf(second))
	assert.Same(t, first.folders["src/deep/"], second.folders["src/deep/"], "an unchanged folder is not read again")

	write(t, dir, ".gitignore", "*.tmp\n")
	third, err := list(dir, second)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{".gitignore", "src/new.go", "built/y.go"}, filesOf(third))

	var finder Finder
	found := func() bool {
		got, err := finder.Search(t.Context(), dir, "fresh", 1)
		return err == nil && len(got) == 1
	}
	require.False(t, found())
	write(t, dir, "src/fresh.go", "")
	require.Eventually(t, found, time.Minute, 50*time.Millisecond)
}

// BenchmarkSearch searches 100,000 files in 10,000 folders. "stale" includes the check for changes.
func BenchmarkSearch(b *testing.B) {
	dir := newFolder(b)
	write(b, dir, ".gitignore", strings.Repeat("*.log\nnode_modules/\n/dist\n**/cache/*.bin\n", 20))
	words := strings.Fields("service handler component model util client server store view index")
	for i := range 100_000 {
		path := fmt.Sprintf("packages/%s/src/%s/%s/%s/%s_%d.ts",
			words[i%10], words[i/10%10], words[i/100%10], words[i/1000%10], words[i/10000], i)
		write(b, dir, path, "")
	}
	time.Sleep(timeResolution)
	search := func(b *testing.B, finder *Finder, query string) {
		got, err := finder.Search(b.Context(), dir, query, 50)
		require.NoError(b, err)
		require.NotEmpty(b, got)
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			search(b, new(Finder), "")
		}
	})
	var finder Finder
	search(b, &finder, "")
	for _, query := range []string{"s", "srvhnd", "packages/src/ts", "view 4711"} {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				search(b, &finder, query)
			}
		})
	}
	b.Run("stale", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			time.Sleep(2 * maxAge)
			b.StartTimer()
			search(b, &finder, "srvhnd")
		}
	})
}
