//go:build !windows

package locate

// Bash finds bash.
func Bash(env []string) (Program, error) { return Find("bash", env) }
