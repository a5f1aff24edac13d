package runtimes_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/runtimetest"
)

// commander is a fake with commands, which notes each request.
type commander struct{ fake }

func (commander) Commands(context.Context, Setup, bool) ([]Command, error) {
	return []Command{
		{Name: "review", Description: "Uses " + secret, Aliases: []string{"check"}},
		{Name: "tmp"}, {Name: "model", Unavailable: "use --model"},
	}, nil
}

func openCommander(t *testing.T, can Capabilities, opts Options) (*Session, *Request) {
	var got Request
	runtime := commander{fake{can: can, turn: func(_ context.Context, turn *Turn) error {
		got = turn.Request
		return nil
	}}}
	registry, err := NewRegistry(Host{Environ: func() []string { return []string{"MY_API_KEY=" + secret} }}, runtime)
	require.NoError(t, err)
	session, err := registry.Open(t.Context(), "fake", opts)
	require.NoError(t, err)
	t.Cleanup(session.Close)
	return session, &got
}

func typeIn(t *testing.T, session *Session, text string) []Event {
	run, err := session.Run(t.Context(), Input{Text: text, Expand: true})
	require.NoError(t, err, text)
	return collect(t, run)
}

// ownCommands has a folder with commands that are loaded only with trust.
type ownCommands struct{ commander }

func (ownCommands) Project(Setup) Project { return Project{Files: []string{".fake/commands"}} }

func TestAnUnknownCommandInAnUntrustedFolderPointsToTrust(t *testing.T) {
	registry, err := NewRegistry(Host{}, ownCommands{commander{fake{can: Capabilities{Commands: true}}}})
	require.NoError(t, err)
	for _, trusted := range []bool{false, true} {
		session, err := registry.Open(t.Context(), "fake", Options{Trusted: trusted})
		require.NoError(t, err)
		t.Cleanup(session.Close)
		_, err = session.Run(t.Context(), Input{Text: "/polish", Expand: true})
		require.ErrorContains(t, err, "has no command /polish")
		require.Equal(t, !trusted, strings.Contains(err.Error(), "trust the folder"))
	}
}

func TestOnlyATypedAndKnownCommandIsOne(t *testing.T) {
	session, got := openCommander(t, Capabilities{Commands: true}, Options{})
	for text, want := range map[string][2]string{
		"/review": {"review", ""}, "/review\n a b\nc ": {"review", "a b\nc"}, "/check x": {"review", "x"},
		"/tmp is full": {"tmp", "is full"}, " /review": {}, "/usr/bin/x fails": {}, "see /review": {}, "/": {}, "// note": {},
	} {
		typeIn(t, session, text)
		require.Equal(t, want, [2]string{got.Command, got.Arguments}, text)
		require.Equal(t, text, got.Input.Text)
	}
	collect(t, start(t, session, "/review"))
	require.Empty(t, got.Command)

	for text, want := range map[string]string{
		"/reviw x": "did you mean /review?", "/zzzzzzzz": "start with a space", "/model a": "use --model",
	} {
		_, err := session.Run(t.Context(), Input{Text: text, Expand: true})
		require.ErrorIs(t, err, ErrInvalid)
		require.ErrorContains(t, err, want)
	}
	commands, err := session.Commands(t.Context())
	require.NoError(t, err)
	require.Equal(t, []Command{{Name: "review", Description: "Uses [redacted]", Aliases: []string{"check"}}, {Name: "tmp"}}, commands)

	model, _ := openCommander(t, Capabilities{FileMentions: true}, Options{})
	_, err = model.Run(t.Context(), Input{Text: "/review", Expand: true})
	require.ErrorIs(t, err, ErrInvalid, "a model would be billed for it")
	if top, _ := os.ReadDir("/"); len(top) > 0 {
		typeIn(t, model, "/"+strings.TrimLeft(top[len(top)-1].Name(), "$.")+" is full")
	}
	shell, _ := openCommander(t, Capabilities{}, Options{})
	typeIn(t, shell, "/review")
}

