package e2e

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestASavedAgentsOptionsApplyButNeverFromAFileOrForCallers(t *testing.T) {
	t.Parallel()
	m := machine.New(t)
	m.Files(t, map[string]string{"project/builder.yaml": `runtime_id: claude
system_prompt: Answer as a farrier would.
effort: low
permission_mode: accept-edits
allowed_tools: ["Bash(ln *)"]`})
	link := func(name string) string { return "[[sh ln -s builder.yaml " + name + "]]" }

	refused := m.Try(t, "run", "builder.yaml", link("from-file"))
	require.Equal(t, 2, refused.Status)
	require.Contains(t, refused.Stderr, "can't give itself permissions")
	require.Contains(t, m.Try(t, "agents", "add", "builder", "builder.yaml").Stderr, "To agree to that, add --yes")
	require.Equal(t, "[]\n", m.Run(t, "agents", "list", "--json"))

	added := m.Try(t, "agents", "add", "builder", "builder.yaml", "--yes")
	require.Contains(t, added.Stderr, "without asking: edits in its folder (accept-edits), Bash(ln *)")
	m.Run(t, "run", "builder", link("saved"), "--system-prompt", "Be brief.")
	require.FileExists(t, filepath.Join(m.Dir, "saved"))
	require.Contains(t, m.LastRequest(t), `Answer as a farrier would.\n\nBe brief.`)
	require.Contains(t, m.LastRequest(t), `"effort":"low"`)

	m.Run(t, "agents", "edit", "builder", "--permission-mode", "bypass", "--effort", "")
	shown := m.Run(t, "agents", "show", "builder")
	require.Contains(t, shown, "permission_mode: bypass\nallowed_tools:\n  - Bash(ln *)")
	require.NotContains(t, shown, "effort")
	require.Contains(t, servedTurn(t, m, "builder", link("served")), `"permission_denied"`)
	require.NoFileExists(t, filepath.Join(m.Dir, "served"))
}

// servedTurn returns the events of one turn through "paddock serve".
func servedTurn(t *testing.T, m *machine.Machine, agent, input string) string {
	const token = "Tk83hVq0Lx52ZmPw"
	server := m.Command(machine.Paddock, "serve", "--agent", agent)
	server.Env = append(server.Env, "PADDOCK_TOKEN="+token)
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	defer func() { _, _ = server.Process.Signal(os.Interrupt), server.Wait() }()
	url, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)

	body := strings.NewReader(`{"agent": "` + agent + `", "input": "` + input + `"}`)
	request, err := http.NewRequest(http.MethodPost, strings.TrimSpace(url)+"/agent/turn", body)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	events, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(events)
}
