package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// answering gives these answers in turn, and lists the questions.
func (f *far) answering(answers ...string) *[]Question {
	var asked []Question
	f.options.Prompter = func(_ context.Context, q Question) (string, error) {
		asked = append(asked, q)
		if len(asked) > len(answers) {
			return "", errors.New("the user closed the dialog")
		}
		return answers[len(asked)-1], nil
	}
	return &asked
}

func TestOnlyTheUserAcceptsAHostKey(t *testing.T) {
	t.Parallel()
	f := startFar(t)
	f.ForgetHostKey(t)
	f.fails(NeedsAnswer, "host key")
	f.answering()
	f.fails(NeedsAnswer)
	f.answering("no")
	f.fails(Denied, "did not accept")
	known, err := os.ReadFile(f.KnownHosts)
	require.NoError(t, err)
	require.Empty(t, known)

	asked := f.answering("yes")
	f.connect()
	f.connect()
	require.Len(t, *asked, 1)
	require.Equal(t, HostKey, (*asked)[0].Kind)
	require.Contains(t, (*asked)[0].Text, "SHA256:")

	f.ChangeHostKey(t)
	f.configure("LogLevel QUIET")
	f.fails(HostKeyChanged, f.KnownHosts+":1)")
	require.Len(t, *asked, 1)
}

func TestAPassphraseIsRememberedUntilItChanges(t *testing.T) {
	t.Parallel()
	const passphrase = `correct "horse" $battery`
	f := startFar(t)
	f.SetPassphrase(t, passphrase)
	f.options.Memory = &Memory{}
	f.fails(NeedsAnswer, "passphrase", "ssh-add")

	f.configure(f.Entry(t, "jump") + "Host far\nProxyJump jump") // Both take the same key.
	asked := f.answering("wrong", passphrase, passphrase)
	f.connect()
	require.Len(t, *asked, 3)
	require.Equal(t, Passphrase, (*asked)[0].Kind)
	f.options.Prompter = nil
	f.connect()

	require.NoError(t, exec.Command("ssh-keygen", "-p", "-a", "1", "-P", passphrase, "-N", "another", "-f", f.Key).Run())
	f.fails(NeedsAnswer)
	require.Empty(t, f.options.Memory.answers)

	f.configure("")
	f.answering("")
	f.fails(Denied, "Permission denied")
}

// shortDir is for sockets, for which t.TempDir is too long.
func shortDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "link")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func keyAgentTakes(socket string, args ...string) func() bool {
	return func() bool {
		add := exec.Command("ssh-add", args...)
		add.Env = []string{"SSH_AUTH_SOCK=" + socket}
		return add.Run() == nil
	}
}

func (f *far) startKeyAgent() {
	socket := filepath.Join(shortDir(f.t), "socket")
	agent := exec.Command("ssh-agent", "-D", "-a", socket)
	require.NoError(f.t, agent.Start())
	f.t.Cleanup(func() { _, _ = agent.Process.Kill(), agent.Wait() })
	f.options.Environ = append(f.options.Environ, "SSH_AUTH_SOCK="+socket)
	require.Eventually(f.t, keyAgentTakes(socket, f.Key), time.Minute, 10*time.Millisecond)
}

func TestAKeyAgentThatTheUserForwardsWorksAfterAReconnection(t *testing.T) {
	t.Parallel()
	f := startFar(t)
	f.startKeyAgent()
	f.SetEnv(t, append(f.env, "PADDOCK_HOME="+shortDir(t)))
	f.configure("ForwardAgent yes\nIdentityAgent SSH_AUTH_SOCK")
	first := f.connect()
	runHasKeys := keyAgentTakes(exchange(t, first, "$SSH_AUTH_SOCK"), "-l")
	require.NoError(t, first.Close())

	f.connect()
	require.Eventually(t, runHasKeys, time.Minute, 50*time.Millisecond)
	require.NoError(t, f.connect().Close())
	require.Eventually(t, runHasKeys, time.Minute, 50*time.Millisecond)
}

func TestRunsLeaveASessionThatSystemdWouldEnd(t *testing.T) {
	t.Parallel()
	f := startFar(t)
	require.NoError(t, os.MkdirAll(filepath.Join(f.home, "run/systemd/system"), 0o700))
	f.program("systemd-run", `[ "$1 $2 $3" = "--user --scope --quiet" ] && shift 3 && SCOPE=own exec "$@"`)
	for _, c := range []struct {
		kills, linger, scope string
		warns                bool
	}{{"false", "no", "", false}, {"true", "yes", "own", false}, {"true", "no", "", true}} {
		f.program("busctl", "echo b "+c.kills)
		f.program("loginctl", "echo Linger="+c.linger)
		conn := f.connect()
		require.Equal(t, c.scope, exchange(t, conn, "$SCOPE"))
		require.Equal(t, c.warns, strings.Contains(conn.Warning, "loginctl enable-linger"))
	}
}

