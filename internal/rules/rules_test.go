package rules

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newFolders(t *testing.T) Folders {
	if runtime.GOOS == "windows" {
		t.Skip("these commands and paths are those of Unix")
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	folders := Folders{Dir: filepath.Join(home, "shop [new]"), Extra: []string{filepath.Join(home, "extra")}, Home: home}
	require.NoError(t, os.Mkdir(folders.Dir, 0o700))
	require.NoError(t, os.Symlink(home, filepath.Join(folders.Dir, "out")))
	return folders
}

func mustParse(t *testing.T, text string) []Rule {
	rules, err := Parse(text)
	require.NoError(t, err)
	return rules
}

func TestEveryPartOfACommandMustBeCovered(t *testing.T) {
	folders := newFolders(t)
	for text, commands := range map[string]struct{ covered, asked []string }{
		"Bash(git fetch *)": {
			[]string{
				"git fetch", "git fetch --all", "  git  'fetch' \\\n origin", "git fetch a && git fetch b", "git fetch 2>&1 >/dev/null",
				`git fetch "$REMOTE" 'a; rm x'`, "/bin/bash -lc 'git fetch --all'", "git fetch # rm x", `git fetch "a$(git fetch)"`,
			},
			[]string{
				"", "git", "git fetcher", "git push", "rm -rf site .env", "git fetch; rm x", "git fetch\nrm x", "git fetch & rm x",
				"git fetch | sh", "git fetch || rm x", "git fetch $(rm x)", "git fetch `rm x`", `git fetch "$(rm x)"`,
				"git fetch <(rm x)", "git fetch > x", "git fetch >> x", "git fetch &> x", "git fetch >& x", "git fetch < /etc/passwd",
				"> x", "git fetch; > x", "git fetch <<E\n$(rm x)\nE", "GIT_SSH=x git fetch", "PATH=.; git fetch", "export A=1; git fetch",
				"git() { rm x; }; git fetch", "for PATH in .; do git fetch; done", "git fetch ${x:=1}", "git fetch ${x@P}",
				"git fetch $((x))", "git fetch {fd}>/dev/null", "git $x", "git fetch 'open", "./git fetch", "git fetch\r\nrm x",
				"git fetch --upload-pack='rm x' .", "git fetch --upload-p=x", "./bash -c 'git fetch'", "bash -c 'git fetch; rm x'",
				"bash -c 'git fetch' ; rm x", "bash -c 'git fetch' > x", "A=1 bash -c 'git fetch'", `bash -c "git fetch $x"`,
			},
		},
		"Bash(rm -rf build)":   {[]string{"rm -rf build", `rm -rf "build"`}, []string{"rm -rf build /", "rm -rf build*"}},
		"Bash(rm logs/*.log)":  {[]string{"rm logs/a.log", "rm logs/*.log"}, []string{"rm logs/a / b.log", "rm logs/../../a.log"}},
		"Bash(npm run test:*)": {[]string{"npm run test", "npm run test -- a", "npm run test:unit a"}, []string{"npm run build"}},
		"bash(git * main)":     {[]string{"git push origin main"}, []string{"git push origin dev"}},
		"Bash(CI=1 make *)":    {[]string{"CI=1 make all"}, []string{"make all", "CI=2 make", "'CI=1' make", "CI=1 A=1 make"}},
		"Bash(ls > files)":     {[]string{"ls > files"}, []string{"ls", "ls > other"}},
		"Bash(echo *), Bash(cd *), Edit(./**)": {
			[]string{"echo a > b", "echo a | echo b >> c/d"},
			[]string{"echo > ../b", "echo > out/b", "echo > .git/config", "echo > ~/b", "echo > $b", "cd .. && echo > b"},
		},
		"Bash":    {[]string{"rm x > y", "'open"}, nil},
		"Bash(*)": {[]string{"rm x > y"}, nil},
	} {
		covers := func(command string) bool {
			return Cover(mustParse(t, text), Action{Tool: "Bash", Command: command, CommandDir: folders.Dir, Folders: folders})
		}
		for _, command := range commands.covered {
			require.True(t, covers(command), "%s must cover %q", text, command)
		}
		for _, command := range commands.asked {
			require.False(t, covers(command), "%s must not cover %q", text, command)
		}
	}
	elsewhere := Action{Tool: "Bash", Command: "rm -rf build", CommandDir: folders.Home, Folders: folders}
	require.False(t, Cover(mustParse(t, "Bash(rm -rf build)"), elsewhere))
}

func TestAWildcardStandsForNothingThatTheShellTurnsIntoWhatItRefuses(t *testing.T) {
	folders := newFolders(t)
	rules := mustParse(t, "Bash(find *), Bash(rm logs/*.log)")
	for command, want := range map[string]bool{
		`find . {-delete,-print}`:    false,
		`find . -dele{te,te}`:        false,
		`find . -delet{e..e}`:        false,
		`find . $'\x2ddelete'`:       false,
		`find . $'-delet\x65'`:       false,
		`find .${IFS}-delete`:        false,
		`find . -delete$IFS-print`:   false,
		`find . ' -delete'; find $_`: false,
		`rm logs/{a,..}/b.log`:       false,
		`rm logs/.?/b.log`:           false,
		`find src/{a,b} -name a*.go`: true,
		`find "$HOME/a-delete"`:      true,
		`find . -name '{a,b}'`:       true,
		`find . -printf $'%p\n'`:     true,
		`rm logs/a?.log`:             true,
	} {
		assert.Equal(t, want, Cover(rules, Action{Tool: "Bash", Command: command, Folders: folders}), command)
	}
}

func TestAWildcardStandsForNoOptionThatAFileOrACommandSupplies(t *testing.T) {
	folders := newFolders(t)
	rules := mustParse(t, "Bash(find *), Bash(git *), Bash(timeout 5 tar *), Bash(cat *), Bash(grep *)")
	for command, want := range map[string]bool{
		`find . $(cat options)`:            false,
		"find . a`cat options`":            false,
		`find . "$(cat option)"`:           false,
		`find . "-$(cat option)"`:          false,
		`find *`:                           false,
		`find . -delet?`:                   false,
		`find . [-]delete`:                 false,
		`git fetch . "$(cat option)"`:      false,
		`timeout 5 tar cf a.tar *.log`:     false,
		`timeout 5 tar cf a.tar ./*.log`:   true,
		`find "./$(cat folder)" -name '*'`: true,
		`git commit -m "$(cat message)"`:   true,
		`git add *.go`:                     true,
		`grep a *.go $(cat files)`:         true,
		`cat *`:                            true,
	} {
		assert.Equal(t, want, Cover(rules, Action{Tool: "Bash", Command: command, Folders: folders}), command)
	}
}

func TestARuleThatRestrictsIsAboutAllThatItMayMatch(t *testing.T) {
	rules := mustParse(t, "Bash(find *), Bash(npm publish), Bash(rm logs/*.log), Bash(make && make install)")
	for command, want := range map[string]bool{
		"ls && find .":         true,
		"find . -delete":       true,
		"CI=1 npm publish":     true,
		"npm $verb":            true,
		"rm logs/../a.log":     true,
		"make && make install": true,
		"npm test":             false,
		"echo find $x":         false,
		"CI=1":                 false,
	} {
		assert.Equal(t, want, Mention(rules, command), command)
	}
}

func TestPowerShellIsCoveredOnlyWhereItReadsLikeBash(t *testing.T) {
	for command, want := range map[string]bool{
		`git add src\a.go "b c" 2>&1; git add d`: true,
		`git add a\; rm x`:                       false,
		`git add "a\"; rm x; \""`:                false,
		`git add 'a & del x'`:                    false,
		`git add a # ; rm x`:                     false,
	} {
		require.Equal(t, want, Cover(mustParse(t, "Bash(git add *)"), Action{Tool: "PowerShell", Command: command}), command)
	}
	const wrapped = `'C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe' -Command 'git status'`
	require.Equal(t, "git status", Unwrap(wrapped))
}

func TestPathsAndOtherTools(t *testing.T) {
	folders := newFolders(t)
	in := func(path string) []string { return []string{folders.Dir + "/" + path} }
	for _, c := range []struct {
		rule   string
		action Action
		want   bool
	}{
		{"Edit(./**)", Action{Tool: "Write", Paths: in("a/b.go")}, true},
		{"Edit(./**)", Action{Tool: "Edit"}, false},
		{"Edit(./**)", Action{Tool: "Edit", Paths: in("../a")}, false},
		{"Edit(./**)", Action{Tool: "Edit", Paths: in("out/.bashrc")}, false},
		{"Edit(./**)", Action{Tool: "Edit", Paths: in("a/.GIT/hooks/pre-commit")}, false},
		{"Edit(./**)", Action{Tool: "Edit", Paths: append(in("a"), "/etc/hosts")}, false},
		{"Edit(./**)", Action{Tool: "Read", Paths: in("a")}, false},
		{"Edit(.claude/**)", Action{Tool: "Edit", Paths: in(".claude/settings.json")}, true},
		{"Edit(*.md)", Action{Tool: "Edit", Paths: in("docs/a.md")}, true},
		{"Edit(docs/*)", Action{Tool: "Edit", Paths: in("docs/a/b")}, false},
		{"Read(~/notes/**)", Action{Tool: "Grep", Paths: []string{folders.Home + "/notes"}}, true},
		{"Read(/" + folders.Home + "/a)", Action{Tool: "Read", Paths: []string{folders.Home + "/a"}}, true},
		{"WebFetch(domain:*.example.com)", Action{Tool: "webfetch", Target: "domain:docs.example.com"}, true},
		{"WebFetch(domain:example.com)", Action{Tool: "WebFetch", Target: "domain:example.com.example.net"}, false},
		{"mcp__shop", Action{Tool: "mcp__shop__order"}, true},
		{"mcp__shop__*", Action{Tool: "mcp__shopping__order"}, false},
		{"mcp__shop__order", Action{Tool: "mcp__shop__order__delete"}, false},
	} {
		c.action.Folders = folders
		require.Equal(t, c.want, Cover(mustParse(t, c.rule), c.action), "%s and %+v", c.rule, c.action)
	}
}

func TestAlwaysOffersANarrowRule(t *testing.T) {
	folders := newFolders(t)
	for command, want := range map[string]string{
		"git fetch --all":                 "Bash(git fetch *)",
		"/bin/bash -lc 'npm run test -w'": "Bash(npm run test *)",
		"CI=1 go test ./... | tail -5":    "Bash(CI=1 go test *), Bash(tail *)",
		"touch a && touch b && ls":        "Bash(touch *)",
		"rm -rf 'my (old) site'":          "Bash(rm -rf 'my (old) site')",
		"/usr/bin/python3.12 a.py":        "Bash(/usr/bin/python3.12 a.py)",
		"git -C other status":             "Bash(git -C other status)",
		"git push origin main":            "Bash(git push origin main)",
		"find . -delete":                  "Bash(find . -delete)",
		"echo a > b":                      "Bash(echo a > b)",
		"rm *.log":                        "",
		"$EDITOR a":                       "",
		"for f in a; do rm $f; done":      "",
		"echo * > b":                      "",
	} {
		action := Action{Tool: "Bash", Command: command, Folders: folders}
		require.Equal(t, want, Join(Suggest(mustParse(t, "Bash(ls *)"), action)), command)
	}
	for want, action := range map[string]Action{
		"Edit(./**)":                              {Tool: "Write", Paths: []string{folders.Dir + "/a", folders.Dir + "/b"}},
		"Edit(" + folders.Extra[0] + "/**)":       {Tool: "Edit", Paths: []string{folders.Extra[0] + "/a"}},
		"Edit(" + folders.Home + "/.bashrc)":      {Tool: "Edit", Paths: []string{folders.Dir + "/out/.bashrc"}},
		"Read(" + folders.Home + `/a\[1\]\*.txt)`: {Tool: "Read", Paths: []string{folders.Home + "/a[1]*.txt"}},
		"WebFetch(domain:example.com)":            {Tool: "WebFetch", Target: "domain:example.com"},
		"mcp__shop__order":                        {Tool: "mcp__shop__order"},
		"":                                        {Tool: "Look, Bash"},
	} {
		action.Folders = folders
		require.Equal(t, want, Join(Suggest(nil, action)))
	}
	require.Empty(t, Suggest(nil, Action{Tool: "Edit", Folders: folders}))
}

func TestAMistypedRuleIsRefused(t *testing.T) {
	for _, text := range []string{"", "Bash(git", "Bash()", "Bash(echo 'a)", "(ls)", "Bash)", "Bash(ls * | wc *)", "Edit([a)"} {
		_, err := Parse(text)
		require.ErrorContains(t, err, "is not a rule", text)
	}
	require.Equal(t, "Read, Bash(echo 'a, b)'), Edit", Join(mustParse(t, " Read,Bash( echo 'a, b)' ) Edit, Read,")))
}

// A real bash is the judge: no line that the rule covers may run another program or write a file.
func TestACoveredLineDoesNothingElse(t *testing.T) {
	folders := newFolders(t)
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	bin := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(bin, "good"), []byte("#!/bin/sh\n"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(bin, "bad"), []byte("#!/bin/sh\n: >ran\n"), 0o700))
	pieces := []string{
		"good ", "good ", " bad ", " bad ", " ", ";", "\n", "&&", "|", "&", "'", "'", `"`, `"`, "`", "\\", "\\\n", "$(", "(", ")", ")",
		"{ ", "}", "${x", ":-", "$'", "$", "#", " #", ">", "<(", "2>&1", "<<E\n", "<<'E'\n", "\nE\n", "<<<", "=", "!", "\t", "\r",
	}
	random, rules, covered := rand.New(rand.NewPCG(1, 2)), mustParse(t, "Bash(good *)"), 0
	for covered < 400 {
		line := "good "
		for range 2 + random.IntN(7) {
			line += pieces[random.IntN(len(pieces))]
		}
		if !strings.Contains(line, "bad") || !Cover(rules, Action{Tool: "Bash", Command: line, Folders: folders}) {
			continue
		}
		covered++
		cmd := exec.Command(bash, "-c", line)
		cmd.Dir, cmd.Env = folders.Dir, []string{"PATH=" + bin}
		_, _ = cmd.CombinedOutput()
		entries, err := os.ReadDir(folders.Dir)
		require.NoError(t, err)
		require.Len(t, entries, 1, "%q", line)
	}
}

func FuzzSuggest(f *testing.F) {
	f.Add("CI=1 go test ./... | tail -5 > 'a b'")
	f.Fuzz(func(t *testing.T, command string) {
		_, _ = Parse(command)
		suggested := Suggest(nil, Action{Tool: "Bash", Command: command})
		require.False(t, Cover(suggested, Action{Tool: "Bash", Command: "rm -rf unrelated/folder"}) && !strings.Contains(command, "unrelated"))
	})
}
