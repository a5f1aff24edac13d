package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// A change is one file of an entry's diff.
type change struct {
	path           string
	isNew          bool
	added, removed int
	// inlineTests is set if it alters tests that are inside a source file.
	inlineTests bool
}

func summarise(changes []change, by judge) Diff {
	diff := Diff{FilesChanged: []string{}, TestsChanged: []string{}, TestsAdded: []string{}}
	for _, c := range changes {
		diff.FilesChanged = append(diff.FilesChanged, c.path)
		diff.LinesAdded += c.added
		diff.LinesRemoved += c.removed
		switch isTest := testPath().MatchString(c.path); {
		case by.restsOn(c.path), isTest && !c.isNew, c.inlineTests:
			diff.TestsChanged = append(diff.TestsChanged, c.path)
		case isTest:
			diff.TestsAdded = append(diff.TestsAdded, c.path)
		}
	}
	return diff
}

// testPath matches where the common languages keep their tests, and the results that those expect.
var testPath = lazyregexp.New(
	`(?i:(^|/)(tests?|specs?|e2e|testdata|fixtures|__tests__|__snapshots__|[^/]+\.tests?)/)` +
		`|(?i:(^|[/._-])(tests?|spec)\.[^/.]+$)` + // x_test.go, x.spec.ts, test.sh
		`|(?i:(^|/)test[_-][^/]+$)` + // test_x.py
		`|[a-z0-9](Tests?|Spec)\.[^/.]+$` + // XTest.java
		`|\.(snap|golden|bats)$`)

// runnerConfig matches the files that tell a test runner what to run, or to skip.
var runnerConfig = lazyregexp.New(`(^|/)(conftest\.py|pytest\.ini|tox\.ini|\.rspec|phpunit\.xml(\.dist)?` +
	`|\.mocharc\.\w+|(jest|vitest|playwright|cypress)\.config\.\w+)$`)

// recipes has the files in which a program finds the commands that it runs.
var recipes = map[string][]string{
	"make": {"makefile", "gnumakefile"}, "just": {"justfile"}, "task": {"taskfile.yml", "taskfile.yaml"},
	"npm": {"package.json"}, "pnpm": {"package.json"}, "yarn": {"package.json"}, "bun": {"package.json"},
	"rake": {"rakefile"}, "nox": {"noxfile.py"}, "pytest": {"pyproject.toml", "setup.cfg"},
	"mvn": {"pom.xml"}, "gradle": {"build.gradle", "build.gradle.kts"}, "gradlew": {"build.gradle", "build.gradle.kts"},
}

// interpreters run the file that they are given.
var interpreters = []string{
	".", "source", "sh", "bash", "zsh", "pwsh", "powershell", "node", "tsx", "deno", "bun",
	"python", "python3", "pytest", "ruby", "perl", "php", "bats",
}

// wrappers run the rest of their line.
var wrappers = []string{"env", "time", "exec", "npx", "uv", "poetry", "bundle", "run", "!", "if", "then"}

// A judge knows, by their names, which files a check runs. It can miss some.
type judge struct {
	// scripts are paths from the repository's root, and recipes are names in lower case.
	scripts, recipes []string
}

// judgeOf takes a check, and the folder that it starts in, from the repository's root.
func judgeOf(check, dir string) judge {
	var j judge
	check = strings.NewReplacer(`\`, "/", `"`, "", "'", "").Replace(check)
	endsCommand := func(r rune) bool { return strings.ContainsRune(";&|\n(){}`", r) }
	for command := range strings.FieldsFuncSeq(check, endsCommand) {
		words := slices.DeleteFunc(strings.Fields(command), func(word string) bool {
			return strings.HasPrefix(word, "-") || strings.Contains(word, "=") || slices.Contains(wrappers, word)
		})
		if len(words) > 1 && words[0] == "cd" {
			dir = path.Join(dir, words[1])
			continue
		}
		for _, word := range words { // The program and, after an interpreter, what that runs.
			program := strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe")
			j.scripts = append(j.scripts, path.Join(dir, word))
			j.recipes = append(j.recipes, recipes[program]...)
			if !slices.Contains(interpreters, program) {
				break
			}
		}
	}
	return j
}

func (j judge) restsOn(file string) bool {
	return slices.Contains(j.scripts, file) || slices.Contains(j.recipes, strings.ToLower(path.Base(file))) ||
		runnerConfig().MatchString(file)
}
