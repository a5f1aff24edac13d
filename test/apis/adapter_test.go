package apis

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

// serveExample builds the example page from what "npm pack" makes, and serves it in
// front of the HTTP API.
func serveExample(t *testing.T, api string) string {
	adapter, out := filepath.Join(machine.Checkout(), "frontend", "adapter"), t.TempDir()
	vite := need(t, filepath.Join(adapter, "..", "node_modules", ".bin", "vite"))
	page := []string{filepath.Join(adapter, "example"), "--outDir", filepath.Join(out, "page")}
	for _, args := range [][]string{
		{"npm", "pack", "--offline", "--no-update-notifier", "--pack-destination", out},
		{"sh", "-c", `tar -xzf "$0"/*.tgz -C "$0"`, out},
		append([]string{vite, "build"}, page...),
	} {
		command := exec.Command(args[0], args[1:]...)
		command.Dir = adapter
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + out, "PADDOCK_ADAPTER=" + filepath.Join(out, "package")}
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	require.FileExists(t, filepath.Join(out, "package", "dist", "types", "adapter", "src", "index.d.ts"))
	return listening(t, "env", append([]string{"PADDOCK_URL=" + api, vite, "preview", "--host=127.0.0.1"}, page...)...)
}

func TestTheExamplePageInChromium(t *testing.T) {
	t.Parallel()
	m, b := machine.Bare(t), openBrowser(t)
	api := attach(t, m)
	m.Files(t, map[string]string{"groom.yaml": "runtime_id: api-call\napis: [stable]\nruntime_config:\n  model_id: m\n  base_url: " + m.Model.URL})
	m.Run(t, "agents", "add", "groom", filepath.Join(m.Home, "groom.yaml"))
	url, stop := serve(t, m, "--agent", "groom", "--prefix", "/assistant", "--remote-approvals")

	b.post("/url", object{"url": serveExample(t, url) + "/#agent=groom&token=" + token})
	b.say("[[say <b>é</b>]]")
	b.sees(`^<b>é</b>\s+completed, 180 tokens`)
	b.say("[[think]]")
	b.sees(`Let me think\..*The answer is 42\..*completed`)
	b.say("[[recall]]")
	b.sees(`^<b>é</b>\s+completed`)
	b.say(`[[tool addHorse {"name":"One"}]]`)
	b.click("Deny")
	b.sees(`addHorse \{"name":"One"\} failed\s+Tool finished\.\s+completed`)
	b.say(`[[tool addHorse {"name":"Two"}]]`)
	b.sees(`Allow once`)
	b.screenshot("adapter-asking")
	b.click("Allow once")
	b.sees(`succeeded\s+horses\s+\["Bucephalus"\].*key\s+"\[redacted\]"\s+Tool finished\.\s+completed`)
	require.Equal(t, []string{`POST /horses {"name":"Two"}`}, api.Requests())
	b.say("[[slow 1000]]")
	b.sees(`^0 1 2 `)
	b.click("Stop")
	b.sees(`^0 1 2 .*cancelled`)
	b.screenshot("adapter")
	stop()
	b.say("Anyone there?")
	b.sees(`.\s+failed`)
}
