package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/linestream"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/internal/userfile"
)

// A prefix is a folder of npm's global packages.
type prefix string

func (p prefix) modules() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(string(p), "node_modules")
	}
	return filepath.Join(string(p), "lib", "node_modules")
}

func (p prefix) bin() string {
	if runtime.GOOS == "windows" {
		return string(p)
	}
	return filepath.Join(string(p), "bin")
}

func (p prefix) launcher(command string) string {
	if runtime.GOOS == "windows" {
		command += ".cmd"
	}
	return filepath.Join(p.bin(), command)
}

func (p prefix) writable() bool { return p != "" && canWrite(p.modules()) && canWrite(p.bin()) }

// canWrite tries the nearest folder that exists.
func canWrite(dir string) bool {
	for !exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	file, err := os.CreateTemp(dir, ".paddock-")
	if err != nil {
		return false
	}
	_ = file.Close()
	return os.Remove(file.Name()) == nil
}

// A staging is an npm install into a folder of its own. npm removes the old version before
// the new one is complete, so it never gets to work on the real one. A global package holds
// its dependencies and is linked by relative paths, so it can be moved.
type staging struct {
	temporary, final prefix
	packages         []string
}

// usableNodes returns the Node.js installs that are new enough, and the newest version of all.
func (r Request) usableNodes(ctx context.Context) (nodes []locate.Install, newest string) {
	survey, _ := locate.Look(ctx, locate.Query{Names: []string{"node"}}, r.Environ)
	for _, node := range survey.Installs {
		if node.Selected {
			newest = node.Version
		}
		if node.Version != "" && !locate.Newer(r.Guide.Recipe.Node, node.Version) {
			nodes = append(nodes, node)
		}
	}
	return nodes, newest
}

// currentPrefix returns the prefix that holds the current install, or "".
func (r Request) currentPrefix() prefix {
	if r.Current.Path == "" {
		return ""
	}
	before, _, found := strings.Cut(r.target(), "/node_modules/")
	p := prefix(filepath.FromSlash(strings.TrimSuffix(before, "/lib")))
	if !found || !exists(p.launcher(r.Guide.Command)) {
		return ""
	}
	return p
}

// withNPM takes the first Node.js that has npm, starting with that of the current install.
func (r Request) withNPM(ctx context.Context, nodes []locate.Install) (_ Plan, found bool, _ error) {
	current := r.currentPrefix()
	if beside, err := locate.Find(filepath.Join(current.bin(), "node"), nil); current != "" && err == nil {
		own := slices.IndexFunc(nodes, func(n locate.Install) bool { return n.Program.Target() == beside.Target() })
		if own >= 0 {
			nodes = append([]locate.Install{nodes[own]}, nodes...)
		} else {
			current = "" // There it would run on that Node.js, which is too old.
		}
	}
	name := filepath.Base(current.launcher("npm"))
	for _, node := range nodes {
		for _, dir := range []string{filepath.Dir(node.Path), filepath.Dir(node.Program.Target())} {
			if npm := filepath.Join(dir, name); exists(npm) {
				plan, err := r.stage(ctx, node.Path, npm, current)
				return plan, true, err
			}
		}
	}
	return Plan{}, false, nil
}

func (r Request) stage(ctx context.Context, node, npm string, current prefix) (Plan, error) {
	// Install scripts call "node", and must get this one.
	searchPath := filepath.Dir(node) + string(os.PathListSeparator) + proc.Getenv(r.Environ, "PATH")
	withNode := func(plan Plan) Plan {
		plan.spec.Env = proc.Layer(plan.spec.Env, map[string]*string{"PATH": &searchPath})
		// Windows would hand the arguments of npm.cmd to cmd.exe, which interprets them.
		cli := filepath.Join(filepath.Dir(npm), "node_modules", "npm", "bin", "npm-cli.js")
		if plan.spec.Path == npm && exists(cli) {
			plan.spec.Path = node
			plan.spec.Args = append([]string{cli}, plan.spec.Args...)
		}
		return plan
	}
	query := withNode(r.plan(npm, "config", "get", "prefix", "globalconfig", "allow-scripts"))
	config, err := npmConfig(ctx, query.spec)
	if err != nil {
		return Plan{}, err
	}
	final, notes, err := r.choosePrefix(current, prefix(config["prefix"]))
	if err != nil {
		return Plan{}, err
	}
	s := &staging{
		temporary: prefix(filepath.Join(final.modules(), ".paddock-"+r.Guide.Command)),
		final:     final,
		packages:  r.packages(),
	}
	args := append([]string{"install", "-g"}, latest(s.packages)...)
	args = append(args, "--prefix", string(s.temporary), "--loglevel=http", "--no-audit", "--no-fund")
	if exists(config["globalconfig"]) { // It may name the registry, and npm looks for it in the prefix.
		args = append(args, "--globalconfig", config["globalconfig"])
	}
	if allowed, known := config["allow-scripts"]; known && allowed != "undefined" { // From npm 12, none runs unasked.
		args = append(args, "--allow-scripts="+s.packages[0])
	}
	plan := withNode(r.plan(npm, args...))
	plan.staging = s
	plan.replaces = final == current
	plan.Notes = slices.Concat(notes, []string{"Once the new version starts, it is moved to " + final.modules() + "."})
	return plan, nil
}

