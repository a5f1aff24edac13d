package locate

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func write(t *testing.T, dir, name, content string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

func TestFind(t *testing.T) {
	onPath, home := t.TempDir(), t.TempDir()
	usual, chosen := write(t, onPath, "agent.exe", ""), write(t, home, "agent.exe", "")
	t.Chdir(home)
	env := []string{"PATH=." + string(os.PathListSeparator) + onPath, "HOME=" + home, "USERPROFILE=" + home}

	got, err := Find("agent.exe", env, Override{"binary_path", ""})
	require.NoError(t, err)
	require.Equal(t, usual, got.Path, "the working folder must not supply the program")

	got, err = Find("agent.exe", env, Override{"binary_path", "~/agent.exe"}, Override{"AGENT_BIN", usual})
	require.NoError(t, err)
	require.Equal(t, chosen, got.Path)

	_, err = Find("agent.exe", env, Override{"AGENT_BIN", onPath})
	require.ErrorIs(t, err, ErrBadOverride)
	_, err = Find("other", env)
	require.ErrorIs(t, err, ErrNotFound)
}

func TestShimsResolveToTheirTarget(t *testing.T) {
	dir := t.TempDir()
	node := write(t, dir, map[bool]string{true: "node.exe", false: "node"}[runtime.GOOS == "windows"], "")
	native := write(t, dir, "a.cmd", "@ECHO off\r\n\"%dp0%\\node_modules\\a\\a.exe\"   %*\r\n")
	script := write(t, dir, "b.cmd", "SET \"_prog=node\"\r\n\"%_prog%\"  \"%dp0%\\node_modules\\b\\b.js\" %*\r\n")

	require.Equal(t, Program{Path: filepath.Join(dir, "node_modules", "a", "a.exe")}, resolve(native, nil))
	require.Equal(t, Program{Path: node, Args: []string{filepath.Join(dir, "node_modules", "b", "b.js")}}, resolve(script, []string{"PATH=" + dir}))
}
