// Package examples holds the transforms that the window offers as starting points.
// It is not a library.
package examples

import "embed"

// Transforms holds scripts that start with a line that says what they are for, and
// a line with a sample state.
//
//go:embed transforms/*.js
var Transforms embed.FS
