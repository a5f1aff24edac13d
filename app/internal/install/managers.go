package install

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/userfile"
)

// These find, in the path of an installed program, the folder that its manager replaces.
// The last group is the manager's name for it.
var (
	inHomebrew = lazyregexp.New(`^(.*/(Cellar|Caskroom)/([^/]+))/`)
	inWinget   = lazyregexp.New(`(?i)^(.*/WinGet/Packages/([^/_]+)_[^/]+)/`)
	inVenv     = lazyregexp.New(`^(.*/(?:pipx/venvs|uv/tools)/[^/]+)/`)
	inModules  = lazyregexp.New(`^(.*?/(?:node_modules|\.pnpm))/`)
	inScoop    = lazyregexp.New(`(?i)[\\/]apps[\\/]([^\\/]+)[\\/]`)
)

// target returns the file that the current install really is, with forward slashes.
func (r Request) target() string {
	program, err := locate.Find(r.Current.Path, r.Environ)
	if err == nil {
		return filepath.ToSlash(program.Target())
	}
	if link, err := os.Readlink(r.Current.Path); err == nil && !filepath.IsAbs(link) { // It leads nowhere.
		return filepath.ToSlash(filepath.Join(filepath.Dir(r.Current.Path), link))
	}
	return filepath.ToSlash(r.Current.Path)
}

// packages returns the npm packages to install, the agent's own first.
func (r Request) packages() []string {
	own := r.Guide.Package
	if r.Current.Path != "" {
		target := r.target()
		for _, variant := range r.Guide.Recipe.Variants {
			if strings.Contains(target, "/node_modules/"+variant+"/") {
				own = variant
			}
		}
	}
	return append([]string{own}, r.Guide.Recipe.With...)
}

func latest(packages []string) (args []string) {
	for _, name := range packages {
		args = append(args, name+"@latest")
	}
	return args
}

// sameManager plans an update by the manager of the current install, if that is still there.
func (r Request) sameManager(ctx context.Context) (plan Plan, found bool) {
	switch manager := r.Current.Manager; manager {
	case "installer":
		plan, found = r.withScript()
	case "pnpm", "bun", "yarn", "volta", "uv", "pipx", "winget", "scoop":
		plan, found = r.with(ctx, manager)
	case "homebrew":
		plan, found = r.with(ctx, "brew")
	}
	plan.replaces = found
	return plan, found
}

// anyManager says precisely what is needed if there is no way.
func (r Request) anyManager(ctx context.Context) (Plan, error) {
	var others []string
	var needs string
	if r.Guide.Package != "" {
		nodes, newest := r.usableNodes(ctx)
		if plan, found, err := r.withNPM(ctx, nodes); found || err != nil {
			return plan, err
		}
		needs = r.describeNodeNeed(newest, len(nodes) > 0)
		if len(nodes) > 0 {
			others = []string{"pnpm", "bun", "yarn"}
		}
	} else {
		others = []string{"uv", "pipx"}
		needs = "uv (https://docs.astral.sh/uv/) or pipx, and neither was found"
	}
	for _, manager := range others {
		if plan, found := r.with(ctx, manager); found {
			return plan, nil
		}
	}
	if plan, found := r.withScript(); found {
		return plan, nil
	}
	return Plan{}, problem.Invalidf("%s needs %s. Install that, and try again", r.Name, needs)
}

func (r Request) describeNodeNeed(newest string, newEnough bool) string {
	node := "Node.js"
	if least := r.Guide.Recipe.Node; least != "" {
		node += " " + strings.TrimSuffix(strings.TrimSuffix(least, ".0"), ".0") + " or later"
	}
	switch {
	case newEnough:
		return "npm, which your Node.js " + newest + " came without"
	case newest != "":
		return node + " (https://nodejs.org), and yours is " + newest
	default:
		return node + " (https://nodejs.org), which was not found"
	}
}

