package link

import (
	"bytes"
	"context"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
)

func wslCommand(env []string, args ...string) (proc.Spec, error) {
	wsl, err := locate.Find("wsl.exe", env)
	if err != nil {
		return proc.Spec{}, &Error{
			Reason:  BadSetup,
			Message: "wsl.exe was not found on PATH.",
			Fix:     `WSL is part of Windows: set it up there with "wsl --install".`,
		}
	}
	// WSLENV would forward variables. Older versions ignore WSL_UTF8, and print UTF-16.
	env = proc.Layer(env, map[string]*string{"WSLENV": nil, "WSL_UTF8": new("1")})
	spec := wsl.Spec(workingFolder(env), env, args...)
	// wsl.exe leaves a wslhost.exe to keep background processes alive, such as a run's keeper.
	spec.SpareDaemons = true
	return spec, nil
}

// distributions lists WSL's, without those that container tools keep for themselves.
func distributions(ctx context.Context, env []string) (names []string) {
	spec, err := wslCommand(env, "--list", "--quiet")
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	process, err := proc.Start(ctx, spec)
	if err != nil {
		return nil
	}
	_ = process.Stdin.Close()
	output, _ := io.ReadAll(io.LimitReader(process.Stdout, 1<<20))
	if !process.Wait().Success() {
		return nil // Without WSL or a distribution, it prints advice.
	}
	for line := range strings.Lines(decode(output)) {
		name := strings.TrimSpace(line)
		internal := strings.HasPrefix(name, "docker-desktop") || strings.HasPrefix(name, "rancher-desktop")
		if distribution().MatchString(name) && !internal {
			names = append(names, name)
		}
	}
	return names
}

// decode reads wsl.exe's own messages, which are in UTF-8 or in UTF-16 with no byte order
// mark. In UTF-16 each line's end has a zero byte, in any language.
func decode(output []byte) string {
	if !bytes.Contains(output, []byte{0}) {
		return string(output)
	}
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(output)
	return string(text)
}
