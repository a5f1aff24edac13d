package locate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzShim(f *testing.F) {
	f.Add("@ECHO off\r\n\"%_prog%\"  \"%dp0%\\node_modules\\agent\\cli.js\" %*\r\nnode")
	f.Add(`"%~dp0\..\agent.exe" %*`)
	f.Add("#!/usr/bin/env -S node --no-warnings\r\n")
	dir := f.TempDir()
	path := filepath.Join(dir, "agent.cmd")
	for _, name := range []string{"node", "node.exe"} {
		require.NoError(f, os.WriteFile(filepath.Join(dir, name), nil, 0o700))
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
		program := resolve(path, nil)
		require.True(t, filepath.IsAbs(program.Path) && filepath.IsAbs(program.Target()), program)
		require.True(t, program.Path == path || len(program.Args) > 0 || strings.EqualFold(filepath.Ext(program.Path), ".exe"), program)
	})
}
