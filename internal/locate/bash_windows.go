package locate

import (
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/sys/windows/registry"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
)

// wslLauncher matches the folders whose bash.exe would run a command in another
// system, with other files and out of reach of a Job Object.
var wslLauncher = lazyregexp.New(`(?i)\\(system32|sysnative|syswow64|windowsapps)$`)

// Bash finds Git for Windows' bash, else another on PATH, but never WSL's.
func Bash(env []string) (Program, error) {
	dirs := slices.DeleteFunc(pathDirs(env), func(dir string) bool {
		return wslLauncher().MatchString(filepath.Clean(dir))
	})
	if path := lookIn(append(gitBins(env), dirs...), "bash.exe"); path != "" {
		return Program{Path: path}, nil
	}
	return Program{}, fmt.Errorf("the bash of Git for Windows %w", ErrNotFound)
}

// gitBins returns where Git's bin folder may be. The bash there, unlike the one
// in usr\bin, puts Git's own tools on PATH.
func gitBins(env []string) (dirs []string) {
	if git := lookPath("git.exe", env); git != "" { // It is in cmd, bin or mingw64\bin.
		dirs = append(dirs, filepath.Join(git, `..\..\bin`), filepath.Join(git, `..\..\..\bin`))
	}
	for _, place := range [][2]string{
		{"ProgramFiles", `Git\bin`}, {"LOCALAPPDATA", `Programs\Git\bin`},
		{"SCOOP", `apps\git\current\bin`}, {"USERPROFILE", `scoop\apps\git\current\bin`},
	} {
		dirs = append(dirs, filepath.Join(proc.Getenv(env, place[0]), place[1]))
	}
	for _, root := range []registry.Key{registry.CURRENT_USER, registry.LOCAL_MACHINE} {
		if key, err := registry.OpenKey(root, `Software\GitForWindows`, registry.QUERY_VALUE); err == nil {
			installed, _, _ := key.GetStringValue("InstallPath")
			dirs = append(dirs, filepath.Join(installed, "bin"))
			_ = key.Close()
		}
	}
	// Any user may create C:\bin, which is what a git.exe near the root leads to.
	return slices.DeleteFunc(dirs, func(dir string) bool {
		return !filepath.IsAbs(dir) || filepath.Dir(dir) == filepath.VolumeName(dir)+`\`
	})
}
