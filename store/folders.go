package store

import (
	"strings"
	"unicode"

	"github.com/paddock-app/paddock/internal/folders"
)

// inProject picks the rows whose folder, in a column, starts or ends with the project, by
// the rules of [folders.Key].
func inProject(column, project string) clause {
	dir := `(replace(` + column + `, '\', '/') || '/')`
	onWindows := `(` + dir + ` GLOB '?:/*' OR ` + dir + ` GLOB '//*' AND ` + dir + ` NOT LIKE '//wsl%')`
	exactly := `instr(` + dir + `, ?) = 1 OR substr(` + dir + `, -length(?)) = ?`
	inAnyCase := dir + ` GLOB ? OR ` + dir + ` GLOB ?`
	project = folders.WithSlashes(project)
	glob := anyCase(project)
	return clause{
		sql:  `(` + exactly + ` OR ` + onWindows + ` AND (` + inAnyCase + `))`,
		args: []any{project, "/" + project, "/" + project, glob + "*", "*/" + glob},
	}
}

// isFolder picks the rows that have a folder in a column, by the rules of [folders.Key].
func isFolder(column, folder string) clause {
	if !folders.IgnoresCase(folder) {
		return clause{sql: column + ` = ?`, args: []any{folder}}
	}
	return clause{
		sql:  `rtrim(replace(` + column + `, '\', '/'), '/') || '/' GLOB ?`,
		args: []any{anyCase(folders.WithSlashes(folder))},
	}
}

// anyCase returns a GLOB pattern for a text in any letter case. LIKE knows only ASCII's.
func anyCase(text string) string {
	var glob strings.Builder
	for _, r := range text {
		lower := unicode.ToLower(r)
		upper := unicode.ToUpper(r)
		if lower != upper || strings.ContainsRune("*?[", r) {
			glob.WriteString("[" + string([]rune{r, lower, upper}) + "]")
		} else {
			glob.WriteRune(r)
		}
	}
	return glob.String()
}
