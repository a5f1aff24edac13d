//go:build linux

package packages

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

const (
	entryKey  = `HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Paddock`
	installed = "AppData/Local/Programs/Paddock"
	shortcut  = "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Paddock.lnk"
	dataDir   = "AppData/Local/Paddock"
)

func (w wine) path(names ...string) string { return filepath.Join(w.profile, filepath.Join(names...)) }

// uninstall waits for the copy of itself that the uninstaller leaves the work to.
func (w wine) uninstall(args ...string) {
	w.run(append([]string{w.path(installed, "uninstall-paddock.exe"), "/S"}, args...)...)
	w.untilUninstalled()
}

func (w wine) untilUninstalled() {
	require.Eventually(w.t, func() bool { return w.status("reg", "query", entryKey) != 0 }, 2*time.Minute, 200*time.Millisecond)
}

func TestTheInstallerFromInstallToUninstall(t *testing.T) {
	w, setup := newWine(t), dist(t, "-setup.exe")
	w.setValue(`HKCU\Environment`, "Path", strings.Repeat(`C:\longer than NSIS can hold;`, 50))
	before := w.export(`HKCU\Environment`)
	paddock := w.path(installed, "paddock.exe")

	w.run(setup, "/S")
	require.FileExists(t, w.path(shortcut))
	require.Regexp(t, `"DisplayVersion"="\d+\.\d+\.\d+`, w.export(entryKey))
	onPath := w.export(`HKCU\Environment`)
	require.Contains(t, onPath, `hold;;C:\users\`+windowsUser+`\AppData\Local\Programs\Paddock"`)

	requireStatic(t, w.path(installed, "paddock-linux-amd64"), elf.EM_X86_64)
	requireStatic(t, w.path(installed, "paddock-linux-arm64"), elf.EM_AARCH64)
	requireTransforms(t, w.command(paddock, "transform", "shout.js"))
	reports := machine.Decode[[]struct{ Available bool }](t, w.run(paddock, "doctor", "paddock", "transform", "--json"))
	require.Equal(t, []struct{ Available bool }{{true}, {true}}, reports)
	require.Contains(t, w.run(paddock, "run", "bash", "--config", `{"shell":"cmd"}`, "echo remembered"), "remembered")
	setKey := w.command(paddock, "keys", "set", "MY_KEY")
	setKey.Stdin = strings.NewReader("a-value-for-the-test")
	output(t, setKey)
	credentials := func() string { return w.export(`HKCU\Software\Wine\Credential Manager`) }
	require.Contains(t, credentials(), "paddock:MY_KEY")
	require.NoError(t, os.WriteFile(w.path(installed, "mine.txt"), nil, 0o600))

	// An upgrade changes nothing while a program runs, and then replaces the files where they are.
	require.NoError(t, os.WriteFile(w.path(installed, "paddock-desktop.exe"), []byte("old"), 0o600))
	w.setValue(entryKey, "DisplayVersion", "old")
	busy := w.m.Background(t, "wine", paddock, "run", "bash", "--config", `{"shell":"cmd"}`, "--output", "ndjson", "ping -n 600 127.0.0.1")
	_, err := busy.Stdout.Read(make([]byte, 1))
	require.NoError(t, err)
	require.Equal(t, 3, w.status(setup, "/S"))
	require.Equal(t, "old", read(t, w.path(installed, "paddock-desktop.exe")))
	w.run(paddock, "stop", machine.Decode[[]struct{ RunID string }](t, w.run(paddock, "ps", "--json"))[0].RunID)
	busy.Wait()
	w.run(setup, "/S", `/D=C:\elsewhere`)
	require.Equal(t, w.run(paddock, "--version"), w.run(w.path(installed, "paddock-desktop.exe"), "--version"))
	require.NotContains(t, w.export(entryKey), `"old"`)
	require.Equal(t, onPath, w.export(`HKCU\Environment`))

	w.uninstall()
	require.Equal(t, []string{"mine.txt"}, names(w.path(installed)))
	require.NoFileExists(t, w.path(shortcut))
	require.Equal(t, before, w.export(`HKCU\Environment`))
	require.Contains(t, credentials(), "paddock:MY_KEY")

	w.setValue(`HKCU\Environment`, "Path", `C:\short`) // Wine gives no program a long one.
	w.run(setup, "/S")
	require.Equal(t, run(t, built.Path("bin", "paddock"), "--version"), w.run("cmd", "/c", "paddock", "--version"))
	require.Contains(t, w.run(paddock, "history", "list", "--json"), "echo remembered")
	require.FileExists(t, w.path(dataDir, "paddock.db"))
	w.uninstall("/PURGE")
	// Under Wine 8, only a build with wine/overlay.sh can empty subfolders. The signed release is one.
	require.NoFileExists(t, w.path(dataDir, "paddock.db"))
	require.NotContains(t, credentials(), "paddock:")
}

func TestTheInstallersDialogsWhereWebView2CannotBeHad(t *testing.T) {
	w := newWine(t)
	w.setValue(webView2Key, "pv", "0.0.0.0") // As its uninstaller leaves it.
	w.m.Background(t, "openbox")
	press := func(keys ...string) { output(t, w.m.Command("xdotool", append([]string{"key"}, keys...)...)) }

	setup := w.m.Background(t, "wine", dist(t, "-setup.exe"))
	w.sees("Destination Folder")
	w.screenshot("windows-install")
	press("Return")
	w.sees("could not be installed")
	press("Return")
	w.sees("Paddock is installed")
	w.screenshot("windows-installed")
	press("space", "Return") // The space unticks "Open Paddock".
	setup.Wait()
	require.Equal(t, 4, w.status(dist(t, "-setup.exe"), "/S"))
	w.run(w.path(installed, "paddock.exe"), "history", "list")

	w.m.Background(t, "wine", "start", "/wait", "cmd", "/c", `uninstall-paddock & ping -n 600 127.0.0.1`)
	w.sees("keys too")
	w.screenshot("windows-uninstall")
	press("Return")
	w.untilUninstalled()
	require.NoDirExists(t, w.path(installed))
	require.FileExists(t, w.path(dataDir, "paddock.db"))
}

func TestTheWindowAsksForWebView2(t *testing.T) {
	w := newWine(t)
	w.run(dist(t, "-setup.exe"), "/S", `/D=C:\Jürgen`) // Wine's shortcuts hold only Western letters.
	w.m.Background(t, "openbox")
	w.m.Background(t, "sh", "-c", `wine start /unix "$0"; cat`, w.path(shortcut))
	w.sees("runtime is required")
	require.Zero(t, w.status(`C:\Jürgen\paddock-desktop.exe`), "a second launch leaves it to the first")
	output(t, w.m.Command("xdotool", "key", "Escape"))
	require.Eventually(t, func() bool {
		return strings.Contains(read(t, w.path(dataDir, "logs/paddock.log")), "WebView2 runtime not installed")
	}, time.Minute, 200*time.Millisecond)
}

func TestTheZipRunsWhereItIsUnpacked(t *testing.T) {
	w := newWine(t)
	run(t, "unzip", "-jq", dist(t, ".zip"), "-d", w.path("a & b"))
	requireTransforms(t, w.command(w.path("a & b", "paddock.exe"), "transform", "shout.js"))
	for _, program := range []string{"paddock.exe", "paddock-desktop.exe"} {
		resources := run(t, "wrestool", "--list", w.path("a & b", program))
		for _, resource := range []string{"--type=14 --name=3 ", "--type=16 --name=1 ", "--type=24 --name=1 "} { // Icon, version, manifest.
			require.Contains(t, resources, resource)
		}
	}
}

func TestHistoryIsReadFromAWindowsProfile(t *testing.T) {
	w := newWine(t)
	run(t, "unzip", "-jq", dist(t, ".zip"), "*/paddock.exe", "-d", w.path())
	const id = "0b7e6a52-1c1d-4c58-9a55-3f0f6f0a1b2c"
	folder := w.path(".claude/projects/C--work-Gr--e")
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, id+".jsonl"), []byte(`{"type":"user","uuid":"u1","sessionId":"`+id+
		`","timestamp":"2026-01-02T03:04:05Z","cwd":"C:\\work\\Größe","message":{"role":"user","content":"Mend the Überlauf"}}`+"\r\n"), 0o600))
	for _, project := range []string{"Größe", `C:\work\Größe`} {
		require.Contains(t, w.run(w.path("paddock.exe"), "history", "search", "überlauf", "--project", project, "--json"), "Mend the", project)
	}
}

