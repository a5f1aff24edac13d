package transcript

import "strings"

// configFolder starts the only entry in the environment of a place that ConfigAt made.
const configFolder = "agent's config folder="

// ConfigAt returns the place of an agent's own config folder, such as a copy of
// ~/.claude under any name.
func ConfigAt(dir string) Place { return Place{Environ: []string{configFolder + dir}} }

// AccountAt returns the place of the config folder of one agent's named account.
func AccountAt(agent, account, dir string) Place {
	place := ConfigAt(dir)
	place.Agent, place.Account = agent, account
	return place
}

// ConfigDir returns the folder that was given to [ConfigAt]. For any other place it
// returns usual, the folder that the agent would use there.
func (p Place) ConfigDir(usual string) string {
	if len(p.Environ) != 1 {
		return usual
	}
	if dir, ok := strings.CutPrefix(p.Environ[0], configFolder); ok {
		return dir
	}
	return usual
}
