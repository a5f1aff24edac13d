package pyfunc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

const choosePython = "Install Python 3.8 or later, or name an interpreter in the config's python."

// findPython also reports whether the interpreter may be the working folder's own.
func findPython(setup runtimes.Setup) (_ locate.Program, ofProject bool, err error) {
	chosen := configOf(setup).Python
	if chosen == "" {
		chosen = virtualPython(setup.Dir)
		ofProject = chosen != ""
	} else if filepath.Base(chosen) != chosen && !filepath.IsAbs(chosen) && !strings.HasPrefix(chosen, "~") {
		chosen, ofProject = filepath.Join(setup.Dir, chosen), true
	}
	names := []string{"python3", "python"}
	if runtime.GOOS == "windows" {
		names = []string{"py", "python"} // Where Python is missing, the latter opens the Store.
	}
	program, err := locate.Find(names[0], setup.Environ, locate.Override{Source: "python", Value: chosen})
	if errors.Is(err, locate.ErrNotFound) {
		program, err = locate.Find(names[1], setup.Environ)
	}
	return program, ofProject, err
}

// virtualPython looks for a virtual environment in dir, and in the root of its repository.
func virtualPython(dir string) string {
	for _, project := range []string{dir, repositoryOf(dir)} {
		for _, name := range []string{".venv", "venv"} {
			for _, python := range []string{"bin/python", "Scripts/python.exe"} {
				// A link that leads nowhere counts, so that a broken environment is an error.
				if _, err := os.Lstat(filepath.Join(project, name, python)); err == nil {
					return filepath.Join(project, name, python)
				}
			}
		}
	}
	return ""
}

// repositoryOf returns dir itself if no repository is around it.
func repositoryOf(dir string) string {
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, ".git")); err == nil {
			return root
		}
	}
	return dir
}

func (adapter) Check(ctx context.Context, setup runtimes.Setup) doctor.Report {
	python, ofProject, err := findPython(setup)
	found := doctor.Check{Name: "Executable", Status: doctor.OK, Detail: python.Path}
	if err != nil {
		found.Status = doctor.Fail
		found.Detail = err.Error() + "."
		found.Reason = doctor.NotOnPath
		found.Fix = choosePython
	}
	if errors.Is(err, locate.ErrBadOverride) {
		found.Reason = doctor.OverrideInvalid
	}
	if err != nil || ofProject { // A probe starts nothing that a folder brings.
		return doctor.Report{Checks: []doctor.Check{found}}
	}
	said, _ := proc.Capture(ctx, python.Spec(os.TempDir(), setup.Environ, "--version"))
	version, ok := strings.CutPrefix(said.Stdout, "Python ")
	if !ok {
		return doctor.Report{Checks: []doctor.Check{found, {
			Name: "Version", Status: doctor.Fail, Reason: doctor.VersionProbeFailed, Fix: choosePython,
			Detail: strings.TrimSpace("It is not a working Python 3. " + said.Stderr),
		}}}
	}
	return doctor.Report{
		Version: version,
		Sources: []string{python.Path},
		Checks:  []doctor.Check{found, {Name: "Version", Status: doctor.OK, Detail: version}},
	}
}
