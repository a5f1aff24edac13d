// Package runtimes runs coding agents and other ways to get work done behind one
// API. The adapters live in the packages below it; package builtin has them all.
//
// A [Registry] opens a [Session], which is a conversation and not a process.
// Each [Run] of it starts a new process or takes one from a [Warm], resumes the
// conversation and streams [Event] values. A [Task] is a session of one run,
// folded into a [Result].
//
// Session and Run own every rule, so that an adapter, a [Runtime], repeats none:
//
//   - Input that a runtime can't honour is an error before anything starts.
//   - A session has one run at a time. A second one fails with [ErrBusy].
//   - A run's events start with [SessionStarted] and end with exactly one [Done].
//     Every tool that starts, finishes. A slow reader loses nothing.
//   - Secrets are redacted from every event, error and result.
//   - When a run is done, its process tree is ended, unless the options keep it.
//     Work that it handed to a daemon, such as Docker, is not part of that tree.
//
// The package stores nothing; its adapters only cache what they find out about
// installed programs. What it needs from outside comes through
// [Host], whose zero value works.
package runtimes
