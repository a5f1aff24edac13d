package review

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/git"
)

func (p *project) git(args ...string) string {
	g, err := git.Find(os.Environ())
	require.NoError(p.t, err)
	output, err := g.In(p.dir).Run(p.t.Context(), args...)
	require.NoError(p.t, err)
	return output
}

func newRepository(t *testing.T, files map[string]string) *project {
	p := newProject(t, files)
	p.write(map[string]string{"../.gitconfig": "[user]\nname = Shop Keeper\nemail = keeper@example.com\n"})
	p.git("init", "-q", "-b", "main")
	p.git("add", ".")
	if len(files) > 0 {
		p.git("commit", "-qm", "Start")
	}
	return p
}

// hook writes one that is older than the session.
func (p *project) hook(name, script string) {
	p.write(map[string]string{name: "#!/bin/sh\n" + script + "\n"})
	require.NoError(p.t, os.Chmod(filepath.Join(p.dir, name), 0o700))
	require.NoError(p.t, os.Chtimes(filepath.Join(p.dir, name), time.Time{}, time.Now().Add(-time.Hour)))
}

func (p *project) commit(approved []string, paths ...string) error {
	_, err := p.Commit(p.t.Context(), CommitRequest{Scope: p.scope, Paths: paths, Message: "#1 Fix", Approved: approved})
	return err
}

func TestACommitTakesOnlyTheChosenFiles(t *testing.T) {
	p := newRepository(t, map[string]string{"a.txt": "a\n", "old.txt": "old\n", "staged.txt": "1\n", "half.txt": "1\n"})
	p.hook(".git/hooks/pre-commit", "test -e ../tidy || { printf '\\033[31muntidy "+token+"'; exit 1; }")
	require.NoError(t, p.trust.Add(t.Context(), p.dir))
	p.write(map[string]string{"staged.txt": "2\n", "half.txt": "2\n"})
	p.git("add", ".")
	p.turn(map[string]string{"a.txt": "b\n", "old.txt": gone, "-[n].txt": "new\n", "-n.txt": "other\n", "half.txt": "3\n"})

	plan, err := p.PlanCommit(t.Context(), p.scope)
	require.NoError(t, err)
	require.Equal(t, "main", plan.Branch)
	require.Empty(t, plan.Unapproved)
	require.Contains(t, plan.Files, CommitFile{Path: "half.txt", Caution: "Replaces the version that you staged"})

	index := p.git("ls-files", "--stage")
	require.EqualError(t, p.commit(nil, "a.txt", "old.txt", "-[n].txt"), "untidy [redacted]")
	require.Equal(t, index, p.git("ls-files", "--stage"))

	p.write(map[string]string{"../tidy": ""})
	require.NoError(t, p.commit(nil, "a.txt", "old.txt", "-[n].txt"))
	require.Equal(t, "Shop Keeper: #1 Fix\n\nA\t-[n].txt\nM\ta.txt\nD\told.txt\n", p.git("show", "--format=%an: %s", "--name-status"))
	require.Equal(t, "MM half.txt\nM  staged.txt\n?? -n.txt\n", p.git("status", "--porcelain"))
	require.ErrorContains(t, p.commit(nil, "a.txt"), "Same as in the last commit")
}

func TestHooksRunOnlyWithTrustOrAgreement(t *testing.T) {
	p := newRepository(t, nil)
	p.hook(".husky/_/pre-commit", "touch ../hooked")
	p.git("config", "core.hooksPath", ".husky/_")
	p.git("config", "filter.own.clean", "touch ../filtered; cat")
	p.turn(map[string]string{"a.txt": "a\n", ".gitattributes": "*.txt filter=own\n", ".husky/pre-commit": "true\n"})

	plan, err := p.PlanCommit(t.Context(), p.scope)
	require.NoError(t, err)
	require.Equal(t, []string{".husky/_/pre-commit", "filter.own.clean = touch ../filtered; cat"}, plan.Unapproved)
	require.ErrorContains(t, p.commit(plan.Unapproved[:1], "a.txt"), "not agreed")
	require.Equal(t, gone+gone, p.content("../hooked")+p.content("../filtered"))

	require.NoError(t, p.trust.Add(t.Context(), p.dir))
	plan, err = p.PlanCommit(t.Context(), p.scope)
	require.NoError(t, err)
	require.Equal(t, []string{".husky/pre-commit"}, plan.Unapproved, "the agent wrote it")
	require.NoError(t, p.commit(plan.Unapproved, "a.txt"))
	require.Empty(t, p.content("../hooked")+p.content("../filtered"))
}

func TestWhatCannotBeCommittedSaysWhy(t *testing.T) {
	p := newProject(t, map[string]string{"was-file": "1\n"})
	p.turn(map[string]string{"was-file": gone})
	_, err := p.PlanCommit(t.Context(), p.scope)
	require.ErrorContains(t, err, "is not in a git repository")

	p = newRepository(t, map[string]string{"was-file": "1\n"})
	p.git("init", "-q", "vendor/lib")
	p.turn(map[string]string{"was-file": gone})
	p.turn(map[string]string{"vendor/lib/a.txt": "a\n", "was-file/inside.txt": "2\n"})
	require.ErrorContains(t, p.commit(nil, "vendor/lib/a.txt"), "nested repository vendor/lib")
	require.ErrorContains(t, p.commit(nil, "was-file"), "changed places")
	require.ErrorContains(t, p.commit(nil, "was-file/inside.txt"), "changed places")
}

func TestAFileThatIsBeingUntrackedIsNotCommittedUnasked(t *testing.T) {
	p := newRepository(t, map[string]string{".env": "KEY=\n"})
	p.turn(map[string]string{".env": "KEY=private\n"})
	p.git("rm", "-qf", "--cached", ".env")
	plan, err := p.PlanCommit(t.Context(), p.scope)
	require.NoError(t, err)
	require.Contains(t, plan.Files[0].Caution, "Tracks it again")
}
