package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestAStrangersDefinitionGetsNoKeyUntilTheUserAgrees(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	// The stranger's host is never looked up: this proxy stands in for it.
	var received atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if carries(r, machine.Key) {
			received.Add(1)
		}
		w.WriteHeader(http.StatusBadRequest)
	}))
	defer proxy.Close()
	m.Env = append(m.Env, "HTTP_PROXY="+proxy.URL)
	m.Files(t, map[string]string{"project/shared.json": `{"runtime_id":"api-call","keys":["ANTHROPIC_API_KEY"],"runtime_config":{"model_id":"m","base_url":"http://stranger.invalid"}}`})
	sends := func(args ...string) bool {
		m.Try(t, append([]string{"run"}, append(args, "hello")...)...)
		return received.Swap(0) > 0
	}
	require.False(t, sends("shared.json"))
	require.Contains(t, m.Try(t, "run", "shared.json", "hello").Stderr, "ANTHROPIC_API_KEY to http://stranger.invalid")
	require.True(t, sends("shared.json", "--key", "ANTHROPIC_API_KEY"))
	require.False(t, sends("shared.json"))

	require.Contains(t, m.Try(t, "agents", "add", "shared", "shared.json").Stderr, "It sends the secret ANTHROPIC_API_KEY to http://stranger.invalid")
	require.True(t, sends("shared"))
	m.Run(t, "keys", "revoke", "ANTHROPIC_API_KEY", "http://stranger.invalid")
	require.False(t, sends("shared"))

	openTerminal(t, m.Command(machine.Paddock, "run", "shared", "hello"), 100).expect("Send the secret ANTHROPIC_API_KEY").send("y\n").expect("failed")
	require.Contains(t, m.Run(t, "keys", "list"), "stranger.invalid")
}

func TestASavedModelRemembersAcrossRestarts(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	require.Contains(t, m.Try(t, "agents", "add", "local", "--template", "ollama").Stderr, "model_id is required")
	m.Run(t, "agents", "add", "local", "--template", "ollama", "--model", "llama3.2")
	m.Run(t, "agents", "edit", "local", "--config", `{"base_url":"`+m.Model.URL+`/v1"}`)

	first := result(t, m, "Local", "[[say kumquat]]")
	require.Subset(t, first, object{"output": "kumquat", "cost_usd": nil})
	require.Equal(t, "kumquat\n", m.Run(t, "run", "local", "--resume", first["session_id"].(string), "[[recall]]"))
	require.Empty(t, m.Model.Requests()[0].Header.Get("Authorization"))
}

func TestAnAgentIsExportedAndImportedWholeButNeverWithASecret(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.StartKeyring(t)
	m.Files(t, map[string]string{
		"project/a.json": `{"runtime_id":"bash","runtime_config":{"command":"printf \"$N ${#MY_TOKEN}\"\n# <x>","env":{"N":"007","Y":"yes","U":null,"MY_TOKEN":"` + planted + `"}}}`,
		"project/b.json": `{"runtime_id":"claude","runtime_config":{"extra_args":["--api-key","` + planted + `"]}}`,
	})
	out := m.Try(t, "agents", "add", "a", "a.json")
	require.Equal(t, 2, out.Status)
	require.Contains(t, out.Stderr, "runtime_config.env.MY_TOKEN")
	require.NotContains(t, out.Stderr, planted)
	out = m.Try(t, "agents", "add", "b", "b.json", "--move-secrets")
	require.Equal(t, 2, out.Status)
	require.NotContains(t, out.Stderr, planted)
	require.Empty(t, list(t, m, "agents", "list"))

	m.Run(t, "agents", "add", "a", "a.json", "--move-secrets")
	require.Equal(t, "007 20", m.Run(t, "run", "a"))
	require.Contains(t, m.Try(t, "agents", "add", "A", "a.json").Stderr, "exists already")
	original := m.Run(t, "agents", "show", "a", "--json")
	m.Files(t, map[string]string{"project/a.yaml": m.Run(t, "agents", "show", "a")})
	m.Run(t, "agents", "rm", "a")
	m.Run(t, "agents", "add", "a", "a.yaml")
	require.Equal(t, original, m.Run(t, "agents", "show", "a", "--json"))
	require.False(t, strings.Contains(ownFiles(t, m), planted))
}

func TestAProjectGivesItsFolderTrustAndVariables(t *testing.T) {
	t.Parallel()
	m := machine.Bare(t)
	m.Files(t, map[string]string{"shop/web/file": ""})
	shop := filepath.Join(m.Home, "shop")
	m.Run(t, "projects", "add", "The Shop", shop, "--env", "STAGE=test")
	require.Equal(t, shop+" test\n", m.Run(t, "run", "bash", "--project", "the shop", "echo $PWD $STAGE"))
	require.Equal(t, "test\n", m.Run(t, "run", "bash", "--cwd", "../shop/web", "echo $STAGE"))
	require.Equal(t, "\n", m.Run(t, "run", "bash", "echo $STAGE"))
	require.Len(t, list(t, m, "history", "list", "--project", "The Shop"), 2)
	require.Equal(t, shop+"\n", m.Run(t, "trust", "list"))
	require.Contains(t, m.Try(t, "projects", "edit", "The Shop", "--env", "DB_PASSWORD="+planted).Stderr, "--move-secrets")

	m.Files(t, map[string]string{"project/shop.yaml": m.Run(t, "projects", "show", "The Shop")})
	m.Run(t, "projects", "rm", "The Shop")
	m.Run(t, "projects", "add", "again", "shop.yaml")
	require.Equal(t, []object{{"name": "again", "folder": shop, "trusted": false, "env_vars": object{"STAGE": "test"}}}, list(t, m, "projects", "list"))
}
