package cli

import (
	"runtime"
	"runtime/debug"
	"slices"
)

// collectLess lets a command that has little to do end before its first garbage
// collection, which would take a tenth of its time. It can't wait for cobra, whose
// set-up would start that collection.
func collectLess(args []string) {
	const seldom = 400
	startsWith := func(words ...string) bool { return slices.Equal(args[:min(len(args), len(words))], words) }
	switch {
	case startsWith("history", "list"), startsWith("history", "search"), startsWith("history", "sync"),
		startsWith("usage"):
		debug.SetGCPercent(seldom)
	case startsWith("run"): // It may go on to hold a lot, so the first collection ends the exception.
		runtime.AddCleanup(new(*int), func(usual int) { debug.SetGCPercent(usual) }, debug.SetGCPercent(seldom))
	}
}
