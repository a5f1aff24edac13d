// Package termchat is a conversation in the terminal. It draws only the last few lines, and
// prints all that is finished, so the terminal's own scrollback, search and selection work.
// The conversation's state is that of [runs.Chats]: this package shows it and passes keys on.
package termchat
