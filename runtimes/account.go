package runtimes

import (
	"fmt"
	"os"
)

// An Account is a config folder of an agent's own, with its sign-in, settings and
// transcripts. The zero value is the one that the agent uses by default.
type Account struct {
	// Name is recorded with the session, which stays on this account.
	Name string
	Dir  string
}

// An AccountHolder is a Runtime that can be given an [Account].
type AccountHolder interface {
	// ConfigFolder returns the variable that names the folder, and the usual folder's
	// name in the home.
	ConfigFolder() (variable, usual string)
	// OtherLogins names the variables that would silently take the place of a folder's sign-in.
	OtherLogins(dir string) []string
}

// env returns the layer that puts a runtime's process on the account.
func (a Account) env(runtime *entry) (Env, error) {
	if a.Dir == "" {
		return nil, nil
	}
	holder, ok := runtime.Runtime.(AccountHolder)
	if !ok {
		return nil, fmt.Errorf("%s has no accounts", runtime.Name)
	}
	if info, err := os.Stat(a.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the folder of the account %q is missing: create %s, or remove the account",
			a.Name, a.Dir)
	}
	variable, _ := holder.ConfigFolder()
	env := Env{variable: &a.Dir}
	for _, name := range holder.OtherLogins(a.Dir) {
		env[name] = nil
	}
	return env, nil
}