func npmConfig(ctx context.Context, spec proc.Spec) (map[string]string, error) {
	spec.Env = proc.Layer(spec.Env, map[string]*string{"npm_config_update_notifier": new("false")})
	out, err := proc.Capture(ctx, spec)
	config := map[string]string{}
	for line := range strings.Lines(out.Stdout) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		config[name] = value
	}
	if err == nil && !filepath.IsAbs(config["prefix"]) {
		err = errors.New(out.Stderr)
	}
	if err != nil {
		return nil, fmt.Errorf("npm does not say where its global packages are: %w", err)
	}
	return config, nil
}

// choosePrefix falls back on a folder of the user's, in which Paddock looks for agents.
func (r Request) choosePrefix(current, usual prefix) (_ prefix, notes []string, _ error) {
	own := prefix(filepath.Join(proc.Home(r.Environ), ".local"))
	if runtime.GOOS == "windows" {
		own = prefix(filepath.Join(proc.Getenv(r.Environ, "APPDATA"), "npm"))
	}
	for _, p := range []prefix{current, usual, own} {
		if !filepath.IsAbs(string(p)) || !p.writable() || isForeign(p.launcher(r.Guide.Command)) {
			continue
		}
		if p != current && p != usual {
			notes = append(notes, "npm's global folder, "+string(usual)+", can't be used, so it goes to "+
				string(p)+". To start it in a terminal too, have "+p.bin()+" on your PATH.")
		}
		return p, notes, nil
	}
	const format = "there is no folder to install %s in: %s and %s are not writable, or hold another program named %s"
	return "", nil, problem.Invalidf(format, r.Name, usual.bin(), own.bin(), r.Guide.Command)
}

// isForeign reports whether a file is in the way that npm did not put there.
func isForeign(launcher string) bool {
	if _, err := os.Stat(launcher); err != nil {
		return false
	}
	leadsTo, err := os.Readlink(launcher)
	if err != nil && runtime.GOOS == "windows" {
		leadsTo, _ = userfile.Read(launcher, userfile.Text, 64<<10)
	}
	return !strings.Contains(leadsTo, "node_modules")
}

func (p Plan) runStaged(ctx context.Context, old *backup, show func(string)) error {
	r, s := p.request, p.staging
	if err := os.RemoveAll(string(s.temporary)); err != nil { // What a killed install left.
		return err
	}
	defer os.RemoveAll(string(s.temporary))
	if err := os.MkdirAll(s.temporary.modules(), 0o755); err != nil { //nolint:gosec // As npm makes it.
		return err
	}
	if err := linestream.Run(ctx, p.spec, nil, show); err != nil {
		return err
	}
	show("Checking that it starts")
	if err := starts(ctx, s.temporary.launcher(r.Guide.Command), p.spec.Env); err != nil {
		return err
	}
	moves, err := s.moves()
	if err != nil {
		return err
	}
	var replaced []string
	for _, m := range moves {
		replaced = append(replaced, m.to)
	}
	launcher := s.final.launcher(r.Guide.Command)
	if err := old.save(ctx, launcher, replaced); err != nil {
		return err
	}
	for _, m := range moves {
		if err := replace(m.from, m.to); err != nil {
			return fmt.Errorf("%w; if %s is running, close it", err, r.Name)
		}
	}
	return starts(ctx, launcher, r.Environ)
}

type move struct{ from, to string }

// moves lists the packages, and then their launchers.
func (s *staging) moves() (moves []move, _ error) {
	for _, name := range s.packages {
		moves = append(moves, move{
			from: filepath.Join(s.temporary.modules(), name), to: filepath.Join(s.final.modules(), name),
		})
	}
	launchers, err := os.ReadDir(s.temporary.bin())
	for _, launcher := range launchers {
		if launcher.IsDir() {
			continue
		}
		to := filepath.Join(s.final.bin(), launcher.Name())
		if isForeign(to) {
			return nil, fmt.Errorf("%s is another program's, and is in the way", to)
		}
		moves = append(moves, move{from: filepath.Join(s.temporary.bin(), launcher.Name()), to: to})
	}
	return moves, err
}
