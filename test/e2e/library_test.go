package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

const libraryProgram = `package main

import (
	"context"
	"fmt"
	"log"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/builtin"
)

func main() {
	if err := example(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func example(ctx context.Context) error {
%s
	return nil
}
`

func TestTheLibrarysFirstExampleFailsOnARejectedKey(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	all := snippets(t, "go")
	i := slices.IndexFunc(all, func(s snippet) bool { return strings.Contains(s.place, "library.md") })
	require.NotEqual(t, -1, i)
	program := filepath.Join(t.TempDir(), "example")
	require.NoError(t, os.WriteFile(program+".go", fmt.Appendf(nil, libraryProgram, all[i].code), 0o600))
	build := exec.Command("go", "build", "-o", program, program+".go")
	build.Dir = machine.Checkout()
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)

	m.Env = append(m.Env, "ANTHROPIC_BASE_URL="+picky(t, m).URL, "CLAUDE_CODE_MAX_RETRIES=0")
	out, err = m.Command(program).Output()
	require.NoError(t, err)
	require.Equal(t, "Hello from the mock.", strings.TrimSpace(string(out)))

	m.Env = append(m.Env, "ANTHROPIC_API_KEY="+planted)
	out, err = m.Command(program).CombinedOutput()
	require.EqualError(t, err, "exit status 1", "%s", out)
	require.Regexp(t, `(?i)401|key|auth`, string(out))
}
