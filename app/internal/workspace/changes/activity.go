package changes

import (
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/edits"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/rules"
	"github.com/paddock-app/paddock/runtimes"
)

// An activity is the times at which a run's tool calls could write files.
type activity struct {
	// lag is how far an event may be from what it reports.
	lag     time.Duration
	periods []*period
	// calls has the latest period of each call that may write and has not finished.
	calls map[string]*period
	// awake is when Paddock was last known to be reading the agent's events.
	awake time.Time
}

// A period has no end while its call runs.
type period struct {
	from, to time.Time
	// writesAnywhere is set unless the call is an edit tool's, which names its files.
	writesAnywhere bool
	// leavesJob is set if the call starts a background job, which may write until the run ends.
	leavesJob bool
}

// readingCommands are those with which agents look around all the time.
var readingCommands = []string{
	"Bash(cat *)", "Bash(head *)", "Bash(tail *)", "Bash(nl *)", "Bash(sed -n *)", "Bash(wc *)", "Bash(ls *)",
	"Bash(pwd)", "Bash(grep *)", "Bash(rg *)", "Bash(echo *)", "Bash(sleep *)",
	"Bash(git status *)", "Bash(git diff *)", "Bash(git log *)", "Bash(git show *)",
}

var (
	backgroundCommand = lazyregexp.New(`[^&>|]&([^&>]|$)|\b(nohup|setsid|Start-Process|Start-Job)\b`)
	backgroundInput   = lazyregexp.New(`(?i)background"\s*:\s*true`)
)

func callOf(started runtimes.ToolStarted) edits.Call {
	return edits.Call{Tool: started.Name, Input: started.Input, Command: started.Command, Diff: started.Diff}
}

func onlyReads(started runtimes.ToolStarted) bool {
	if started.Command == "" {
		return started.Diff == "" && edits.OnlyReads(started.Name)
	}
	return rules.Cover(rules.ParseAll(readingCommands), rules.Action{Tool: "Bash", Command: started.Command})
}

func (a *activity) start(started runtimes.ToolStarted, now time.Time) {
	if onlyReads(started) {
		return
	}
	a.open(started.ID, period{
		from:           now,
		writesAnywhere: started.Command != "" || len(edits.Of(callOf(started))) == 0,
		leavesJob:      backgroundCommand().MatchString(started.Command) || backgroundInput().Match(started.Input),
	})
}

func (a *activity) open(callID string, p period) {
	a.calls[callID] = &p
	a.periods = append(a.periods, &p)
}

// pause is for a call that waits for permission.
func (a *activity) pause(callID string, now time.Time) {
	if p := a.calls[callID]; p != nil && p.to.IsZero() {
		p.to = now
	}
}

func (a *activity) resume(callID string, now time.Time) {
	if p := a.calls[callID]; p != nil && !p.to.IsZero() {
		a.open(callID, period{from: now, writesAnywhere: p.writesAnywhere, leavesJob: p.leavesJob})
	}
}

func (a *activity) finish(callID string, now time.Time) {
	if p := a.calls[callID]; p != nil && !p.leavesJob {
		a.pause(callID, now)
	}
	delete(a.calls, callID)
}

// noteAwake is called at each heartbeat. A late one means that Paddock was held up, as by a slow
// disk, and so may hear late of the calls that ran meanwhile.
func (a *activity) noteAwake(now time.Time) {
	if a.lag > 0 && now.Sub(a.awake) > a.lag*3/4 {
		a.periods = append(a.periods, &period{from: a.awake, to: now})
	}
	a.awake = now
}

// covers reports whether a call could write at a time.
func (a *activity) covers(at time.Time) bool {
	return slices.ContainsFunc(a.periods, func(p *period) bool {
		return at.After(p.from.Add(-a.lag)) && (p.to.IsZero() || at.Before(p.to.Add(a.lag)))
	})
}

// wroteAnywhere reports whether any call could write a file that it did not name.
func (a *activity) wroteAnywhere() bool {
	return slices.ContainsFunc(a.periods, func(p *period) bool { return p.writesAnywhere })
}
