package bash

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
)

// expect runs commands in a shell, from a folder with an awkward name. An
// outcome is the output, and the error after a "!".
func expect(t *testing.T, shell string, outcomes map[string]string) {
	dir := filepath.Join(t.TempDir(), "Jürgen&张 (x86)")
	require.NoError(t, os.Mkdir(dir, 0o700))
	t.Setenv("TMP", dir)
	env := []string{"HOME=" + t.TempDir(), "WORD=quince", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"}
	for _, name := range []string{"PATH", "PATHEXT", "SystemRoot", "ProgramFiles", "DOTNET_ROOT"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	registry, err := runtimes.NewRegistry(runtimes.Host{Environ: func() []string { return env }}, New())
	require.NoError(t, err)
	for command, want := range outcomes {
		result, err := registry.Execute(t.Context(), "bash", runtimes.Task{WorkingDirectory: dir, RuntimeConfig: runtimes.Config{"shell": shell, "command": command}})
		require.NoError(t, err)
		output, failure, _ := strings.Cut(want, "!")
		require.Equal(t, output, strings.Join(strings.Fields(result.Output), " "), "%.80s: %v", command, result.Structured)
		require.Equal(t, failure == "", result.Success, "%.80s: %v", command, result.Structured)
		require.Contains(t, strings.Join(result.Errors, ""), failure)
	}
	left, _ := filepath.Glob(filepath.Join(dir, "*.cmd"))
	require.Empty(t, left)
}

func TestCmd(t *testing.T) {
	if runtime.GOOS != "windows" {
		t.Skip("cmd is for Windows")
	}
	expect(t, "cmd", map[string]string{
		`echo "a & b" %WORD%`:                "\"a & b\" quince",
		"echo one\necho two\r\necho three":   "one two three",
		"for %%i in (1 2) do echo %%i":       "1 2",
		"echo before\nexit /b 3\necho after": "before!status 3",
		"cmd /c exit 4":                      "!status 4",
	})
}

func TestPowerShell(t *testing.T) {
	for _, shell := range []string{"pwsh", "powershell"} {
		t.Run(shell, func(t *testing.T) {
			if err := exec.Command(shell, "-NoProfile", "-Command", "exit 7").Run(); err == nil || err.Error() != "exit status 7" {
				t.Skip("it is not installed") // Wine has one that does nothing.
			}
			expect(t, shell, map[string]string{
				`"a ""b"" $env:WORD 张é" # A comment.`:        `a "b" quince 张é`,
				"foreach ($i in 1..2) {\r\n\n  $i\n}":        "1 2",
				"#" + strings.Repeat("x", 1<<20) + "\n'end'": "end",
				"'before'; exit 3":                           "before!status 3",
				"'before'; Get-Item absent":                  "before!status 1",
				"throw 'up'":                                 "!status 1",
				"if (":                                       "!status 1",
				shell + " -NoProfile -Command 'exit 4'":      "!status 4",
			})
		})
	}
}

func TestGitBash(t *testing.T) {
	if err := exec.Command("git.exe", "-c", "alias.probe=!exit 7", "probe").Run(); err == nil || err.Error() != "exit status 7" {
		t.Skip("Git for Windows is not installed") // The git under Wine has no shell.
	}
	expect(t, "bash", map[string]string{`echo "$WORD" '\张'; uname -o; exit 3`: `quince \张 Msys!status 3`})
}
