package locate

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// shimTarget finds what a package manager's .cmd shim starts: the quoted path,
// relative to the shim, that comes right before the forwarded arguments.
var shimTarget = regexp.MustCompile(`"%(?:~dp0|dp0%)\\?([^"%]+)"\s+%\*`)

// unwrap resolves a .cmd shim to its target, since cmd.exe would interpret the
// arguments that pass through it. Anything else is returned as it is.
func unwrap(path string, env []string) Program {
	if !strings.EqualFold(filepath.Ext(path), ".cmd") {
		return Program{Path: path}
	}
	script, _ := os.ReadFile(path)
	found := shimTarget.FindSubmatch(script)
	if found == nil {
		return Program{Path: path}
	}
	dir := filepath.Dir(path)
	target := filepath.Join(dir, strings.ReplaceAll(string(found[1]), `\`, "/"))
	if strings.EqualFold(filepath.Ext(target), ".exe") {
		return Program{Path: target}
	}
	for _, name := range []string{filepath.Join(dir, "node.exe"), "node"} {
		if node, ok := lookPath(name, env); ok && strings.Contains(string(script), "node") {
			return Program{Path: node, Args: []string{target}}
		}
	}
	return Program{Path: path}
}
