package proc

import "sync"

// endCommand is the hidden command with which a guard ends the trees of a dead process.
const endCommand = "end-trees"

// EndTrees reports whether the arguments are a guard's, and if so ends the trees that
// they name.
func EndTrees(args []string) bool {
	if len(args) < 2 || args[0] != endCommand {
		return false
	}
	var ending sync.WaitGroup
	for _, name := range args[1:] {
		ending.Go(Tree(name).End)
	}
	ending.Wait()
	return true
}
