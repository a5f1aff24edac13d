package rules

// Programs returns the names of all that a command line runs. It reports false if
// the line may do more than run them: redirect to or from a file, set a variable, or
// anything that is not understood.
func Programs(command string) (names []string, ok bool) {
	script, ok := Action{Tool: Shell, Command: command}.script()
	if !ok || len(script.files) > 0 {
		return nil, false
	}
	for _, words := range script.commands {
		if words[0].assigns || !words[0].fixed() {
			return nil, false
		}
		names = append(names, words[0].text)
	}
	return names, true
}
