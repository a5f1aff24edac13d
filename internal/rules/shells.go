package rules

import (
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
)

// Only the system's own shells count: a model can name any program as its shell.
var (
	unixShell = lazyregexp.New(
		`^((/usr(/local)?|/opt/homebrew|/run/current-system/sw)?/bin/)?(bash|sh|zsh|dash) -l?c$`)
	windowsShell = lazyregexp.New(
		`(?i)^(c:\\windows\\system32\\windowspowershell\\v1\.0\\|c:\\program files\\powershell\\\d+\\)?` +
			`(powershell|pwsh)(\.exe)?( -noprofile| -nologo)* -command$`)
)

// Unwrap returns the script in a command such as /bin/bash -lc 'SCRIPT', in which
// Codex wraps every command. It returns any other command as it is.
func Unwrap(command string) string {
	command = strings.Trim(command, " \t\n")
	call := onlyCall(command)
	if call == nil || len(call.Assigns) > 0 || len(call.Args) < 3 {
		return command
	}
	words := wordsOf(call)
	if !all(words, word.fixed) {
		return command
	}
	last := len(words) - 1
	shell := textOf(words[:last])
	script := strings.Trim(words[last].text, " \t\n")
	if strings.HasPrefix(script, "-") || strings.HasPrefix(script, "+") {
		return command
	}
	if last == 2 && unixShell().MatchString(shell) ||
		windowsShell().MatchString(shell) && readsAlikeEverywhere(script) {
		return script
	}
	return command
}

// plainCommands has no character that expands, escapes or starts a comment in bash,
// PowerShell or cmd, and no operator inside quotes.
var plainCommands = lazyregexp.New(`^(` +
	`[\w ./:=,+*;&|-]|\\[\w.]|2>&1|"([\w ./:=,+*-]|\\[\w.])*"|'[\w ./:=,+*-]*'` + `)*$`)

// readsAlikeEverywhere reports whether each of those shells finds the same commands in text.
func readsAlikeEverywhere(text string) bool { return plainCommands().MatchString(text) }
