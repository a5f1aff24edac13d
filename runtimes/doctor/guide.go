package doctor

import (
	"context"

	"github.com/paddock-app/paddock/runtimes"
)

// A Guided runtime says how its agent is installed and signed in to.
type Guided interface {
	Guide() Guide
}

// A Guide is what a host needs to know to set an agent up.
type Guide struct {
	// Command is the agent's name on PATH.
	Command string
	// Places are the folders below the home folder that its maker's installer uses.
	Places []string
	// Package is its name in npm's registry, if it is there.
	Package string
	Recipe  Recipe
	// Manual says how to install it by hand.
	Manual string
	Login  LoginFlow
	// Keys are the variables from which it takes an API key, the usual one first.
	Keys []string
	// KeyAddress is the variable that sends the first of those to another address.
	KeyAddress string
	// LocalEnv, if set, returns the config's env with which it uses a model of a local server,
	// such as http://localhost:11434.
	LocalEnv func(address, model string) map[string]any
	// OnRequest keeps it out of lists unless it is installed or asked for.
	OnRequest bool
}

// A Recipe names what an agent's maker publishes, beside its npm package.
type Recipe struct {
	// Node is the oldest Node.js that the npm package works with, such as "22.19.0".
	Node string
	// With lists npm packages that must be installed along with it.
	With []string
	// Variants are npm packages of its other major versions. An update stays with the
	// package that is installed.
	Variants []string
	// Python is its name on PyPI, and PythonVersion the Python that it needs.
	Python, PythonVersion string
	// Script and WindowsScript are the addresses of the maker's standalone installers,
	// for bash and for PowerShell. ScriptEnv keeps them from asking questions.
	Script, WindowsScript string
	ScriptEnv             map[string]string
}

// A LoginFlow is an agent's own way to sign in. Its zero value means that there is none.
type LoginFlow struct {
	// Args make the agent's program sign in.
	Args []string
	// Program, if set, is the command to start in place of the agent's.
	Program string
	Kind    LoginKind
	// Hint is what the user should know first, such as "Type /auth.".
	Hint string
}

// An Authenticator signs in over its agent's protocol, in place of a [LoginFlow]'s command.
// It calls open with the address for the user's browser, and returns once they are done there.
type Authenticator interface {
	SignIn(ctx context.Context, setup runtimes.Setup, open func(address string)) error
}

// A LoginKind says what a sign-in needs.
type LoginKind string

// The kinds of sign-in.
const (
	// InTerminal needs a terminal, as for a menu.
	InTerminal LoginKind = "terminal"
	// InBrowser needs none: it prints an https address, and exits once the user is done there.
	InBrowser LoginKind = "browser"
	// InBrowserWithCode also reads a code that the user may get there, as a line on stdin.
	InBrowserWithCode LoginKind = "browser-code"
)
