package locate

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/proc"
)

func TestTheShimsOfOneInstallAreOne(t *testing.T) {
	appData := t.TempDir()
	target := write(t, appData, `npm\node_modules\agent\agent.exe`, "MZ")
	write(t, appData, `npm\agent`, "#!/bin/sh")
	write(t, appData, `npm\agent.ps1`, "")
	write(t, appData, `npm\agent.cmd`, "@ECHO off\r\n\"%dp0%\\node_modules\\agent\\agent.exe\"   %*\r\n")
	env := []string{"APPDATA=" + appData, "Path=" + filepath.Dir(target)}

	installs, _ := Query{Names: []string{"agent"}}.search(t.Context(), env)
	require.Len(t, installs, 1)
	program, err := Choose(t.Context(), Query{Names: []string{"agent"}}, env[:1])
	require.NoError(t, err)
	require.Equal(t, Program{Path: target}, program)
}

func TestTheLoginEnvironmentComesFromTheRegistry(t *testing.T) {
	t.Setenv("PATH", `C:\stale`)
	path := proc.Getenv(LoginEnviron(t.Context(), os.Environ()), "PATH")
	require.NotContains(t, path, "stale")
	require.Regexp(t, `(?i)system32`, path)
}