// with plans an install by a manager other than npm, if the user has it.
func (r Request) with(ctx context.Context, manager string) (_ Plan, found bool) {
	survey, _ := locate.Look(ctx, locate.Query{Names: []string{manager}}, r.Environ)
	i := slices.IndexFunc(survey.Installs, func(i locate.Install) bool { return i.First && !i.Broken })
	if i < 0 {
		i = slices.IndexFunc(survey.Installs, func(i locate.Install) bool { return !i.Broken })
	}
	if i < 0 {
		return Plan{}, false
	}
	args := r.arguments(manager, survey.Installs[i].Version)
	if args == nil {
		return Plan{}, false
	}
	return r.plan(survey.Installs[i].Path, args...), true
}

// arguments returns nil if the manager has no package for the agent.
func (r Request) arguments(manager, version string) []string {
	switch manager {
	case "uv", "pipx":
		return r.pythonArguments(manager)
	case "brew":
		found := inHomebrew().FindStringSubmatch(r.target())
		if found == nil {
			return nil
		}
		if found[2] == "Caskroom" {
			return []string{"upgrade", "--cask", found[3]}
		}
		return []string{"upgrade", "--formula", found[3]}
	case "winget":
		if found := inWinget().FindStringSubmatch(r.target()); found != nil {
			return []string{"upgrade", "--exact", "--id", found[2], "--disable-interactivity"}
		}
	case "scoop":
		shim := strings.TrimSuffix(r.Current.Path, filepath.Ext(r.Current.Path)) + ".shim"
		text, _ := userfile.Read(shim, userfile.Text, 64<<10)
		if found := inScoop().FindStringSubmatch(text); found != nil {
			return []string{"update", found[1]}
		}
	default:
		return r.nodeArguments(manager, version)
	}
	return nil
}

func (r Request) pythonArguments(manager string) []string {
	recipe := r.Guide.Recipe
	switch {
	case recipe.Python == "":
		return nil
	case manager == "uv":
		python := cmp.Or(recipe.PythonVersion, "3")
		return []string{"tool", "install", "--upgrade", "--python", python, recipe.Python}
	case r.Current.Manager == "pipx":
		return []string{"upgrade", recipe.Python}
	default:
		return []string{"install", recipe.Python}
	}
}

// nodeArguments let the agent's own install script run, which puts its binary in place.
func (r Request) nodeArguments(manager, version string) []string {
	if r.Guide.Package == "" {
		return nil
	}
	packages := r.packages()
	var args []string
	switch manager {
	case "pnpm":
		args = []string{"add", "-g"}
		if !locate.Newer("10.4.0", version) {
			args = append(args, "--allow-build="+packages[0])
		}
	case "bun":
		args = []string{"add", "-g", "--trust"}
	case "yarn":
		args = []string{"global", "add"}
	default:
		args = []string{"install"}
	}
	return append(args, latest(packages)...)
}

// currentFiles lists what an installer that works in place may break. Volta and Scoop
// unpack a new version beside the old, so for them that is only the launcher.
func (r Request) currentFiles() []string {
	launcher, target := r.Current.Path, r.target()
	paths := []string{launcher}
	folder := ""
	for _, pattern := range []func() *regexp.Regexp{inHomebrew, inWinget, inVenv, inModules} {
		if found := pattern().FindStringSubmatch(target); found != nil && folder == "" {
			folder = filepath.FromSlash(found[1])
		}
	}
	switch {
	case r.Current.Manager == "installer":
		return append(paths, r.installerFolder(target))
	case folder != "":
		return append(paths, folder)
	case r.Current.Manager == "pnpm": // Its launcher is a script.
		home := strings.TrimSuffix(filepath.Dir(launcher), string(filepath.Separator)+"bin")
		return append(paths, filepath.Join(home, "global"))
	}
	return append(paths, filepath.FromSlash(target))
}

// installerFolder returns the maker's own folder around a program, or else the program. A
// bin folder may hold other programs, and one right in the home folder the user's settings.
func (r Request) installerFolder(target string) string {
	for _, place := range r.Guide.Places {
		before, _, inside := strings.Cut(target, "/"+place+"/")
		if inside && strings.Contains(place, "/") && !strings.HasSuffix(place, "/bin") {
			return filepath.FromSlash(before + "/" + place)
		}
	}
	return filepath.FromSlash(target)
}