func TestTheUsersJumpHostAndKeyAgentApplyAndNothingIsForwarded(t *testing.T) {
	t.Parallel()
	f := startFar(t)
	jump := startFar(t)
	f.startKeyAgent()
	f.options.Environ = append(f.options.Environ, "NEAR_KEY=secret")
	f.SetPassphrase(t, "only the agent has the key")
	jump.SetPassphrase(t, "for the jump")
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	f.configure(jump.Entry(t, "jump") + fmt.Sprintf(`Host far
  ProxyJump jump
  IdentityAgent SSH_AUTH_SOCK
  RequestTTY force
  RemoteCommand tmux attach
  ExitOnForwardFailure yes
  LocalForward %s %[1]s`, taken.Addr()))

	asked := f.answering("for the jump")
	conn := f.connect()
	require.Len(t, *asked, 1)
	require.Equal(t, 1, jump.Connections())
	require.Equal(t, "[]", exchange(t, conn, "[$NEAR_KEY$SSH_AUTH_SOCK$SSH_ASKPASS$PADDOCK_ASKPASS$DISPLAY]"))
}

func TestEveryLoginShellGivesItsEnvironmentWhateverItPrints(t *testing.T) {
	t.Parallel()
	const noise = "echo Welcome; echo '{\"jsonrpc\": 1}'; echo oops >/dev/stderr; printf 'no end of line'\n"
	for shell, files := range map[string]map[string]string{
		"bash": {".bash_profile": ". ~/.bashrc", ".bashrc": noise + "case $- in *i*) export NVM_BIN=/nvm;; esac"},
		"zsh":  {".zshenv": noise, ".zshrc": "export NVM_BIN=/nvm"},
		"fish": {".config/fish/config.fish": noise + "if status is-interactive; set -x NVM_BIN /nvm; end"},
		"tcsh": {".tcshrc": noise, ".login": "setenv NVM_BIN /nvm\n"},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			f := startFar(t)
			path, err := exec.LookPath(shell)
			if err != nil && os.Getenv("PADDOCK_TEST_ALL") == "" {
				t.Skip(`run "build/setup.sh ssh"`)
			}
			require.NoError(t, err)
			for name, content := range files {
				write(t, filepath.Join(f.home, name), content)
			}
			// With this folder missing, fish spends a minute on reading the manual pages.
			require.NoError(t, os.MkdirAll(filepath.Join(f.home, ".local/share/fish/generated_completions"), 0o700))
			f.SetEnv(t, append(f.env, "SHELL="+path))
			require.Equal(t, "/nvm", exchange(t, f.connect(), "$NVM_BIN"))
		})
	}
}

func TestALoginScriptThatTakesOverIsNamed(t *testing.T) {
	t.Parallel()
	for script, says := range map[string]string{
		`printf 'This account \033[2Jis closed.\n'; exit 1`: "is closed.",
		"exec yes": "prints without end",
	} {
		f := startFar(t)
		f.program("login-shell", script)
		f.SetEnv(t, append(f.env, "SHELL="+filepath.Join(f.bin, "login-shell")))
		_, err := Dial(t.Context(), f.address, f.options)
		requireFailure(t, err, LoginScript, says, ".bashrc")
		require.NotContains(t, err.Error(), "\033")
	}
}

func TestAMachineThatIsOutOfReach(t *testing.T) {
	t.Parallel()
	f := startFar(t)
	conn := f.connect()
	f.Refuse()
	_, err := conn.Read(make([]byte, 1))
	require.Equal(t, io.EOF, err)
	f.fails(Unreachable, "far can't be reached", "ssh -F "+f.Config+" far")

	f.Resume()
	conn = f.connect()
	f.Hang()
	go func() {
		_, _ = conn.Write(make([]byte, 1<<10))
		_ = conn.Close()
	}()
	_, err = conn.Read(make([]byte, 1))
	require.Error(t, err, "Close ends a Read that waits")

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = Dial(ctx, f.address, f.options)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	f.configure("NoSuchOption yes")
	f.fails(BadSetup, "nosuchoption")
	f.address.SSHConfig = filepath.Join(f.home, "missing")
	f.fails(BadSetup, "missing")
}

// shareConnections turns on ssh's masters, and returns a function that tells a host's one what to do.
func (f *far) shareConnections(config string) func(host, order string) error {
	f.configure("ControlMaster auto\nControlPersist 5m\nControlPath " + shortDir(f.t) + "/%n\n" + config)
	return func(host, order string) error { return exec.Command("ssh", "-F", f.Config, "-O", order, host).Run() }
}

func TestAJumpHostsMasterOutlivesTheConnection(t *testing.T) {
	t.Parallel()
	f := startFar(t)
	master := f.shareConnections(startFar(t).Entry(t, "jump") + "Host far\nProxyJump jump")
	require.NoError(t, f.connect().Close())
	require.Error(t, master("far", "check"))
	require.NoError(t, master("jump", "exit"))
}

func TestASilentMachineIsGivenUpAndThenTriedWithoutTheUsersMaster(t *testing.T) {
	f := startFar(t)
	f.options.Memory = &Memory{}
	master := f.shareConnections("")
	require.NoError(t, exec.Command("ssh", "-F", f.Config, f.Host, "true").Run())
	defer func() { _ = master(f.Host, "exit") }()
	require.NoError(t, f.connect().Close())
	require.Equal(t, 1, f.Connections())

	f.Hang()
	f.Resume()
	usual := patience
	defer func() { patience = usual }()
	patience = 100 * time.Millisecond
	f.fails(Unreachable, "did not answer")
	patience = usual
	require.NoError(t, f.connect().Close())

	// The same holds where the caller's own time runs out first.
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := Dial(ctx, f.address, f.options)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	f.connect()
}