func TestACommandWaitsForTheNextRun(t *testing.T) {
	runtime := commander{fake{can: Capabilities{Commands: true, MidRunInput: true}, turn: func(ctx context.Context, turn *Turn) error {
		turn.AcceptInput(func(Input) bool { return true })
		<-ctx.Done()
		return nil
	}}}
	registry, err := NewRegistry(Host{}, runtime)
	require.NoError(t, err)
	session, err := registry.Open(t.Context(), "fake", Options{})
	require.NoError(t, err)
	defer session.Close()
	run := start(t, session, "work")
	require.ErrorIs(t, run.Send(t.Context(), Input{Text: "/review", Expand: true}), ErrTooLate)
	require.ErrorIs(t, run.Send(t.Context(), Input{Text: "/reviw", Expand: true}), ErrInvalid)
	require.NoError(t, run.Send(t.Context(), Input{Text: "/review"}))
}

func TestMentionsAreReadWithinTheWorkingFolders(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"work/a.txt": "one\ntwo\nthree\n", "work/my notes.md": "```go\nx\n```", "work/sub/b.txt": "bison",
		"work/pic.png": "\x89PNG\r\n\x1a\n", "work/blob": "a\x00b", "work/big": strings.Repeat("line\n", 60_000),
		"extra/c.txt": "camel", "private.txt": "private",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	opts := Options{Dir: filepath.Join(root, "work"), ExtraDirs: []string{filepath.Join(root, "extra")}}
	session, got := openCommander(t, Capabilities{FileMentions: true, Images: true, Workspace: true, HistorySeed: true}, opts)
	for text, want := range map[string]string{
		"see @a.txt, and @a.txt.":   "\n\nContents of \"a.txt\":\n```\none\ntwo\nthree\n```",
		"@a.txt#L2-9":               "\n\nContents of \"a.txt#L2-9\":\n```\ntwo\nthree\n```",
		"@big#L60000":               "\n\nContents of \"big#L60000\":\n```\nline\n```",
		`@"my notes.md"`:            "\n\nContents of \"my notes.md\":\n````\n```go\nx\n```\n````",
		"@sub/":                     "\n\nContents of \"sub/\":\n```\nb.txt\n```",
		"@../extra/c.txt":           "\n\nContents of \"../extra/c.txt\":\n```\ncamel\n```",
		"ask @alice or me@a.txt @ ": "",
	} {
		require.Empty(t, runtimetest.Bodies[Notice](typeIn(t, session, text)), text)
		require.Equal(t, text+want, got.Input.Text)
		require.Equal(t, want, got.Mentioned)
	}
	typeIn(t, session, "and now?")
	require.Contains(t, got.Prompt(), "camel", "a model must still have the file in later turns")

	refused := map[string]string{"@../private.txt": "outside", "@blob": "neither text", "@big": "#L1-200", "@a.txt#L4": "ends at line 3"}
	_ = os.Symlink(filepath.Join(root, "private.txt"), filepath.Join(opts.Dir, "link"))
	if _, err := os.Lstat(filepath.Join(opts.Dir, "link")); err == nil { // Wine reports success, and makes none.
		refused["@link"] = "outside"
	}
	for text, want := range refused {
		require.Contains(t, runtimetest.Bodies[Notice](typeIn(t, session, text))[0].Message, want)
		require.Equal(t, text, got.Input.Text)
	}
	typeIn(t, session, "@pic.png")
	require.Equal(t, "image/png", got.Input.Images[0].MediaType)
	collect(t, start(t, session, "@a.txt"))
	require.Equal(t, "@a.txt", got.Input.Text)

	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"@", " @", `"`, "..", "/", "sub", "link", "private.txt", "#L1", ".", " ", "~/", root}
	for range 300 {
		var text strings.Builder
		for range 8 {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		typeIn(t, session, " "+text.String())
		require.NotContains(t, got.Mentioned, "\nprivate", text.String())
	}
}
