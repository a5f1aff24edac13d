package rules

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/repo"
)

// Suggest returns the narrow rules that "always" would add to those in force, so that
// they cover the action. It returns nothing where no such rules can be written.
func Suggest(inForce []Rule, action Action) []Rule {
	var suggested []Rule
	switch tool := Family(action.Tool); tool {
	case Shell:
		suggested = suggestForCommand(inForce, action)
	case Edit, Read:
		for _, path := range action.Paths {
			pattern := patternForPath(tool, Resolve(path), action.Folders)
			suggested = append(suggested, Rule{Tool: tool, Pattern: pattern})
		}
	default:
		suggested = []Rule{{Tool: tool, Pattern: escapeGlob(action.Target)}}
	}
	// The user is shown text, so only what that text says may be granted.
	shown, err := Parse(Join(suggested))
	asMeant := all(shown, func(rule Rule) bool { return slices.Contains(suggested, rule) })
	if err != nil || !asMeant || !Cover(slices.Concat(inForce, shown), action) {
		return nil
	}
	return shown
}

// noPattern is refused by Parse. An empty pattern would stand for the whole tool.
const noPattern = "("

var globCharacters = lazyregexp.New(`[*?\[\]{}\\]`)

func escapeGlob(text string) string { return globCharacters().ReplaceAllString(text, `\$0`) }

func patternForPath(tool, path string, folders Folders) string {
	if path == "" {
		return noPattern
	}
	dir := folders.Holding(path)
	relative, _ := filepath.Rel(dir, path)
	switch {
	case dir == "" || repo.CoversOnlyItself(dir, folders.Home) || tool == Edit && Guarded(relative):
		return escapeGlob(filepath.ToSlash(path))
	case dir == folders.Dir:
		return "./**"
	default:
		return escapeGlob(filepath.ToSlash(dir)) + "/**"
	}
}

// mostRules keeps a suggestion short enough to be read.
const mostRules = 5

func suggestForCommand(inForce []Rule, action Action) []Rule {
	script, ok := action.script()
	if !ok {
		return nil
	}
	patterns, _ := patternsFor(inForce, Shell)
	var suggested []Rule
	for _, command := range script.commands {
		if surely.matchAny(patterns, command) {
			continue
		}
		pattern := patternForCommand(command)
		patterns = append(patterns, pattern)
		suggested = append(suggested, Rule{Tool: Shell, Pattern: pattern})
		if len(suggested) > mostRules {
			return nil
		}
	}
	if whole := Unwrap(action.Command); len(script.files) > 0 && !strings.ContainsAny(whole, "*\n") {
		return []Rule{{Tool: Shell, Pattern: whole}}
	}
	return suggested
}

// patternForCommand keeps the program and its subcommands, and leaves the arguments
// open. It keeps every word where open arguments would allow anything at all.
func patternForCommand(command []word) string {
	kept, open := wordsToKeep(command)
	var texts []string
	for _, w := range command[:kept] {
		name, text := "", w.text
		if w.assigns {
			end := strings.IndexByte(text, '=') + 1
			name, text = text[:end], text[end:]
		}
		quoted, err := syntax.Quote(text, syntax.LangPOSIX)
		if err != nil || !w.fixed() {
			return noPattern
		}
		texts = append(texts, name+quoted)
	}
	if open {
		texts = append(texts, "*")
	}
	return strings.Join(texts, " ")
}

var (
	subcommand = lazyregexp.New(`^[a-zA-Z][\w:-]*$`)
	version    = lazyregexp.New(`(?i)[\d.]*(\.exe)?$`)
)

func wordsToKeep(command []word) (n int, open bool) {
	start := slices.IndexFunc(command, func(w word) bool { return !w.assigns })
	if start < 0 || slices.ContainsFunc(command, word.mayRunAnother) {
		return len(command), false
	}
	name := strings.ToLower(version().ReplaceAllString(path.Base(command[start].text), ""))
	n = start + 1
	for slices.Contains(takesSubcommand, name) {
		if n == len(command) || !subcommand().MatchString(command[n].text) {
			return len(command), false
		}
		name += " " + command[n].text
		n++
	}
	if slices.Contains(neverOpen, name) {
		return len(command), false
	}
	return n, true
}

func list(text string) []string { return regexp.MustCompile(`,\s*`).Split(text, -1) }

var takesSubcommand = list(`git, git stash, git remote, git worktree, git submodule, gh, gh pr, gh issue, gh run,
	gh repo, gh release, npm, npm run, npx, pnpm, pnpm run, pnpm exec, yarn, yarn run, bun, bun run, bunx, deno,
	deno task, go, go mod, cargo, make, just, task, pip, uv, uv pip, poetry, bundle, composer, dotnet, mvn, gradle,
	gradlew, docker, docker compose, podman, kubectl, helm, terraform, apt, apt-get, dnf, brew, systemctl, hg, jj, svn`)

// neverOpen lists what runs other commands, destroys data or sends it away.
var neverOpen = list(`sh, bash, zsh, dash, fish, ksh, pwsh, powershell, cmd, busybox, python, py, node, ruby, perl,
	php, lua, java, awk, gawk, sed, eval, exec, source, command, builtin, trap, alias, set, read, printf, env, sudo,
	su, doas, xargs, nohup, nice, time, timeout, watch, setsid, stdbuf, flock, strace, parallel, uvx, pipx, paddock,
	cd, pushd, rm, rmdir, del, remove-item, mv, cp, ln, dd, tee, install, truncate, shred, chmod, chown, tar, unzip,
	kill, pkill, killall, crontab, ssh, scp, rsync, curl, wget, nc, socat, psql, mysql, sqlite, aws, gcloud, az,
	git push, git reset, git clean, git checkout, git restore, git rebase, git config, git clone, git bisect, git rm,
	git branch, git submodule foreach, gh api, npm exec, npm x, pnpm dlx, yarn dlx, yarn exec, bun x, deno run,
	deno eval, go run, go tool, go env, uv run, uv tool, poetry run, bundle exec, docker run, docker exec,
	docker compose run, docker compose exec, podman run, podman exec, kubectl exec, kubectl delete, `)
