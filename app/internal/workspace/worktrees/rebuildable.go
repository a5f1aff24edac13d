package worktrees

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// madeByTools names the folders that only an installer or a compiler writes.
var madeByTools = []string{
	"node_modules", "__pycache__", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".gradle", ".tox",
}

// inPythonEnvironment names what Python's tools put at the top of one, in lower case.
var inPythonEnvironment = []string{
	"pyvenv.cfg", "cachedir.tag", ".gitignore", ".lock", "bin", "scripts", "lib", "lib64", "include", "share", "etc",
}

// rebuildable lists the ignored folders that hold no one's work.
func (c checkout) rebuildable(ctx context.Context) ([]string, error) {
	ignored, err := c.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	folders := []string{}
	for _, entry := range ignored {
		name, isFolder := strings.CutSuffix(entry, "/")
		if isFolder && isRealFolder(c.abs(name)) && isRebuildable(c.abs(name)) {
			folders = append(folders, name)
		}
	}
	return folders, err
}

func isRebuildable(folder string) bool {
	if !exists(filepath.Join(folder, "pyvenv.cfg")) {
		// A cache, such as Cargo's target, says what it is.
		return exists(filepath.Join(folder, "CACHEDIR.TAG")) || slices.Contains(madeByTools, filepath.Base(folder))
	}
	// People also make an environment in a folder of their own files, and pip keeps checkouts to edit in "src".
	entries, err := os.ReadDir(folder)
	isOther := func(entry os.DirEntry) bool {
		return !slices.Contains(inPythonEnvironment, strings.ToLower(entry.Name()))
	}
	return err == nil && !slices.ContainsFunc(entries, isOther)
}
