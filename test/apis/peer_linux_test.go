package apis

import (
	"fmt"
	"os"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/stats"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// peak returns a live process's most memory in MiB. Its rusage would include that of its parent.
func peak(b *testing.B, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(b, err)
	_, field, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(field, &kibibytes)
	require.NoError(b, err)
	return kibibytes / 1024
}

// BenchmarkListGitHub measures each MCP server's whole process, from its start to its
// list of tools. The two take turns.
func BenchmarkListGitHub(b *testing.B) {
	github, m := large(b, "@octokit/openapi/generated/api.github.com.json"), machine.New(b)
	m.Run(b, "apis", "add", "github", github, "--base-url", m.Model.URL, "--compact=false")
	servers := map[string][]string{
		"paddock": {machine.Paddock, "mcp", "--api", "github"},
		"peer":    {large(b, ".bin/openapi-mcp-server"), "--openapi-spec", github, "--api-base-url", m.Model.URL},
	}
	figures := map[string][]float64{}
	for b.Loop() {
		for name, args := range servers {
			server := m.Command(args[0], args[1:]...)
			session, err := sdk.NewClient(&sdk.Implementation{Name: "bench", Version: "1"}, nil).Connect(b.Context(), &sdk.CommandTransport{Command: server}, nil)
			require.NoError(b, err)
			list, err := session.ListTools(b.Context(), nil)
			require.NoError(b, err)
			mebibytes := peak(b, server.Process.Pid)
			_ = session.Close()
			cpu := server.ProcessState.UserTime() + server.ProcessState.SystemTime()
			for unit, value := range map[string]float64{"-tools": float64(len(list.Tools)), "-CPU-s": cpu.Seconds(), "-MiB": mebibytes} {
				figures[name+unit] = append(figures[name+unit], value)
			}
		}
	}
	for unit, values := range figures {
		b.ReportMetric(stats.Median(values), unit)
	}
}
