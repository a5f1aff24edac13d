package locate

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
)

// Where package managers put programs. Each starts with a variable, or with "~"
// or "/"; one whose variable is not set is left out.
var (
	sharedPlaces = []string{
		"~/.local/bin", "$PNPM_HOME", "$PNPM_HOME/bin", "$BUN_INSTALL/bin", "~/.bun/bin", "$VOLTA_HOME/bin",
		"$PIPX_BIN_DIR", "$UV_TOOL_BIN_DIR", "$MISE_DATA_DIR/installs/*/*/bin", "$MISE_DATA_DIR/shims",
	}
	unixPlaces = []string{
		"$NPM_CONFIG_PREFIX/bin", "$npm_config_prefix/bin", "~/.npm-global/bin", "~/.yarn/bin",
		"~/.local/share/pnpm", "~/.local/share/pnpm/bin", "~/.volta/bin",
		"$NVM_DIR/versions/node/*/bin", "~/.nvm/versions/node/*/bin", "~/.config/nvm/versions/node/*/bin",
		"$FNM_DIR/node-versions/*/installation/bin", "~/.local/share/fnm/node-versions/*/installation/bin",
		"~/.fnm/node-versions/*/installation/bin",
		"$ASDF_DATA_DIR/installs/*/*/bin", "~/.asdf/installs/*/*/bin", "~/.asdf/shims",
		"~/.local/share/mise/installs/*/*/bin", "~/.local/share/mise/installs/*/*", "~/.local/share/mise/shims",
		"~/.local/share/pipx/venvs/*/bin", "~/.local/pipx/venvs/*/bin", "~/.local/share/uv/tools/*/bin",
		"$HOMEBREW_PREFIX/bin", "~/.linuxbrew/bin", "/home/linuxbrew/.linuxbrew/bin",
		"/opt/homebrew/bin", "/usr/local/bin",
	}
	windowsPlaces = []string{
		"$NPM_CONFIG_PREFIX", "$APPDATA/npm", "$LOCALAPPDATA/pnpm", "$LOCALAPPDATA/Volta/bin",
		"$NVM_HOME/*", "$APPDATA/nvm/*",
		"$APPDATA/fnm/node-versions/*/installation", "$LOCALAPPDATA/mise/shims", "$SCOOP/shims", "~/scoop/shims",
		"$LOCALAPPDATA/Microsoft/WinGet/Links", "$LOCALAPPDATA/Microsoft/WinGet/Packages/*", "$ProgramFiles/nodejs",
	}
)

var npmPrefix = lazyregexp.New(`(?m)^\s*prefix\s*=\s*"?([^"\r\n]+)`)

// knownPlaces returns the folders to look in beyond PATH. Own are more, below the
// home folder.
func knownPlaces(env []string, own ...string) (dirs []string) {
	places, bin := slices.Concat(sharedPlaces, unixPlaces), "/bin"
	if runtime.GOOS == "windows" {
		places, bin = slices.Concat(sharedPlaces, windowsPlaces), ""
	}
	for _, place := range own {
		places = append(places, "~/"+place)
	}
	home := proc.Home(env)
	if found := npmPrefix().FindStringSubmatch(head(filepath.Join(home, ".npmrc"))); found != nil && home != "" {
		prefix := strings.NewReplacer("~/", home+"/", "${HOME}", home).Replace(strings.TrimSpace(found[1]))
		dirs = append(dirs, filepath.Clean(prefix+bin))
	}
	for _, place := range places {
		start, pattern, _ := strings.Cut(place, "/")
		base := proc.Getenv(env, strings.TrimPrefix(start, "$"))
		switch start {
		case "~":
			base = home
		case "":
			base = proc.Getenv(env, "PADDOCK_SYSROOT") + "/" // Tests keep the machine's own agents out with this.
		}
		if !filepath.IsAbs(base) {
			continue
		}
		matches := []string{pattern}
		if strings.Contains(pattern, "*") {
			matches, _ = fs.Glob(os.DirFS(base), pattern)
			slices.Reverse(matches) // Later versions first, mostly.
		}
		for _, match := range matches {
			dirs = append(dirs, filepath.Join(base, match))
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

// managers tells a manager by a part of a path. The first that fits wins.
var managers = []struct {
	name string
	path func() *regexp.Regexp
}{
	{"volta", inPath(`\.?volta`)}, {"asdf", inPath(`\.?asdf`)}, {"mise", inPath(`mise`)},
	{"nvm", inPath(`\.?nvm`)}, {"fnm", inPath(`\.?fnm(_multishells)?`)},
	{"pnpm", inPath(`\.?pnpm`)}, {"bun", inPath(`\.bun`)}, {"yarn", inPath(`\.?yarn`)},
	{"homebrew", inPath(`cellar|caskroom`)}, {"pipx", inPath(`pipx`)}, {"uv", inPath(`uv/tools`)},
	{"scoop", inPath(`scoop`)}, {"winget", inPath(`winget`)},
	{"npm", inPath(`node_modules|\.npm-global`)}, {"homebrew", inPath(`\.?linuxbrew|homebrew`)},
}

func inPath(folder string) func() *regexp.Regexp { return lazyregexp.New(`(?i)/(` + folder + `)/`) }

func managerOf(path, target string, own []string) string {
	paths := filepath.ToSlash(path + "\n" + target)
	for _, manager := range managers {
		if manager.path().MatchString(paths) {
			return manager.name
		}
	}
	if slices.ContainsFunc(own, func(place string) bool { return strings.Contains(paths, "/"+place+"/") }) {
		return "installer"
	}
	return "unknown"
}

// isShim reports whether a version manager decides at each start what this runs.
func isShim(path string) bool { return shimDir().MatchString(filepath.ToSlash(path)) }

var shimDir = inPath(`shims|\.?volta/bin`)
