package locate

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

var (
	// shimTarget finds what a package manager's .cmd shim starts: the quoted path,
	// relative to the shim, that comes right before the forwarded arguments.
	shimTarget = lazyregexp.New(`"%(?:~dp0|dp0%)\\?([^"%]+)"\s+%\*`)
	// nodeScript finds node's flags in the first line of a script.
	nodeScript = lazyregexp.New(`^#!\s*/usr/bin/env\s+(?:-S\s+)?node\b([^\n]*)`)
)

// head returns the start of an ordinary file.
func head(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, 4<<10))
	return string(data)
}

// resolve works out how to start a file. A .cmd shim gives way to its target,
// since cmd.exe would interpret the arguments. A script gets the node that it was
// installed with, and PATH stays as it is, for the agent's own commands.
func resolve(path string, env []string) Program {
	text := head(path)
	dir := filepath.Dir(path)
	program := Program{Path: path}
	var script []string
	if found := shimTarget().FindStringSubmatch(text); found != nil && strings.EqualFold(filepath.Ext(path), ".cmd") {
		target := filepath.Join(dir, strings.ReplaceAll(found[1], `\`, "/"))
		if strings.EqualFold(filepath.Ext(target), ".exe") {
			return Program{Path: target}
		}
		script = []string{target}
	} else if found := nodeScript().FindStringSubmatch(text); found != nil {
		script = append(strings.Fields(found[1]), path)
	}
	if !strings.Contains(text, "node") || script == nil && !strings.HasPrefix(text, "#!") {
		return program
	}

	node := nodeIn(slices.Concat([]string{dir}, pathDirs(env)))
	if node == "" {
		node = nodeIn(knownPlaces(env))
	}
	if node != "" && lookPath("node", env) == "" {
		program.NodeDir = filepath.Dir(node)
	}
	if node != "" && script != nil {
		program.Path, program.Args = node, script
	}
	return program
}

// nodeIn returns the first node in the folders that is for this system, or "".
func nodeIn(dirs []string) string {
	for _, dir := range dirs {
		if node := lookIn([]string{dir}, "node"); node != "" && !leaksFromWindows(node) {
			return node
		}
	}
	return ""
}

// inspectFile returns why a file can't be started, as far as that shows without trying.
func inspectFile(path string, program Program, env []string) string {
	info, err := os.Stat(program.Target())
	switch {
	case err != nil:
		return "what it leads to is gone"
	case runtime.GOOS == "windows":
		return ""
	case leaksFromWindows(path):
		return "it is for Windows"
	case program.Path == path && nodeScript().MatchString(head(path)) && leaksFromWindows(lookPath("node", env)):
		return "it needs Node.js, and the only one here is for Windows"
	case info.Mode()&0o111 == 0:
		return "it is not executable"
	default:
		return ""
	}
}
