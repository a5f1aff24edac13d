package bash

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// An invocation hands a command to a shell. Where the shell is known, that is
// never on the command line, which has a size limit and which others can read.
type invocation struct {
	args []string
	// env has the variables to set, or with nil to unset.
	env map[string]*string
	// The shell takes in all of stdin first, so the command finds it at its end.
	stdin string
	// file is removed afterwards.
	file string
}

// powerShell reads and writes UTF-8, and exits as its last command did.
const powerShell = `[Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new(); ` +
	`$ProgressPreference = 'SilentlyContinue'; ` +
	`Invoke-Expression ([IO.StreamReader]::new([Console]::OpenStandardInput()).ReadToEnd() + ` +
	`[char]10 + '$paddockSucceeded = $?') | Out-Default; ` +
	`if ($paddockSucceeded -eq $false) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }`

var powerShellArgs = []string{"-NoProfile", "-NonInteractive", "-Command", powerShell}

func invoke(shell, command string) (invocation, error) {
	switch bareName(filepath.Base(shell)) {
	case "bash", "sh", "dash", "zsh", "ksh", "ash":
		return invocation{args: []string{"-c", `eval "$(command -p cat 2>/dev/null || cat)"`}, stdin: command}, nil
	case "pwsh":
		return invocation{args: powerShellArgs, stdin: command}, nil
	case "powershell": // With the path that PowerShell 7 hands down, it would load modules that it can't use.
		return invocation{args: powerShellArgs, env: map[string]*string{"PSModulePath": nil}, stdin: command}, nil
	case "cmd":
		return batchFile(command)
	default:
		return invocation{args: []string{"-c", command}}, nil
	}
}

// batchFile is the only way in which cmd takes several lines. The file's path
// goes in a variable, since cmd has quoting rules of its own for its command line.
func batchFile(command string) (invocation, error) {
	file, err := os.CreateTemp("", "paddock-*.cmd")
	if err != nil {
		return invocation{}, err
	}
	script := "@echo off\nchcp 65001 >nul\n" + strings.ReplaceAll(command, "\r\n", "\n") + "\nexit /b %errorlevel%\n"
	_, err = file.WriteString(strings.ReplaceAll(script, "\n", "\r\n"))
	return invocation{
		args: []string{"/d", "/c", "%PADDOCK_SCRIPT%"},
		env:  map[string]*string{"PADDOCK_SCRIPT": new(`"` + file.Name() + `"`)},
		file: file.Name(),
	}, errors.Join(err, file.Close())
}
