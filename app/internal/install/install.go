// Package install installs and updates agents, with the user's own package manager or the
// maker's installer, and never as root. It owns the promise that an install that fails, is
// cancelled or is killed leaves the old one working.
//
// npm installs beside the old version, which is replaced only once the new one starts.
// Other installers work in place, so the old files are saved first and put back afterwards.
package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-app/paddock/app/internal/linestream"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/terminal"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// A Request says what to install, and for whom.
type Request struct {
	Name  string
	Guide doctor.Guide
	// Current is the install to update. Its path is empty where there is none.
	Current doctor.Install
	Environ []string
}

// A Plan is an install that waits for the user's word.
type Plan struct {
	// Command is exactly what will run.
	Command string `json:"command"`
	// Notes say what happens before and after it.
	Notes []string `json:"notes"`
	// From is the version that is in use now, if there is one.
	From string `json:"from"`

	request Request
	spec    proc.Spec
	// replaces is set where the command changes the current install.
	replaces bool
	// At most one of these is set.
	staging *staging
	script  *script
}

// Possible reports whether there is any package or installer for an agent.
func Possible(guide doctor.Guide) bool {
	return guide.Package != "" || guide.Recipe.Python != "" || scriptAddress(guide.Recipe) != ""
}

// Prepare chooses how to install: as the current install was, else with a manager that the
// user has, else with the maker's installer. It changes nothing and uses no network.
func Prepare(ctx context.Context, r Request) (Plan, error) {
	if !Possible(r.Guide) {
		return Plan{}, problem.Invalidf("Paddock can't install %s. To do it yourself: %s", r.Name, r.Guide.Manual)
	}
	// With the path that PowerShell 7 hands down, the one in Windows finds no Get-FileHash
	// (PowerShell issue 27774), which installers and Scoop need.
	r.Environ = proc.Layer(r.Environ, map[string]*string{"PSModulePath": nil})
	plan, found := r.sameManager(ctx)
	if !found {
		var err error
		if plan, err = r.anyManager(ctx); err != nil {
			return Plan{}, err
		}
	}
	plan.request = r
	plan.From = r.Current.Version
	if r.Current.Path != "" && !plan.replaces {
		plan.Notes = append(plan.Notes, r.Current.Path+" stays as it is. Paddock uses the newest install.")
	}
	plan.Notes = append([]string{}, plan.Notes...)
	return plan, ctx.Err()
}

// plan returns one that runs the program at path. The user sees its bare name where that
// would start the same program.
func (r Request) plan(path string, args ...string) Plan {
	program, _ := locate.Find(path, r.Environ) // It has just been found there.
	shown := path
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if onPath, err := locate.Find(name, r.Environ); err == nil && onPath.Target() == program.Target() {
		shown = name
	}
	return Plan{
		Command: terminal.Command{Args: append([]string{shown}, args...)}.String(),
		spec:    program.Spec(proc.Home(r.Environ), r.Environ, args...),
	}
}

// Run carries the plan out, and checks that the agent then starts. Show gets each line of
// progress.
func (p Plan) Run(ctx context.Context, show func(line string)) error {
	r := p.request
	old, err := claim(r.Environ, r.Guide.Command)
	if err != nil {
		return err
	}
	defer old.release()
	if err := old.resume(ctx); err != nil {
		return err
	}
	if p.staging != nil {
		err = p.runStaged(ctx, old, show)
	} else {
		err = p.runInPlace(ctx, old, show)
	}
	if err == nil {
		return old.clear()
	}
	if restoreErr := old.restore(); restoreErr != nil {
		return fmt.Errorf("installing %s failed: %w. The old version could not be put back (%w), and is kept in %s",
			r.Name, err, restoreErr, old.dir)
	}
	if r.Current.Version != "" {
		return fmt.Errorf("updating %s failed: %w. Version %s is as it was", r.Name, err, r.Current.Version)
	}
	return fmt.Errorf("installing %s failed: %w", r.Name, err)
}

func (p Plan) runInPlace(ctx context.Context, old *backup, show func(string)) error {
	r := p.request
	if p.script != nil {
		defer os.RemoveAll(p.script.path)
		show("Downloading " + p.script.address)
		if err := p.script.download(ctx, r.Environ); err != nil {
			return err
		}
	}
	if p.replaces {
		if err := old.save(ctx, r.Current.Path, r.currentFiles()); err != nil {
			return err
		}
	}
	if err := linestream.Run(ctx, p.spec, nil, show); err != nil {
		return err
	}
	show("Checking that it starts")
	if p.replaces {
		return starts(ctx, r.Current.Path, r.Environ)
	}
	query := locate.Query{Names: []string{r.Guide.Command}, Places: r.Guide.Places}
	program, err := locate.Choose(ctx, query, r.Environ)
	if err != nil {
		return err
	}
	return answers(ctx, program, r.Environ)
}

// startTimeout is long, since a first start may unpack files or be scanned for viruses.
const startTimeout = 2 * time.Minute

func starts(ctx context.Context, path string, env []string) error {
	program, err := locate.Find(path, env)
	if err != nil {
		return fmt.Errorf("there is no program at %s", path)
	}
	return answers(ctx, program, env)
}

func answers(ctx context.Context, program locate.Program, env []string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errors.New("it did not answer in time"))
	defer cancel()
	out, err := proc.Capture(ctx, program.Spec(proc.Home(env), env, "--version"))
	if err == nil && !out.Exit.Success() {
		said, _, _ := strings.Cut(out.Stderr, "\n")
		err = errors.New(strings.TrimSuffix(fmt.Sprintf("status %d: %s", out.Exit.Code, said), ": "))
	}
	if err != nil {
		return fmt.Errorf("the new version does not start (%w)", err)
	}
	return nil
}
