//go:build !windows

package installer

// Step reports that the arguments name no step: other systems have package managers.
func Step([]string) (status int, ok bool) { return 0, false }
