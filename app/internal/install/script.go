package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/paddock-app/paddock/app/internal/terminal"
	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/outbound"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// A script is a maker's standalone installer. It is downloaded whole before it runs, since
// a shell that reads from the network would run half of one.
type script struct{ address, path string }

const maxScriptBytes = 8 << 20

func scriptAddress(recipe doctor.Recipe) string {
	if runtime.GOOS == "windows" {
		return recipe.WindowsScript
	}
	return recipe.Script
}

func (r Request) withScript() (_ Plan, found bool) {
	shell, extension := []string{"bash"}, ".sh"
	if runtime.GOOS == "windows" {
		shell, extension = []string{"powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File"}, ".ps1"
	}
	s := &script{
		address: scriptAddress(r.Guide.Recipe),
		path:    datadir.Join(r.Environ, folderName, r.Guide.Command+extension),
	}
	program, err := locate.Find(shell[0], r.Environ)
	if s.address == "" || err != nil {
		return Plan{}, false
	}
	command := terminal.Command{Env: maps.Clone(r.Guide.Recipe.ScriptEnv), Args: append(shell, s.path)}
	env := map[string]*string{}
	for name, value := range command.Env {
		env[name] = &value
	}
	return Plan{
		Command: command.String(),
		Notes:   []string{"That script is " + r.Name + "'s own installer, which is first downloaded from " + s.address},
		spec:    program.Spec(proc.Home(r.Environ), proc.Layer(r.Environ, env), command.Args[1:]...),
		script:  s,
	}, true
}

func (s *script) download(ctx context.Context, env []string) error {
	text, err := s.fetch(ctx, env)
	if err != nil {
		return fmt.Errorf("can't download %s: %w", s.address, err)
	}
	// Without this mark Windows PowerShell reads the system's code page, where a dash in UTF-8 ends a string.
	const byteOrderMark = "\ufeff"
	if runtime.GOOS == "windows" && utf8.Valid(text) {
		text = []byte(byteOrderMark + strings.TrimPrefix(string(text), byteOrderMark))
	}
	return os.WriteFile(s.path, text, 0o600)
}

func (s *script) fetch(ctx context.Context, env []string) ([]byte, error) {
	client, err := outbound.Client(env)
	if err != nil {
		return nil, err
	}
	// Makers redirect to their download hosts.
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if next.URL.Scheme != "https" || len(via) > 10 {
			return errors.New("it redirects to an address that is not https, or too often")
		}
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.address, nil)
	if err != nil {
		return nil, err
	}
	if request.URL.Scheme != "https" {
		return nil, errors.New("the address is not https")
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // Without the address once more.
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New("the server answered " + response.Status)
	}
	text, err := userfile.Bytes(response.Body, maxScriptBytes)
	if err == nil && http.DetectContentType(text) == "text/html; charset=utf-8" {
		return nil, errors.New("the server sent a web page in place of a script")
	}
	return text, err
}
