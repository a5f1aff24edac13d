// Package reading has what the readers of agents' own history share: where programs keep
// their files, how to read those and their databases, and what a tool call does.
package reading

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Folder returns the one that a variable names, else a path in the place's home.
func Folder(place transcript.Place, variable, inHome string) string {
	return place.ConfigDir(folder(place, variable, inHome))
}

func folder(place transcript.Place, variable, inHome string) string {
	usual := filepath.Join(proc.Home(place.Environ), inHome)
	if variable == "" {
		return usual
	}
	return cmp.Or(proc.Getenv(place.Environ, variable), usual)
}

// A Base is a folder below which programs keep their files.
type Base struct{ variable, inHome string }

// The bases of Linux and of Windows. Both are searched everywhere, since an added home may be the other's.
var (
	Home         = Base{}
	XDGConfig    = Base{variable: "XDG_CONFIG_HOME", inHome: ".config"}
	XDGData      = Base{variable: "XDG_DATA_HOME", inHome: ".local/share"}
	AppData      = Base{variable: "APPDATA", inHome: "AppData/Roaming"}
	LocalAppData = Base{variable: "LOCALAPPDATA", inHome: "AppData/Local"}
)

// Folder returns a program's folder below the base.
func (b Base) Folder(place transcript.Place, name string) string {
	return place.ConfigDir(filepath.Join(folder(place, b.variable, b.inHome), name))
}

// Editors returns the folders of VS Code and of the editors that are built on it.
func Editors(place transcript.Place) (dirs []string) {
	for _, name := range []string{"Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"} {
		dirs = append(dirs, XDGConfig.Folder(place, name), AppData.Folder(place, name))
	}
	return append(dirs, Home.Folder(place, ".vscode-server/data"))
}

// Patterns returns each glob in each folder.
func Patterns(dirs []string, globs ...string) (patterns []transcript.Pattern) {
	for _, dir := range dirs {
		for _, glob := range globs {
			if pattern := (transcript.Pattern{Dir: dir, Glob: glob}); !slices.Contains(patterns, pattern) {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}

// WorkspaceFolder returns the project that one of an editor's folders in workspaceStorage belongs to.
func WorkspaceFolder(storage string) string {
	workspace := Optional[struct{ Folder, Workspace string }](filepath.Join(storage, "workspace.json"))
	if strings.HasSuffix(workspace.Workspace, ".code-workspace") {
		return PathOfURI(workspace.Workspace[:max(0, strings.LastIndex(workspace.Workspace, "/"))])
	}
	return PathOfURI(workspace.Folder)
}

// PathOfURI returns the path in an editor's URI, which may be a remote machine's.
func PathOfURI(uri string) string {
	scheme, rest, _ := strings.Cut(uri, "://")
	host, escaped, found := strings.Cut(rest, "/")
	path, err := url.PathUnescape("/" + escaped)
	if !found || err != nil {
		return ""
	}
	if scheme == "file" && host != "" {
		return strings.ReplaceAll("//"+host+path, "/", `\`)
	}
	return NativePath(path)
}

// NativePath turns a URI's path, such as /c:/src, into that of its system.
func NativePath(path string) string {
	if len(path) > 2 && path[0] == '/' && path[2] == ':' {
		return strings.ToUpper(path[1:2]) + strings.ReplaceAll(path[2:], "/", `\`)
	}
	return path
}
