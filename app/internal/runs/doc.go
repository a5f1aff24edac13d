// Package runs is the one way to start, watch, steer, answer and stop a run.
//
// A face describes a run as a [Spec], and the [Launcher] completes that with the user's
// settings, keys and trust. Every run then belongs to a keeper, which holds its session's
// processes, queue and requests, writes what happens to a log, and listens on a socket.
// The keeper of a foreground run is inside the command. Any other is a process of its
// own, so its runs outlive the window and the terminal.
//
// A [Watch] follows one run. [Chats] follows every keeper, for a face that stays open.
package runs
