package store

import (
	"slices"
	"strings"
	"unicode"
)

// FolderKey is the same for every spelling of one folder. Transcripts come from any
// system, so the path itself tells whether letter case counts.
func FolderKey(path string) string {
	key := withSlashes(path)
	if isWindowsPath(key) {
		return strings.ToLower(key)
	}
	return key
}

// isWindowsPath takes a path with forward slashes. WSL's shares hold Linux's files.
func isWindowsPath(path string) bool {
	if strings.HasPrefix(path, "//") {
		return !strings.HasPrefix(strings.ToLower(path), "//wsl")
	}
	return len(path) > 2 && path[1:3] == ":/"
}

// withSlashes returns a folder's path with forward slashes, and one at the end.
func withSlashes(path string) string {
	return strings.TrimSuffix(strings.ReplaceAll(path, `\`, "/"), "/") + "/"
}

// within reports whether a path is one of the folders, or below one.
func within(path string, folders []string) bool {
	return path != "" && slices.ContainsFunc(folders, func(folder string) bool {
		return strings.HasPrefix(FolderKey(path), FolderKey(folder))
	})
}

// inProject picks the rows whose folder, in a column, starts or ends with the project, by
// the rules of FolderKey.
func inProject(column, project string) clause {
	dir := `(replace(` + column + `, '\', '/') || '/')`
	onWindows := `(` + dir + ` GLOB '?:/*' OR ` + dir + ` GLOB '//*' AND ` + dir + ` NOT LIKE '//wsl%')`
	exactly := `instr(` + dir + `, ?) = 1 OR substr(` + dir + `, -length(?)) = ?`
	inAnyCase := dir + ` GLOB ? OR ` + dir + ` GLOB ?`
	project = withSlashes(project)
	glob := anyCase(project)
	return clause{
		sql:  `(` + exactly + ` OR ` + onWindows + ` AND (` + inAnyCase + `))`,
		args: []any{project, "/" + project, "/" + project, glob + "*", "*/" + glob},
	}
}

// isFolder picks the rows that have a folder in a column, by the rules of FolderKey.
func isFolder(column, folder string) clause {
	if !isWindowsPath(withSlashes(folder)) {
		return clause{sql: column + ` = ?`, args: []any{folder}}
	}
	return clause{
		sql:  `rtrim(replace(` + column + `, '\', '/'), '/') || '/' GLOB ?`,
		args: []any{anyCase(withSlashes(folder))},
	}
}

// anyCase returns a GLOB pattern for a text in any letter case. LIKE knows only ASCII's.
func anyCase(text string) string {
	var glob strings.Builder
	for _, r := range text {
		lower, upper := unicode.ToLower(r), unicode.ToUpper(r)
		if lower != upper || strings.ContainsRune("*?[", r) {
			glob.WriteString("[" + string([]rune{r, lower, upper}) + "]")
		} else {
			glob.WriteRune(r)
		}
	}
	return glob.String()
}
