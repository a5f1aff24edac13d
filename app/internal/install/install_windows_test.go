package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"

	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Under another name, the test binary stands in for Node.js with npm, or for PowerShell.
func TestMain(m *testing.M) {
	var err error
	switch filepath.Base(os.Args[0]) {
	case "node.exe":
		err = playNode(os.Args[1:])
	case "powershell.exe":
		script, _ := os.ReadFile(os.Args[len(os.Args)-1])
		err = fmt.Errorf("script %+q, modules %q", script, os.Getenv("PSModulePath"))
	default:
		m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func playNode(args []string) error {
	switch {
	case args[0] == "--version":
		fmt.Println("v22.22.3")
	case args[1] == "config":
		fmt.Println("prefix=" + filepath.Join(os.Getenv("APPDATA"), "npm"))
	case args[1] == "install":
		return writePackage(args[slices.Index(args, "--prefix")+1], os.Getenv("LATEST"))
	default:
		version, err := os.ReadFile(args[0])
		if string(version) == "broken" {
			return errors.New("it is broken")
		}
		fmt.Println(string(version))
		return err
	}
	return nil
}

// writePackage lays the agent out as npm does on Windows.
func writePackage(prefix, version string) error {
	const script = `node_modules\@maker\mine\cli.js`
	const shim = "@ECHO off\r\nSET \"_prog=node\"\r\n\"%_prog%\"  \"%dp0%\\" + script + "\" %*\r\n"
	return errors.Join(
		makeParent(filepath.Join(prefix, script)),
		os.WriteFile(filepath.Join(prefix, script), []byte(version), 0o600),
		os.WriteFile(filepath.Join(prefix, "mine.cmd"), []byte(shim), 0o600),
		os.WriteFile(filepath.Join(prefix, "mine.ps1"), []byte(script), 0o600),
	)
}

func newUser(t *testing.T, program string) *user {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	home := filepath.Join(root, "Jürgen & Co")
	bin := filepath.Join(home, "bin")
	require.NoError(t, os.MkdirAll(filepath.Join(bin, `node_modules\npm\bin`), 0o700))
	require.NoError(t, copyFile(os.Args[0], filepath.Join(bin, program), 0o700))
	for _, name := range []string{"npm.cmd", `node_modules\npm\bin\npm-cli.js`} {
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), nil, 0o600))
	}
	return &user{T: t, home: home, request: Request{
		Name:  "Mine",
		Guide: doctor.Guide{Command: "mine", Package: "@maker/mine"},
		Environ: []string{
			"USERPROFILE=" + home, "APPDATA=" + home, "LOCALAPPDATA=" + home, "PADDOCK_SYSROOT=" + home, "Path=" + bin,
			"SystemRoot=" + os.Getenv("SystemRoot"), "PATHEXT=.EXE;.CMD", `PSModulePath=C:\Program Files\PowerShell\7\Modules`,
		},
	}}
}

func TestNPMInstallsUpdatesAndKeepsAVersionThatWorks(t *testing.T) {
	u := newUser(t, "node.exe")
	prefix := filepath.Join(u.home, "npm")
	environ := u.request.Environ
	for _, step := range []struct{ latest, failure, left string }{
		{latest: "1.0.0", left: "1.0.0"},
		{latest: "2.0.0", left: "2.0.0"},
		{latest: "broken", failure: "Version 2.0.0 is as it was", left: "2.0.0"},
	} {
		u.request.Environ = append(slices.Clone(environ), "LATEST="+step.latest)
		if err := u.plan().Run(t.Context(), func(string) {}); step.failure == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, step.failure)
		}
		version, err := os.ReadFile(filepath.Join(prefix, `node_modules\@maker\mine\cli.js`))
		require.NoError(t, err)
		require.Equal(t, step.left, string(version))
		require.NoDirExists(t, filepath.Join(prefix, `node_modules\.paddock-mine`))
		u.request.Current = doctor.Install{Path: filepath.Join(prefix, "mine.cmd"), Version: step.left, Manager: "npm"}
	}
}

func TestAnInstallerGetsWhatWindowsPowerShellNeeds(t *testing.T) {
	u := newUser(t, "powershell.exe")
	u.request.Guide.Package = ""
	u.serve(`echo "—"`)
	var shown strings.Builder
	require.Error(t, u.plan().Run(t.Context(), func(line string) { shown.WriteString(line) }))
	require.Contains(t, shown.String(), `script "\ufeffecho \"\u2014\"", modules ""`)
}

func TestAJunctionIsCopiedAsOne(t *testing.T) {
	target, from, to := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "copy")
	require.NoError(t, os.WriteFile(filepath.Join(target, "file"), nil, 0o600))
	err := makeLink(target, filepath.Join(from, "link"), fs.ModeIrregular)
	if errors.Is(err, windows.ERROR_NOT_SUPPORTED) {
		t.Skip("Wine has no junctions")
	}
	require.NoError(t, err)
	require.NoError(t, copyTree(t.Context(), from, to, ""))
	require.FileExists(t, filepath.Join(to, "link", "file"))
	info, err := os.Lstat(filepath.Join(to, "link"))
	require.NoError(t, err)
	require.Equal(t, fs.ModeIrregular, info.Mode().Type()&^fs.ModeDir)
}
