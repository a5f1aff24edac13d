//go:build !linux

package proc

// Guard has nothing to do: Windows ends a job when its owner dies.
func Guard(string) (dismiss func()) { return func() {} }

func guardTree(Tree)   {}
func unguardTree(Tree) {}
