// Package runtimetest is the conformance suite for runtimes. Every adapter in
// Paddock passes it, and one of your own should.
package runtimetest

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/sandbox"
)

// A Subject is a runtime, and the prompts that make it do certain things. The
// first three prompts are required; a behaviour that needs another is skipped
// without it.
type Subject struct {
	Runtime runtimes.Runtime
	// Setup returns the environment and the options, folder included, for one
	// test. If it is nil, the runtime gets an empty environment and folder.
	Setup func(t *testing.T) (environ []string, options runtimes.Options)
	// Sandbox is for a runtime that uses one.
	Sandbox *sandbox.Sandbox

	// Say returns a prompt that is answered with exactly the text.
	Say func(text string) string
	// Hang is a prompt whose run goes on for at least a minute. If the runtime
	// is streaming, it first writes some text.
	Hang string
	// Fail is a prompt whose run fails at once.
	Fail string

	// Recall is answered with the text of the conversation's first Say.
	Recall string
	// Think is answered with reasoning and then text.
	Think string
	// Unauthorized makes the provider reject the key.
	Unauthorized string
	// Shell returns a prompt that runs a POSIX shell command. If the runtime
	// asks for permission at all, it must ask for this.
	Shell func(command string) string

	// LocksSession is set where a warm process keeps others from resuming its session.
	LocksSession bool
}

// patience bounds each behaviour, generously: it is not a test of speed.
const patience = 2 * time.Minute

// Run runs each behaviour as a subtest.
func Run(t *testing.T, subject Subject) {
	for _, behaviour := range behaviours {
		t.Run(behaviour.name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			c := &trial{T: t, Subject: subject, ctx: ctx}
			if subject.Setup != nil {
				c.environ, c.options = subject.Setup(t)
			} else {
				c.options.Dir = t.TempDir()
			}
			behaviour.check(c)
		})
	}
}

// A trial is one behaviour being checked.
type trial struct {
	*testing.T
	Subject
	ctx     context.Context
	environ []string
	options runtimes.Options
	ledger  ledger
}

// open makes a new registry each time, as a restart would.
func (c *trial) open() *runtimes.Session {
	host := runtimes.Host{Environ: func() []string { return c.environ }, Ledger: &c.ledger, Sandbox: c.Sandbox}
	registry, err := runtimes.NewRegistry(host, c.Runtime)
	require.NoError(c, err)
	session, err := registry.Open(c.ctx, c.Runtime.Describe().ID, c.options)
	require.NoError(c, err)
	c.Cleanup(session.Close)
	return session
}

func (c *trial) start(session *runtimes.Session, prompt string) *runtimes.Run {
	run, err := session.Run(c.ctx, runtimes.Input{Text: prompt})
	require.NoError(c, err)
	return run
}

// finish reads a run to its end, and checks what holds for every run.
func (c *trial) finish(run *runtimes.Run, watch func(runtimes.Body)) ([]runtimes.Event, runtimes.Result) {
	var events []runtimes.Event
	for event := range run.Events() {
		events = append(events, event)
		if watch != nil {
			watch(event.Body)
		}
	}
	require.NoError(c, c.ctx.Err(), "the run did not end")
	require.NoError(c, CheckEvents(events))
	c.requireNoProcess()
	return events, run.Wait()
}

// complete runs a prompt that must succeed.
func (c *trial) complete(session *runtimes.Session, prompt string) ([]runtimes.Event, runtimes.Result) {
	events, result := c.finish(c.start(session, prompt), nil)
	require.True(c, result.Success, "the run failed: %v", result.Errors)
	return events, result
}

func (c *trial) requireNoProcess() {
	if !c.options.KeepProcesses {
		require.Empty(c, c.ledger.leftOver(), "processes outlived their run")
	}
}

func (c *trial) needs(condition bool) {
	if !condition {
		c.Skip("this does not apply to the runtime")
	}
}

// underWay reports whether an event shows that a Hang prompt has taken hold.
func underWay(session *runtimes.Session, body runtimes.Body) bool {
	_, text := body.(runtimes.TextDelta)
	return text || !session.Capabilities().Streaming
}
