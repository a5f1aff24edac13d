package agentcli

import (
	"fmt"

	"github.com/paddock-app/paddock/runtimes"
)

// Guard calls f. If that panics, it ends the agent, and [Ending.Verdict] reports the
// panic. All that an adapter does off the run's own goroutine goes through Guard,
// since a panic there would end the program and every other run with it.
func (c *Conn) Guard(f func()) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		message := fmt.Sprintf("The adapter for %s crashed: %v", c.agent.Name, cause)
		c.crash.CompareAndSwap(nil, &runtimes.Error{Code: runtimes.CodeProcessError, Message: message})
		c.process.Stop()
	}()
	f()
}
