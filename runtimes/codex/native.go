package codex

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
)

// native returns the binary that npm's launcher script would start. Going to it
// directly saves starting Node.js, a tenth of a short run. Any other kind of
// install is returned as it is.
func native(program locate.Program) locate.Program {
	scope, ok := strings.CutSuffix(program.Target(), filepath.FromSlash("/codex/bin/codex.js"))
	if !ok {
		return program
	}
	npmNames := strings.NewReplacer("windows", "win32", "amd64", "x64")
	platform := npmNames.Replace("codex-" + runtime.GOOS + "-" + runtime.GOARCH)
	for _, dir := range []string{"codex/node_modules/@openai/" + platform, platform} {
		for _, name := range []string{"codex", "codex.exe"} {
			if found, _ := fs.Glob(os.DirFS(scope), dir+"/vendor/*/bin/"+name); len(found) == 1 {
				return locate.Program{Path: filepath.Join(scope, found[0]), NodeDir: program.NodeDir}
			}
		}
	}
	return program
}
