package locate

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/proc"
)

// Under another name, the test binary is a program that prints its arguments.
func TestMain(m *testing.M) {
	if name := filepath.Base(os.Args[0]); name == "agent.exe" || name == "node.exe" {
		_ = json.NewEncoder(os.Stdout).Encode(os.Args[1:])
		return
	}
	m.Run()
}

func TestAwkwardArgumentsPassAShimUnchanged(t *testing.T) {
	args := []string{"a&echo.B", "%PATH%", "two\r\nlines", "", `ends in \`, strings.Repeat("x", 9000)}
	random, letters := rand.New(rand.NewPCG(1, 2)), []rune("a \t\n\"\\&|<>^%!()é张🌍")
	for range 100 {
		arg := make([]rune, random.IntN(8))
		for i := range arg {
			arg[i] = letters[random.IntN(len(letters))]
		}
		args = append(args, string(arg))
	}
	self, err := os.ReadFile(os.Args[0])
	require.NoError(t, err)

	npm := filepath.Join(t.TempDir(), "Jürgen & 张 (x86)")
	write(t, npm, `node_modules\agent\agent.exe`, string(self))
	write(t, npm, "node.exe", string(self))
	write(t, npm, "native.cmd", "@ECHO off\r\n\"%dp0%\\node_modules\\agent\\agent.exe\"   %*\r\n")
	write(t, npm, "script.cmd", "@ECHO off\r\nSET \"_prog=node\"\r\n\"%_prog%\"  \"%dp0%\\node_modules\\agent\\cli.js\" %*\r\n")
	env := append(os.Environ(), "Path="+npm)
	for shim, before := range map[string][]string{"native": nil, "script": {write(t, npm, `node_modules\agent\cli.js`, "")}} {
		program, err := Find(shim, env)
		require.NoError(t, err)
		out, err := proc.Capture(t.Context(), program.Spec(npm, env, args...))
		require.NoError(t, err)
		var got []string
		require.NoError(t, json.Unmarshal([]byte(out.Stdout), &got), out.Stderr)
		require.Equal(t, append(before, args...), got, shim)
	}
}
