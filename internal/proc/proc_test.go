package proc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// The test binary doubles as the children, so the same tests run on Windows.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "act" {
		act(os.Args[2])
		os.Exit(0)
	}
	goleak.VerifyTestMain(m, goleak.IgnoreTopFunction("github.com/paddock-app/paddock/internal/proc.runOnOneThread"))
}

func act(role string) {
	switch role {
	case "daemon":
		signal.Ignore(syscall.SIGTERM)
		_, _ = os.Stderr.WriteString(string(Self()) + "\n")
		for range 6000 {
			fmt.Println("still here")
			time.Sleep(10 * time.Millisecond)
		}
	case "parent", "lingering parent":
		_, _ = bufio.NewReader(os.Stdin).ReadString('\n')
		daemon := exec.Command(self(), "act", "daemon")
		daemon.Env = []string{"GORACE=atexit_sleep_ms=0"} // Without the tree's variable.
		daemon.SysProcAttr = detached()
		daemon.Stdout = os.Stderr
		ready, _ := daemon.StderrPipe()
		_ = daemon.Start()
		owner, _ := bufio.NewReader(ready).ReadString('\n')
		fmt.Print(owner)
		if role == "lingering parent" {
			signal.Ignore(syscall.SIGTERM)
			time.Sleep(time.Minute)
		}
	case "owner":
		scope := &Scope{Adding: func(tree Tree) error { _, err := fmt.Println(tree); return err }}
		p, _ := Start(scope.Context(context.Background()), child("lingering parent"))
		_ = p.Stdin.Close()
		_, _ = io.Copy(os.Stdout, p.Stdout)
	case "talker":
		fmt.Print(strings.Repeat("x", 100_000))
		fmt.Fprint(os.Stderr, strings.Join(os.Args[3:], "|"))
		os.Exit(3)
	}
}

func self() string {
	path, _ := os.Executable()
	return path
}

func child(args ...string) Spec {
	return Spec{Path: self(), Args: append([]string{"act"}, args...), Env: []string{"GORACE=atexit_sleep_ms=0"}}
}

func readLine(t *testing.T, r *bufio.Reader) string {
	line, err := r.ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(line)
}

// startDaemon starts a child whose own child leaves the session, clears its
// environment, ignores SIGTERM and holds the stderr pipe.
func startDaemon(ctx context.Context, t *testing.T, role string) (*Process, Owner) {
	p, err := Start(ctx, child(role))
	require.NoError(t, err)
	require.NoError(t, p.Stdin.Close())
	return p, Owner(readLine(t, bufio.NewReader(p.Stdout)))
}

func gone(t *testing.T, owner Owner) {
	require.Eventually(t, func() bool { return !owner.Alive() }, 5*time.Second, 10*time.Millisecond)
}

func TestExitEndsDescendants(t *testing.T) {
	p, daemon := startDaemon(t.Context(), t, "parent")
	require.True(t, p.Wait().Success())
	gone(t, daemon)
}

func TestCancelEndsDescendants(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p, daemon := startDaemon(ctx, t, "lingering parent")
	require.True(t, daemon.Alive())
	cancel()
	require.False(t, p.Wait().Success())
	gone(t, daemon)
}

func TestScopeKeepsDescendantsUntilItCloses(t *testing.T) {
	var ledger []Tree
	scope := &Scope{
		Keep:    true,
		Adding:  func(tree Tree) error { ledger = append(ledger, tree); return nil },
		Removed: func(Tree) { ledger = nil },
	}
	p, daemon := startDaemon(scope.Context(t.Context()), t, "parent")
	require.True(t, p.Wait().Success())
	require.Len(t, ledger, 1)
	stats := Measure(t.Context(), ledger)[ledger[0]]
	require.True(t, daemon.Alive())
	require.NotEmpty(t, stats)
	require.NotZero(t, stats[0].MemoryBytes)

	scope.Close()
	gone(t, daemon)
	require.Empty(t, ledger)
}

func TestTreeOfAKilledOwnerCanBeEndedByName(t *testing.T) {
	owner := exec.Command(self(), "act", "owner")
	owner.Env = []string{}
	pipe, err := owner.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, owner.Start())
	out := bufio.NewReader(pipe)
	tree, daemon := Tree(readLine(t, out)), Owner(readLine(t, out))
	bystander, other := startDaemon(t.Context(), t, "lingering parent")

	require.NoError(t, owner.Process.Kill())
	_ = owner.Wait()
	tree.End()

	gone(t, daemon)
	require.Empty(t, tree.PIDs())
	require.True(t, other.Alive())
	bystander.Stop()
	bystander.Wait()
}

func TestCaptureGetsAllOutputAndArgumentsStayText(t *testing.T) {
	got, err := Capture(t.Context(), child("talker", `a&b "c"`, "ż 你", ""))
	require.NoError(t, err)
	require.Equal(t, Captured{strings.Repeat("x", 100_000), `a&b "c"|ż 你|`, Exit{Code: 3}}, got)
}

func TestAMissingFolderIsNamedAndNotTheProgram(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "gone")
	_, err := Start(t.Context(), Spec{Path: os.Args[0], Dir: dir})
	require.EqualError(t, err, "the folder "+dir+" does not exist")
}

func TestOwnerIsNotFooledByAReusedPID(t *testing.T) {
	require.True(t, Self().Alive())
	require.False(t, Owner(fmt.Sprintf("%d@0", os.Getpid())).Alive())
}

func TestLayerLetsTheLaterWinAndNilUnset(t *testing.T) {
	env := Layer([]string{"A=base", "AB=base", "C=base"},
		map[string]*string{"A": new("first"), "C": nil},
		map[string]*string{"A": new("x=y"), "ab": new("lower")})
	require.Equal(t, "x=y", Getenv(env, "A"))
	require.NotContains(t, env, "C=base")
	require.Equal(t, map[bool]string{true: "lower", false: "base"}[runtime.GOOS == "windows"], Getenv(env, "AB"))
}