func TestASignedReleaseReplacesAnUnsignedOneAndIsPurged(t *testing.T) {
	w, out := newWine(t), t.TempDir()
	const password = "a pass$word"
	certificate, key, bundle := filepath.Join(out, "cert.pem"), filepath.Join(out, "key.pem"), filepath.Join(out, "my cert.pfx")
	run(t, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=Test", "-addext", "extendedKeyUsage=codeSigning", "-keyout", key, "-out", certificate)
	run(t, "openssl", "pkcs12", "-export", "-in", certificate, "-inkey", key, "-passout", "pass:"+password, "-out", bundle)
	run(t, built.Path("wine", "overlay.sh"), out)
	build := exec.Command("build/package/windows/package.sh")
	build.Dir = machine.Checkout()
	build.Env = append(os.Environ(), "DIST="+out, "UNCOMPRESSED=1", "VERSION=v1.2.3-rc1",
		"LINK=-s -w -checklinkname=0 -X github.com/paddock-app/paddock/app.version=v1.2.3-rc1",
		"GOFLAGS="+os.Getenv("GOFLAGS")+" -overlay="+filepath.Join(out, "overlay.json"),
		"WINDOWS_CERTIFICATE="+bundle, "WINDOWS_CERTIFICATE_PASSWORD="+password, "WINDOWS_TIMESTAMP_URL=")
	output(t, build)

	setup := filepath.Join(out, "paddock-1.2.3-rc1-windows-amd64-setup.exe")
	w.run(dist(t, "-setup.exe"), "/S")
	w.run(setup, "/S")
	require.Contains(t, w.run("cmd", "/c", "paddock", "--version"), "v1.2.3-rc1")
	require.Contains(t, w.export(entryKey), `"DisplayVersion"="1.2.3-rc1"`)
	programs, _ := filepath.Glob(w.path(installed, "*.exe"))
	require.Len(t, programs, 3)
	for _, program := range append(programs, setup) {
		require.Contains(t, run(t, "osslsigncode", "verify", "-CAfile", certificate, "-in", program), "Signature verification: ok")
	}

	requireTransforms(t, w.command(w.path(installed, "paddock.exe"), "transform", "shout.js"))
	require.NotEmpty(t, names(w.path(dataDir, "sandbox")))
	w.uninstall("/PURGE")
	require.NoDirExists(t, w.path(dataDir))
}
